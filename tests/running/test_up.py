"""`clerkwell up`, and the home's own servers."""

import signal
from contextlib import suppress

import httpx

from agent.embedded.server import free_port
from tests.clients import HTTP, Client
from tests.companies import IRISH_VAT_ID, seats
from tests.homes import Service, eventually, is_gone, run, write_settings
from tests.pdfs import signature_is_intact, text_of
from tests.running.installations import furnish, processes_of
from tests.samples import SELLER


def test_the_demo_writes_a_signed_invoice_and_leaves_the_real_settings_alone(own_home):
    unreachable = f"postgresql://nobody@127.0.0.1:{free_port()}/real"

    done = run(own_home, "demo", "--out", own_home / "out", database_url=unreachable)

    [pdf] = (own_home / "out").iterdir()
    assert done.stdout.strip() == str(pdf)
    assert "input-required" in done.stderr
    assert "Warning" not in done.stderr
    assert signature_is_intact(pdf.read_bytes())
    assert "Acme Robotics Ltd" in text_of(pdf.read_bytes())
    assert [each.name for each in own_home.iterdir()] == ["out"]


def test_a_pause_survives_dying_children_and_a_full_restart_and_no_process_is_left_behind(own_home):
    token = furnish(own_home)
    assert processes_of(own_home) == []
    up = Service(own_home, "up", "--workers", 1, port=free_port())
    sales = Client(up.url, token)

    def ready():
        with suppress(httpx.TransportError):
            return HTTP.get(f"{up.url}/readyz").is_success

    with up:
        assert "is up already" in run(own_home, "up", "--port", free_port(), check=False).stderr
        children = up.process.children()
        assert len(children) == 5  # Postgres, Valkey, the front door, and a worker each for documents and webhooks.
        for child in children:
            child.kill()
        eventually(ready, 90)
        paused = sales.send(seats(2, "quay"))
        everything = up.descendants()
        up.process.send_signal(signal.SIGINT)
        assert up.process.wait(60) == 0
    assert all(map(is_gone, everything))
    assert processes_of(own_home) == []

    with up:
        assert sales.answer(paused, {"vat_id": IRISH_VAT_ID}).summary["net"] == "80.00"
        everything = up.descendants()
        up.process.kill()
        eventually(lambda: all(map(is_gone, everything)))
    assert "Traceback" not in up.log


def test_a_port_in_use_is_named(own_home, up):
    done = run(own_home, "up", "--port", up.port, check=False)

    assert done.returncode == 1
    assert f"port {up.port}" in done.stderr
    assert processes_of(own_home) == []


def test_sample_data_never_goes_into_a_real_home(own_home):
    write_settings(own_home, seller=[SELLER | {"id": "real"}])

    assert "must not mix" in run(own_home, "up", "--demo", check=False).stderr
