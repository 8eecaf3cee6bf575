"""Commands that let callers in."""

from typing import Any

import click

from agent.cli.options import home_option, json_option, seller_option
from agent.cli.output import print_rows, tell


@click.group()
def token() -> None:
    """Create, list and revoke callers' tokens."""


@token.command()
@click.argument("name")
@click.option("--role", required=True, type=click.Choice(["requester", "approver", "feeder", "admin"]))
@click.option("--kinds", metavar="KIND,...", help="Only these documents, such as invoice,quote. Others need a grant.")
@click.option("--account", metavar="ID", help="For a customer's own agent: only this account.")
@home_option
@seller_option
def create(seller: str | None, kinds: str | None, **who: Any) -> None:
    """Print a new token for the caller NAME. It is not stored, so it cannot be shown again."""
    from pydantic import ValidationError

    from agent.embedded.services import books_of
    from clerkwell.callers import Caller
    from clerkwell.errors import InvalidInput, explain
    from clerkwell.store.tokens import create_token

    with books_of(seller) as (connection, seller_id):
        try:
            caller = Caller(seller=seller_id, kinds=None if kinds is None else kinds.replace(" ", "").split(","), **who)
        except ValidationError as error:
            raise InvalidInput(explain(error)) from None
        secret = create_token(connection, caller)
    click.echo(secret)


@token.command("list")
@home_option
@seller_option
@json_option
def list_(seller: str | None, as_json: bool) -> None:
    """List tokens, without the tokens themselves."""
    from agent.embedded.services import books_of
    from clerkwell.store.tokens import list_tokens

    with books_of(seller) as (connection, seller_id):
        print_rows(list_tokens(connection, seller_id), as_json=as_json, empty="There are no tokens yet.")


@token.command()
@click.argument("name_or_id")
@home_option
@seller_option
def revoke(name_or_id: str, seller: str | None) -> None:
    """Revoke one token by its id, or all of a caller's by name."""
    from agent.embedded.services import books_of
    from clerkwell.store.tokens import revoke_tokens

    with books_of(seller) as (connection, seller_id):
        count = revoke_tokens(connection, seller_id, name_or_id)
    tell(f"Revoked {count}.")


COMMANDS = [token]
