"""The eleven operations. No work runs here and nothing is kept here, so any replica can serve any task."""

from asyncio import sleep, to_thread
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import ParamSpec, TypeVar

from a2a.server.context import ServerCallContext
from a2a.server.events import Event
from a2a.server.request_handlers import RequestHandler
from a2a.types import a2a_pb2 as a2a

from agent.a2a import operations
from agent.a2a.calls import calling
from agent.a2a.card import extended_card
from agent.a2a.changes import Changes
from agent.a2a.incoming import history_length
from clerkwell.errors import Conflict, Unavailable
from clerkwell.tasks.events import Status
from clerkwell.tasks.states import State
from clerkwell.tasks.task import Task

P = ParamSpec("P")
R = TypeVar("R")


class Handler(RequestHandler):
    def __init__(self, changes: Changes) -> None:
        self._changes = changes

    async def on_message_send(
        self, params: a2a.SendMessageRequest, context: ServerCallContext
    ) -> a2a.Task | a2a.Message:
        with calling(params, context) as caller:
            length = history_length(params.configuration)
            task = await to_thread(operations.send, caller, params, context)
            if not params.configuration.return_immediately and task.state.is_running:
                with self._changes.bell(task.id, for_progress=False) as bell:
                    while (task := await _patiently(operations.find, caller, str(task.id))).state.is_running:
                        await bell.wait()
            return await _patiently(lambda: operations.view_of(task).reply(length))

    async def on_message_send_stream(
        self, params: a2a.SendMessageRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        """Ends at a question, which the sender must answer with another call. A grant comes from elsewhere."""
        with calling(params, context) as caller:
            length = history_length(params.configuration)
            task = await to_thread(operations.send, caller, params, context)
            async with aclosing(self._follow(task, length, also_until=State.INPUT_REQUIRED)) as events:
                async for event in events:
                    yield event

    async def on_subscribe_to_task(
        self, params: a2a.SubscribeToTaskRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        """Stays open through pauses, since it may be someone else who ends them."""
        with calling(params, context) as caller:
            task = await to_thread(operations.find, caller, params.id)
            if task.state.is_final:
                raise Conflict(f"The task is {task.state}, so nothing more will happen. Use GetTask.")
            async with aclosing(self._follow(task)) as events:
                async for event in events:
                    yield event

    async def on_get_task(self, params: a2a.GetTaskRequest, context: ServerCallContext) -> a2a.Task:
        with calling(params, context) as caller:
            return await to_thread(operations.get, caller, params)

    async def on_list_tasks(self, params: a2a.ListTasksRequest, context: ServerCallContext) -> a2a.ListTasksResponse:
        with calling(params, context) as caller:
            return await to_thread(operations.list_tasks, caller, params)

    async def on_cancel_task(self, params: a2a.CancelTaskRequest, context: ServerCallContext) -> a2a.Task:
        with calling(params, context) as caller:
            return await to_thread(lambda: operations.view_of(operations.cancel(caller, params.id)).whole())

    async def on_create_task_push_notification_config(
        self, params: a2a.TaskPushNotificationConfig, context: ServerCallContext
    ) -> a2a.TaskPushNotificationConfig:
        with calling(params, context) as caller:
            return await to_thread(operations.set_push, caller, params, context)

    async def on_get_task_push_notification_config(
        self, params: a2a.GetTaskPushNotificationConfigRequest, context: ServerCallContext
    ) -> a2a.TaskPushNotificationConfig:
        with calling(params, context) as caller:
            return await to_thread(operations.get_push, caller, params.task_id, params.id)

    async def on_list_task_push_notification_configs(
        self, params: a2a.ListTaskPushNotificationConfigsRequest, context: ServerCallContext
    ) -> a2a.ListTaskPushNotificationConfigsResponse:
        with calling(params, context) as caller:
            configs = await to_thread(operations.list_pushes, caller, params.task_id)
            return a2a.ListTaskPushNotificationConfigsResponse(configs=configs)

    async def on_delete_task_push_notification_config(
        self, params: a2a.DeleteTaskPushNotificationConfigRequest, context: ServerCallContext
    ) -> None:
        with calling(params, context) as caller:
            await to_thread(operations.delete_push, caller, params.task_id, params.id)

    async def on_get_extended_agent_card(
        self, params: a2a.GetExtendedAgentCardRequest, context: ServerCallContext
    ) -> a2a.AgentCard:
        with calling(params, context) as caller:
            return await to_thread(extended_card, caller)

    async def _follow(
        self, task: Task, length: int | None = None, also_until: State | None = None
    ) -> AsyncGenerator[Event]:
        """The task as its row was read, and then every later event of its log, in order."""
        view = await _patiently(operations.view_of, task)
        yield await _patiently(view.whole, length)
        state, seen = task.state, task.sequence
        with self._changes.bell(task.id, for_progress=True) as bell:
            while not state.is_final and state != also_until:
                events = await _patiently(operations.news, task, seen)
                for event in events:
                    if update := await _patiently(view.update, event):
                        yield update
                    state, seen = event.body.state if isinstance(event.body, Status) else state, event.sequence
                    if state == also_until:
                        return
                if not state.is_final:
                    await bell.wait()


async def _patiently(read: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    """For a task that is already stored: its caller waits out a restart of the database."""
    while True:
        try:
            return await to_thread(read, *args, **kwargs)
        except Unavailable:
            await sleep(0.5)
