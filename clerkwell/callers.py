"""Who is calling, and what their role lets them do."""

from typing import Literal, get_args

from clerkwell.billing.fields import Id, Kind, Model
from clerkwell.errors import Forbidden

Role = Literal["requester", "approver", "feeder", "admin"]
Right = Literal["ask", "oversee", "feed", "administer"]

ROLES: tuple[Role, ...] = get_args(Role)
_RIGHTS: dict[Role, set[Right]] = {
    "requester": {"ask"},
    "approver": {"ask", "oversee"},
    "feeder": {"feed"},
    "admin": {"ask", "oversee", "feed", "administer"},
}


class Caller(Model):
    """The name owns tasks and counts for four eyes, however many tokens it holds."""

    seller: str
    name: Id
    role: Role
    kinds: list[Kind] | None = None  # None: every kind.
    account: Id | None = None  # Set for a customer's own agent.

    def may(self, right: Right) -> bool:
        return right in _RIGHTS["requester" if self.account else self.role]

    def require(self, right: Right) -> None:
        if not self.may(right):
            roles = " or ".join(role for role in ROLES if right in _RIGHTS[role])
            raise Forbidden(f"This needs the role {roles}, and {self.name} has the role {self.role}.")
