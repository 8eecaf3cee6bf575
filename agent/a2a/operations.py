"""The part of each A2A operation that waits for the database. The handler runs these in threads."""

from functools import partial

from a2a.server.context import ServerCallContext
from a2a.types import a2a_pb2 as a2a

from agent.a2a import incoming
from agent.a2a.views import View
from clerkwell.callers import Caller
from clerkwell.errors import NotFound
from clerkwell.store.database import reading, transaction
from clerkwell.store.files import read_file
from clerkwell.tasks import lifecycle, lookup
from clerkwell.tasks.events import Event, File
from clerkwell.tasks.task import LockedTask, Task, locked_task
from clerkwell.webhooks import subscribers
from clerkwell.webhooks.subscribers import PushConfig


def send(caller: Caller, request: a2a.SendMessageRequest, context: ServerCallContext) -> Task:
    message, push = incoming.message_of(request), None
    if request.configuration.HasField("task_push_notification_config"):
        push = incoming.push_config_of(request.configuration.task_push_notification_config, context)

    def first(task: LockedTask) -> None:
        if push:
            subscribers.set_push_config(task, caller.name, push)

    with transaction() as connection:
        return lifecycle.receive(connection, caller, message, self_named="self_named" in context.state, first=first)


def find(caller: Caller, task_id: str) -> Task:
    with reading() as connection:
        return lookup.find_task(connection, caller, task_id)


def cancel(caller: Caller, task_id: str) -> Task:
    with transaction() as connection:
        return lifecycle.cancel(connection, caller, task_id)


def view_of(task: Task) -> View:
    """The task as it was when its row was read."""
    with reading() as connection:
        log = lookup.logs_of(connection, task.seller, [task], artifacts=True)[task.id]
    return View(task, log, partial(_read, task.seller))


def get(caller: Caller, request: a2a.GetTaskRequest) -> a2a.Task:
    """With the plan, which is too large to repeat in every reply to a send."""
    length = incoming.history_length(request)
    with reading() as connection:
        task = lookup.find_task(connection, caller, request.id)
        plan = lookup.plan_of(connection, task)
    shown = view_of(task).whole(length)
    shown.metadata.update(
        {"plan": {"steps": list(plan.steps), "requests": [each.request.stated() for each in plan.items]}}
    )
    return shown


def news(task: Task, after: int) -> list[Event]:
    with reading() as connection:
        return lookup.events_after(connection, task, after)


def list_tasks(caller: Caller, request: a2a.ListTasksRequest) -> a2a.ListTasksResponse:
    size, length = incoming.page_size(request), incoming.history_length(request)
    wanted, cursor = incoming.filter_of(request), incoming.cursor_of(request.page_token)
    with reading() as connection:
        found, total = lookup.list_tasks(connection, caller, wanted, size + 1, cursor)
        page = found[:size]
        logs = lookup.logs_of(connection, caller.seller, page, artifacts=request.include_artifacts)
    return a2a.ListTasksResponse(
        tasks=[View(task, logs[task.id]).whole(length) for task in page],
        next_page_token=incoming.page_token(page[-1]) if len(found) > size else "",
        page_size=size,
        total_size=total,
    )


def set_push(
    caller: Caller, config: a2a.TaskPushNotificationConfig, context: ServerCallContext
) -> a2a.TaskPushNotificationConfig:
    found = find(caller, config.task_id)
    push = incoming.push_config_of(config, context)
    with transaction() as connection, locked_task(connection, found.seller, found.id) as task:
        subscribers.set_push_config(task, caller.name, push)
    return _shown(found, push)


def list_pushes(caller: Caller, task_id: str) -> list[a2a.TaskPushNotificationConfig]:
    with reading() as connection:
        task = lookup.find_task(connection, caller, task_id)
        return [_shown(task, each) for each in subscribers.push_configs(connection, task, caller.name)]


def get_push(caller: Caller, task_id: str, name: str) -> a2a.TaskPushNotificationConfig:
    for config in list_pushes(caller, task_id):
        if config.id == name:
            return config
    raise NotFound(f"The task has no push config {name[:80]!r}.")


def delete_push(caller: Caller, task_id: str, name: str) -> None:
    with transaction() as connection:
        task = lookup.find_task(connection, caller, task_id)
        if name.isprintable():  # No config has any other id.
            subscribers.delete_push_config(connection, task, caller.name, name)


def _shown(task: Task, push: PushConfig) -> a2a.TaskPushNotificationConfig:
    """Without the credentials for the subscriber's server: those are never given back."""
    config = a2a.TaskPushNotificationConfig(
        id=push.name, task_id=str(task.id), url=push.url, token=push.credentials.token
    )
    if push.credentials.scheme:
        config.authentication.scheme = push.credentials.scheme
    return config


def _read(seller: str, file: File) -> bytes:
    with reading() as connection:
        return read_file(connection, seller, file.sha256)
