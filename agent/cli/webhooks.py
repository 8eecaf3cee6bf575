"""Commands for standing subscriptions and deliveries."""

from typing import Any
from uuid import UUID

import click

from agent.cli.options import home_option, json_option, seller_option
from agent.cli.output import print_json, print_rows, tell

_TYPES = ("task.state_changed", "task.approval_needed", "document.issued")
_ID = click.IntRange(1, 2**63 - 1)


@click.group()
def webhooks() -> None:
    """Subscribe to a seller's events, and look after deliveries."""


@webhooks.command()
@click.argument("url")
@click.option("--type", "types", multiple=True, type=click.Choice(_TYPES), help="Default: all of them.")
@click.option("--authorization", default="", metavar="'SCHEME CREDENTIALS'", help="Sent as the Authorization header.")
@home_option
@seller_option
@json_option
def add(url: str, types: tuple[Any, ...], authorization: str, seller: str | None, as_json: bool) -> None:
    """Send events to URL. Prints the secret that signs them, this once."""
    from agent.embedded.services import database
    from clerkwell.settings import seller_named
    from clerkwell.webhooks.subscribers import subscribe

    seller_id = seller_named(seller).id
    with database():
        added = subscribe(seller_id, "operator", url, types, authorization)
    if as_json:
        print_json(added)
    else:
        tell(f"Subscription {added.id} gets {', '.join(added.types)}. Its secret:")
        click.echo(added.secret)


@webhooks.command("list")
@home_option
@seller_option
@json_option
def list_(seller: str | None, as_json: bool) -> None:
    """List the subscriptions."""
    from agent.embedded.services import books_of
    from clerkwell.webhooks.subscribers import subscriptions

    with books_of(seller) as (connection, seller_id):
        rows = [dict(each) for each in subscriptions(connection, seller_id)]
    print_rows(rows, as_json=as_json, empty="There are no subscriptions. Add one with `clerkwell webhooks add URL`.")


@webhooks.command()
@click.argument("id", type=click.UUID)
@home_option
@seller_option
def remove(id: UUID, seller: str | None) -> None:
    """End a subscription, and drop what is still pending for it."""
    from agent.embedded.services import books_of
    from clerkwell.webhooks.subscribers import unsubscribe

    with books_of(seller) as (connection, seller_id):
        unsubscribe(connection, seller_id, id)


@webhooks.command()
@click.argument("id", type=_ID, required=False)
@click.option("--state", type=click.Choice(["pending", "delivered", "dead"]))
@home_option
@seller_option
@json_option
def deliveries(id: int | None, state: Any, seller: str | None, as_json: bool) -> None:
    """List the latest deliveries or, with an ID, that one's attempts."""
    from agent.embedded.services import books_of
    from clerkwell.webhooks.deliveries import attempts_of, list_deliveries

    with books_of(seller) as (connection, seller_id):
        found = attempts_of(connection, seller_id, id) if id else list_deliveries(connection, seller_id, state)
    left_out = set() if as_json else {"subscriber_id", "sequence", "created_at"}
    print_rows([each.model_dump(exclude=left_out) for each in found], as_json=as_json, empty="There are none.")


@webhooks.command()
@click.argument("ids", nargs=-1, type=_ID)
@click.option("--dead", is_flag=True, help="Every dead letter, oldest first.")
@home_option
@seller_option
def replay(ids: tuple[int, ...], dead: bool, seller: str | None) -> None:
    """Send deliveries again."""
    from agent.embedded.services import books_of
    from clerkwell.webhooks import deliveries

    if not ids and not dead:
        raise click.UsageError("Give deliveries' ids, or --dead.")
    with books_of(seller) as (connection, seller_id):
        chosen = sorted({*ids, *(deliveries.dead_letters(connection, seller_id) if dead else ())})
        for id in chosen:
            deliveries.replay(connection, seller_id, id)
    tell(f"Replaying {len(chosen)}.")


@webhooks.command()
@home_option
@seller_option
def secret(seller: str | None) -> None:
    """Print the secret that signs the pushes whose config has no token."""
    from clerkwell.settings import seller_named
    from clerkwell.webhooks.credentials import seller_secret

    click.echo(seller_secret(seller_named(seller).id))


COMMANDS = [webhooks]
