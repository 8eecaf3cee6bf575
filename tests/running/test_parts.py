"""The parts one by one, as on a cluster, and what happens when one of them fails."""

import json
import signal
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import psycopg
import pytest
import redis

from agent.embedded.postgres import Postgres
from agent.embedded.server import free_port
from agent.embedded.valkey import Valkey
from tests.clients import HTTP, Client, Task, state_of
from tests.companies import IRISH_VAT_ID, seats
from tests.homes import Service, eventually, run, write_settings
from tests.pdfs import signature_is_intact
from tests.running.installations import furnish


@pytest.fixture(scope="module")
def site():
    """The operator's own database and Redis, a front door, a toolbox, and a worker that calls it over HTTP."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres(Path(folder)).shared() as db,
        Valkey(Path(folder)).shared() as cache,
    ):
        home, port, toolbox_port = Path(folder, "home"), free_port(), free_port()
        settings = {"database_url": db.url, "redis_url": cache.url, "public_url": f"http://127.0.0.1:{port}"}
        write_settings(home, **settings)
        run(home, "init")
        assert "Run `clerkwell migrate`" in run(home, "worker", check=False).stderr
        run(home, "migrate")
        jobs = {"lease_seconds": 2, "attempts": 3}
        token = furnish(home, toolbox_url=f"http://127.0.0.1:{toolbox_port}/mcp", jobs=jobs, **settings)
        with (
            Service(home, "worker", "--queue", "documents", "--workers", 2) as worker,
            Service(home, "toolbox", port=toolbox_port) as toolbox,
            Service(home, "serve", port=port) as door,
        ):
            yield SimpleNamespace(
                home=home, db=db, cache=cache, worker=worker, toolbox=toolbox, door=door, sales=Client(door.url, token)
            )


def query(site, sql, *values):
    with psycopg.connect(site.db.url) as connection:
        return connection.execute(sql, values).fetchall()


def pool_of(site):
    [main] = site.worker.process.children()
    return main.children()


@contextmanager
def frozen(*processes):
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.resume()


def running_job(site, task):
    held = "SELECT id, fence FROM jobs WHERE task_id = %s AND step = 'draft' AND available_at IS NOT NULL"
    return eventually(lambda: query(site, held, task.id))[0]


def test_workers_reach_the_toolbox_over_http(site):
    paused = site.sales.send("Invoice Quay Ltd for 2 seats of Team plan")

    task = site.sales.answer(paused, {"vat_id": IRISH_VAT_ID})

    assert task.summary["net"] == "80.00"
    assert signature_is_intact(task.pdf)
    assert not any(
        "weasyprint" in each.path or "pango" in each.path for one in pool_of(site) for each in one.memory_maps()
    )


@pytest.mark.parametrize("signed_in", [False, True])
def test_the_toolbox_admits_only_workers(site, signed_in):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}

    reply = HTTP.post(f"{site.toolbox.url}/mcp", json=call, headers=site.sales.headers if signed_in else {})

    assert reply.status_code == 401


def test_a_message_that_redis_loses_is_sent_again(site):
    [main] = site.worker.process.children()
    with frozen(main, *main.children()), redis.Redis.from_url(site.cache.url) as broker:
        broker.client_kill_filter(_type="normal")  # Or the frozen worker's open read would get the message.
        task = site.sales.start(seats(3))
        assert eventually(lambda: broker.llen("documents")) == 1
        broker.flushall()

    assert site.sales.settled(task).summary["net"] == "120.00"


def test_a_request_is_stored_while_redis_is_down(site):
    psutil.Process(json.loads((site.cache.folder / "server.json").read_text())["pid"]).kill()
    eventually(lambda: HTTP.get(f"{site.door.url}/readyz").status_code == 503)

    task = site.sales.start(seats(4))
    site.cache.revive()

    assert site.sales.settled(task).summary["net"] == "160.00"


def test_a_job_whose_worker_is_killed_is_taken_over(site):
    with frozen(site.toolbox.process):
        task = site.sales.start(seats(5))
        running_job(site, task)
        for process in pool_of(site):
            process.kill()

    assert site.sales.settled(task).summary["net"] == "200.00"


def test_a_worker_that_wakes_after_its_lease_cannot_finish(site):
    with frozen(site.toolbox.process):
        task = site.sales.start(seats(6))
        job, _ = running_job(site, task)
        query(
            site, "UPDATE jobs SET fence = fence + 1, available_at = now() + '1 hour' WHERE id = %s RETURNING id", job
        )
    # The sleeper either reaches the fence, or is stopped by its heartbeat. A later task shows that it is past both.
    site.sales.send(seats(7))
    site.sales.send(seats(8))
    assert query(site, "SELECT step FROM jobs WHERE task_id = %s ORDER BY id", task.id) == [("understand",), ("draft",)]

    query(site, "UPDATE jobs SET available_at = now() WHERE id = %s RETURNING id", job)

    assert site.sales.settled(task).summary["net"] == "240.00"
    assert query(site, "SELECT count(*) FROM documents WHERE task_id = %s", task.id) == [(1,)]


def test_a_slow_job_keeps_its_lease(site):
    with frozen(site.toolbox.process):
        task = site.sales.start(seats(9))
        job, _ = running_job(site, task)
        eventually(lambda: query(site, "SELECT 1 FROM jobs WHERE id = %s AND available_at > created_at + '5 s'", job))

    assert site.sales.settled(task).state == "completed"
    assert query(site, "SELECT attempts FROM jobs WHERE id = %s", job) == [(1,)]


def test_an_outage_fails_a_task_without_a_number_and_never_one_with(site):
    with psycopg.connect(site.db.url) as connection:
        connection.execute("SELECT * FROM accounts FOR UPDATE")  # Holds the first task back just before its number.
        numbered = site.sales.start(seats(10))
        eventually(lambda: site.sales.get(numbered).data.get("step") == "issue")
        site.toolbox.stop()

    failed = site.sales.send(seats(11))
    stuck = eventually(lambda: (now := site.sales.get(numbered)).data.get("code") and now)
    site.toolbox.start()
    query(
        site,
        "UPDATE jobs SET available_at = now() WHERE available_at < now() + '1 min' AND step = 'publish' RETURNING id",
    )

    assert (failed.state, failed.data) == ("failed", {"code": "retries_spent", "retryable": True})
    assert "toolbox is not available" in failed.text
    assert (stuck.state, stuck.data["code"]) == ("working", "needs_operator")
    assert signature_is_intact(site.sales.settled(numbered).pdf)


def test_a_numbered_job_that_keeps_killing_its_worker_calls_the_operator(site):
    with psycopg.connect(site.db.url) as connection, ExitStack() as stack:
        connection.execute("SELECT * FROM accounts FOR UPDATE")
        task = site.sales.start(seats(14))
        eventually(lambda: site.sales.get(task).data.get("step") == "issue")
        stack.enter_context(frozen(site.toolbox.process))
        connection.commit()
        died = "UPDATE jobs SET attempts = 3, fence = 9, available_at = now()"
        died += " WHERE task_id = %s AND step = 'publish' RETURNING id"
        [(job,)] = eventually(lambda: query(site, died, task.id))
        eventually(lambda: site.sales.get(task).data.get("code") == "needs_operator")

    query(site, "UPDATE jobs SET available_at = now() WHERE id = %s RETURNING id", job)

    assert site.sales.settled(task).state == "completed"


def test_a_subscriber_on_another_front_door_misses_nothing_when_the_first_is_killed(site):
    query(site, "UPDATE accounts SET vat_id = NULL WHERE id = 'quay' RETURNING id")
    with Service(site.home, "serve", port=free_port()) as first, ExitStack() as streams:
        with frozen(site.toolbox.process):
            task = site.sales.at(first.url).start(seats(12, "quay"))
            running_job(site, task)
            events = streams.enter_context(site.sales.stream("SubscribeToTask", id=task.id))
            seen = [next(events)]
            first.process.kill()
        site.sales.answer(site.sales.settled(task), {"vat_id": IRISH_VAT_ID})
        seen += events

    assert Task(seen[0]["task"]).data == {"step": "draft"}
    updates = [next(iter(event.values())) for event in seen[1:]]
    stored = "SELECT sequence FROM events WHERE task_id = %s AND sequence > 4 AND body->>'kind' != 'message' ORDER BY 1"
    assert [(each["metadata"]["sequence"],) for each in updates] == query(site, stored, task.id)
    states = [state_of(each["status"]) if "status" in each else "artifact" for each in updates]
    assert [each for each in states if each != "working"] == ["input-required", "artifact", "completed"]


def test_a_blocking_send_waits_out_a_crash_of_postgres(site):
    with ThreadPoolExecutor() as pool:
        with frozen(site.toolbox.process):
            sending = pool.submit(site.sales.send, seats(13))
            eventually(lambda: query(site, "SELECT 1 FROM jobs WHERE step = 'draft' AND available_at IS NOT NULL"))
            psutil.Process(json.loads((site.db.folder / "server.json").read_text())["pid"]).send_signal(signal.SIGQUIT)
            eventually(lambda: not site.db.answers())
            refused = HTTP.post(f"{site.door.url}/a2a", json={}, headers=site.sales.headers)
        eventually(lambda: site.db.revive() or site.db.answers())

        assert (refused.status_code, refused.json()["code"]) == (503, "unavailable")
        assert sending.result().summary["net"] == "520.00"
    numbers = [int(number[-4:]) for (number,) in query(site, "SELECT number FROM documents ORDER BY 1")]
    assert numbers == list(range(1, len(numbers) + 1))
