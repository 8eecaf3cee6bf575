"""What is done to a task out of band."""

from typing import Any

from a2a.types import a2a_pb2 as a2a
from fastapi import APIRouter
from google.protobuf.json_format import MessageToDict

from agent.a2a import operations
from agent.rest.callers import Admin, Asker
from clerkwell.store.database import transaction
from clerkwell.tasks import lifecycle

router = APIRouter(prefix="/tasks", tags=["tasks"])


@router.get("/{task_id}")
def get_task(task_id: str, caller: Asker) -> dict[str, Any]:
    """The task, as A2A shows it."""
    return MessageToDict(operations.get(caller, a2a.GetTaskRequest(id=task_id)))


@router.post("/{task_id}/grant")
def grant(task_id: str, caller: Admin) -> dict[str, Any]:
    """Let this one task make the kinds of document that its owner's token does not cover."""
    with transaction() as connection:
        task = lifecycle.grant(connection, caller, task_id)
    return MessageToDict(operations.view_of(task).whole())
