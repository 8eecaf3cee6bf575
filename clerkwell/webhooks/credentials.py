"""What proves to a subscriber that a delivery is ours. It is stored encrypted."""

import base64
import secrets
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Self

from cryptography.fernet import Fernet
from pydantic import Field
from standardwebhooks import Webhook

from clerkwell.billing.fields import Model
from clerkwell.keys import secret_for

_PREFIX = "whsec_"

HeaderValue = Annotated[str, Field(max_length=8192, pattern=r"^[\x20-\x7e]*$")]


def new_secret() -> str:
    return _PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def seller_secret(seller: str) -> str:
    """Signs the pushes whose config has no token."""
    return _PREFIX + base64.b64encode(secret_for(f"webhooks of {seller}")).decode()


class Credentials(Model):
    token: HeaderValue = ""
    scheme: HeaderValue = ""
    credentials: HeaderValue = ""

    def sealed(self) -> str:
        return _cipher().encrypt(self.model_dump_json().encode()).decode()

    @classmethod
    def unsealed(cls, sealed: str) -> Self:
        return cls.model_validate_json(_cipher().decrypt(sealed))

    def headers(self, seller: str, message_id: str, body: str) -> dict[str, str]:
        now = datetime.now(UTC)
        signatures = (signer.sign(message_id, now, body) for signer in _signers(self.token or seller_secret(seller)))
        headers = {
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": " ".join(signatures),
        }
        if self.token and not self.token.startswith(_PREFIX):  # A2A's SDKs expect theirs back. A secret never travels.
            headers["X-A2A-Notification-Token"] = self.token
        if self.credentials:
            headers["Authorization"] = f"{self.scheme or 'Bearer'} {self.credentials}"
        return headers


def _signers(token: str) -> list[Webhook]:
    """The standard's libraries read a secret as base64, but an A2A token is any text. So sign for both readings."""
    signers = []
    with suppress(Exception):  # Not base64, or empty as base64.
        signers.append(Webhook(token))
    return signers if signers and token.startswith(_PREFIX) else [*signers, Webhook(token.encode())]


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(secret_for("stored credentials")))
