"""The commands that people type, against the shared home."""

import json
import re
import stat
import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from clerkwell.store import tables
from clerkwell.store.database import reading
from tests.clients import HTTP, Client
from tests.companies import IRISH_VAT_ID, seats
from tests.homes import run, write_settings
from tests.pdfs import signature_is_intact
from tests.samples import SELLER


def test_init_writes_settings_that_work_once_uncommented_and_private_keys(own_home):
    run(own_home, "init")
    settings, secret = own_home / "clerkwell.toml", (own_home / "keys/secret").read_bytes()
    assert "Run `clerkwell init` and fill it in" in run(own_home, "webhooks", "secret", check=False).stderr

    settings.write_text(re.sub(r"(?m)^# (\[|\w+ = )", r"\1", settings.read_text()))
    run(own_home, "init")

    assert run(own_home, "webhooks", "secret").stdout.startswith("whsec_")
    assert (own_home / "keys/secret").read_bytes() == secret
    assert {
        stat.S_IMODE((own_home / "keys" / name).stat().st_mode) for name in ("secret", "card.pem", "signing.p12")
    } == {0o600}


@pytest.mark.parametrize(
    ("settings", "variables", "cause"),
    [
        ({"databse_url": "x"}, {}, "databse_url: unknown key"),
        ({"seller": [SELLER | {"iban": "DE00370400440532013000"}]}, {}, "seller.0.iban: is no valid IBAN"),
        ({"seller": [SELLER | {"timezone": "Mars/Olympus"}]}, {}, "seller.0.timezone"),
        ({"seller": [SELLER | {"logo": "gone.png"}]}, {}, "there is no file"),
        ({"seller": [SELLER | {"numbering": {"invoice": {"pattern": "INV"}}}]}, {}, "needs one {number}"),
        ({"seller": [SELLER, SELLER]}, {}, "same id"),
        ({}, {"redis_url": "localhost"}, "redis_url: must start with redis://"),
        ({}, {"database_url": "postgresql://a:secret@127.0.0.1:port/b"}, "database_url"),
        ('name = "unclosed', {}, "Cannot read"),
    ],
)
def test_a_bad_setting_is_named_and_nothing_is_made(own_home, settings, variables, cause):
    if isinstance(settings, str):
        (own_home / "clerkwell.toml").write_text(settings)
    else:
        write_settings(own_home, **settings)

    done = run(own_home, "migrate", check=False, **variables)

    assert done.returncode == 1
    assert cause in done.stderr
    assert "secret" not in done.stderr
    assert [each.name for each in own_home.iterdir()] == ["clerkwell.toml"]


def test_help_loads_no_heavy_library():
    look = "import sys, agent.cli; print(*{'pydantic', 'sqlalchemy', 'celery', 'a2a', 'httpx'} & set(sys.modules))"

    assert subprocess.check_output([sys.executable, "-c", look], text=True).strip() == ""


def test_the_migrations_make_the_tables_that_the_code_expects(home):
    with reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_every_row_belongs_to_a_seller():
    assert {name for name, table in tables.metadata.tables.items() if "seller" not in table.c} == {"sellers"}


def test_a_token_is_stored_only_as_a_hash_and_can_be_revoked(company, home):
    seller = ("--seller", company.seller.id)
    token = run(
        home, "token", "create", "crm", "--role", "requester", "--kinds", "invoice,quote", *seller
    ).stdout.strip()
    client = Client(company.url, token)
    assert client.rpc("ListTasks")["tasks"] == []
    assert token not in repr(company.rows(tables.tokens))
    assert json.loads(run(home, "token", "list", "--json", *seller).stdout)[-1]["kinds"] == ["invoice", "quote"]

    run(home, "token", "revoke", "crm", *seller)

    assert HTTP.post(f"{company.url}/a2a", headers=client.headers).status_code == 401


def test_a_person_asks_answers_and_approves_from_the_command_line(company, home, tmp_path):
    seller = ("--seller", company.seller.id)
    asked = run(home, "ask", json.dumps(seats(300, "quay")), "--json", *seller, check=False)
    id = json.loads(asked.stdout)["id"]
    assert asked.returncode == 3
    assert (
        "approver must decide" in run(home, "tasks", "answer", id, "It is", IRISH_VAT_ID, *seller, check=False).stdout
    )
    assert id in run(home, "tasks", "list", "--state", "input-required", *seller).stdout

    approved = run(home, "tasks", "approve", id, "--comment", "Agreed", token=company.approver.token)
    shown = run(home, "tasks", "show", id, "--out", tmp_path, *seller)

    assert "Approved by controller. Comment: Agreed" in approved.stdout
    assert f"> It is {IRISH_VAT_ID}" in shown.stdout
    assert signature_is_intact((tmp_path / f"{company.number(1)}.pdf").read_bytes())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("ask", '{"kind": '), "looks like JSON, but is not"),
        (("tasks", "show", "nothing"), "no task 'nothing'"),
        (("tasks", "list", "--token", "cw_wrong"), "unknown or revoked"),
    ],
)
def test_a_clients_mistake_is_named(company, home, words, cause):
    done = run(home, *words, check=False, token=company.sales.token)

    assert done.returncode == 1
    assert cause in done.stderr
