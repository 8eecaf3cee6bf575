"""Standing subscriptions, and the deliveries of all webhooks."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Path, Query

from agent.rest.callers import Admin
from clerkwell.billing.fields import Model
from clerkwell.store.database import reading, transaction
from clerkwell.webhooks import deliveries, subscribers
from clerkwell.webhooks.credentials import HeaderValue, seller_secret
from clerkwell.webhooks.deliveries import Attempt, Delivery, DeliveryState
from clerkwell.webhooks.outbox import EventType
from clerkwell.webhooks.subscribers import NewSubscription, Subscription

router = APIRouter(tags=["webhooks"])

DeliveryId = Annotated[int, Path(ge=1, lt=2**63)]


class Wanted(Model):
    url: str
    types: list[EventType] = []
    authorization: HeaderValue = ""


@router.post("/subscriptions", status_code=201)
def subscribe(wanted: Wanted, caller: Admin) -> NewSubscription:
    """With no types, to all of them. The reply is the only place where the secret is shown."""
    return subscribers.subscribe(caller.seller, caller.name, wanted.url, wanted.types, wanted.authorization)


@router.get("/subscriptions")
def list_subscriptions(caller: Admin) -> list[Subscription]:
    with reading() as connection:
        return subscribers.subscriptions(connection, caller.seller)


@router.delete("/subscriptions/{id}", status_code=204)
def unsubscribe(id: UUID, caller: Admin) -> None:
    with transaction() as connection:
        subscribers.unsubscribe(connection, caller.seller, id)


@router.get("/webhook-secret")
def get_webhook_secret(caller: Admin) -> dict[str, str]:
    """Signs the pushes whose config has no token."""
    return {"secret": seller_secret(caller.seller)}


@router.get("/deliveries")
def list_deliveries(
    caller: Admin,
    state: DeliveryState | None = None,
    before: Annotated[int | None, Query(ge=1, lt=2**63)] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> list[Delivery]:
    """Newest first. For the next page, give the last id as `before`."""
    with reading() as connection:
        return deliveries.list_deliveries(connection, caller.seller, state, before, limit)


@router.get("/deliveries/{id}/attempts")
def list_attempts(id: DeliveryId, caller: Admin) -> list[Attempt]:
    with reading() as connection:
        return deliveries.attempts_of(connection, caller.seller, id)


@router.post("/deliveries/{id}/replay")
def replay(id: DeliveryId, caller: Admin) -> Delivery:
    """Send a dead or delivered one again, under the same webhook id."""
    with transaction() as connection:
        return deliveries.replay(connection, caller.seller, id)
