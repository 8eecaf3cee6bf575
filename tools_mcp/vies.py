"""Asks the European Commission's VIES whether a VAT id is registered."""

from datetime import UTC, datetime
from typing import Literal

import httpx
from pydantic import BaseModel, StrictBool, ValidationError

from clerkwell.billing.fields import Model
from clerkwell.billing.vat_ids import VIES_PREFIXES, checked_vat_id
from clerkwell.errors import InvalidInput

VIES_URL = "https://ec.europa.eu/taxation_customs/vies/rest-api/check-vat-number"

_TIMEOUT_SECONDS = 15
_WITHHELD = ("", "---")  # Some states, such as Germany, disclose no name or address.


class VatCheck(Model):
    """An answer and its evidence. "unavailable" says nothing about the id."""

    vat_id: str
    result: Literal["valid", "invalid", "unavailable"]
    checked_at: datetime
    request_id: str | None = None  # The consultation number: proof of the check, given to a requester who is named.
    name: str | None = None
    address: str | None = None
    error: str | None = None


class _Error(BaseModel):
    error: str


class _Reply(BaseModel):
    countryCode: str | None = None
    vatNumber: str | None = None
    valid: StrictBool | None = None
    requestIdentifier: str | None = None
    name: str | None = None
    address: str | None = None
    userError: str | None = None
    errorWrappers: list[_Error] | None = None

    @property
    def error(self) -> str | None:
        codes = [each.error for each in self.errorWrappers or []] + [self.userError]
        return next((code for code in codes if code not in (None, "VALID", "INVALID")), None)


def ask_vies(client: httpx.Client, url: str, vat_id: str, requester_vat_id: str | None) -> VatCheck:
    """`vat_id` is one that passed its checksum. Only a plain "no" about that very id counts as invalid."""
    question = _halves(vat_id, "countryCode", "vatNumber")
    if not question:
        return _unavailable(vat_id, "NOT_AN_EU_VAT_ID")
    requester = _halves(requester_vat_id or "", "requesterMemberStateCode", "requesterNumber")
    try:
        response = client.post(url, json=question | requester, timeout=_TIMEOUT_SECONDS)
    except httpx.HTTPError as error:
        return _unavailable(vat_id, "TIMEOUT" if isinstance(error, httpx.TimeoutException) else "UNREACHABLE")
    try:
        reply = _Reply.model_validate_json(response.content)
    except ValidationError:
        reply = _Reply()
    if reply.error == "INVALID_REQUESTER_INFO" and requester:
        # The seller's own id is unknown to VIES. That costs the consultation number, but not the answer.
        return ask_vies(client, url, vat_id, None)
    if reply.error or response.status_code != httpx.codes.OK:
        return _unavailable(vat_id, reply.error or f"HTTP_{response.status_code}")
    if reply.valid is None or (reply.countryCode, reply.vatNumber) != tuple(question.values()):
        return _unavailable(vat_id, "UNREADABLE_REPLY")
    return VatCheck(
        vat_id=vat_id,
        result="valid" if reply.valid else "invalid",
        checked_at=datetime.now(UTC),
        request_id=_disclosed(reply.requestIdentifier),
        name=_disclosed(reply.name),
        address=_disclosed(reply.address),
    )


def _halves(vat_id: str, prefix_key: str, number_key: str) -> dict[str, str]:
    """Nothing for an id that VIES cannot know, such as a Swiss one."""
    try:
        compact = checked_vat_id(vat_id, None)
    except InvalidInput:
        return {}
    return {prefix_key: compact[:2], number_key: compact[2:]} if compact[:2] in VIES_PREFIXES else {}


def _disclosed(text: str | None) -> str | None:
    # Postgres stores no NUL, and registers pad their lines.
    return None if text is None or text.strip() in _WITHHELD else " ".join(text.replace("\0", " ").split())[:500]


def _unavailable(vat_id: str, error: str) -> VatCheck:
    return VatCheck(vat_id=vat_id, result="unavailable", checked_at=datetime.now(UTC), error=_disclosed(error))
