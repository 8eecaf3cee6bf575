"""A sales agent that asks Clerkwell for an invoice, and answers from its CRM when a fact is missing.

clerkwell up --demo
export CLERKWELL_TOKEN=$(clerkwell token create sales --role requester)
python examples/sales_agent.py http://127.0.0.1:8000 "Produce the September invoice for Acme"
"""

import asyncio
import os
import sys
from pathlib import Path

import httpx
from a2a.client import Client, ClientConfig, create_client
from a2a.helpers import get_data_parts, get_message_text, new_data_message, new_text_message
from a2a.types import GetTaskRequest, Message, Role, SendMessageRequest, Task, TaskState

CRM = {"vat_id": "IE1234567T"}


async def say(client: Client, message: Message) -> Task:
    """Prints each status as it streams in, and returns the task once it has ended or asks."""
    task_id = message.task_id
    async for event in client.send_message(SendMessageRequest(message=message)):
        task_id = event.task.id or task_id
        if event.HasField("status_update"):
            print(get_message_text(event.status_update.status.message))
    return await client.get_task(GetTaskRequest(id=task_id))


async def main(url: str, request: str) -> None:
    headers = {"Authorization": f"Bearer {os.environ['CLERKWELL_TOKEN']}"}
    async with httpx.AsyncClient(headers=headers, timeout=120) as http:
        client = await create_client(url, ClientConfig(httpx_client=http))
        task = await say(client, new_text_message(request, role=Role.ROLE_USER))
        if task.status.state == TaskState.TASK_STATE_INPUT_REQUIRED:
            [question] = get_data_parts(task.status.message.parts)
            wanted = question["schema"]["required"]
            if question["reason"] == "missing" and CRM.keys() >= set(wanted):
                answer = {field: CRM[field] for field in wanted}
                task = await say(client, new_data_message(answer, task_id=task.id, role=Role.ROLE_USER))
        if task.status.state != TaskState.TASK_STATE_COMPLETED:
            sys.exit(f"Task {task.id} needs a person.")
        for part in (part for artifact in task.artifacts for part in artifact.parts if part.filename):
            Path(part.filename).write_bytes(part.raw or (await http.get(part.url)).content)
            print(f"Saved {part.filename}")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
