"""The eight states of A2A. The database's trigger `legal_moves` says which may follow which."""

from enum import StrEnum


class State(StrEnum):
    SUBMITTED = "submitted"
    WORKING = "working"
    INPUT_REQUIRED = "input-required"
    AUTH_REQUIRED = "auth-required"
    COMPLETED = "completed"
    REJECTED = "rejected"
    CANCELED = "canceled"
    FAILED = "failed"

    @property
    def is_running(self) -> bool:
        return self in (State.SUBMITTED, State.WORKING)

    @property
    def is_paused(self) -> bool:
        return self in (State.INPUT_REQUIRED, State.AUTH_REQUIRED)

    @property
    def is_final(self) -> bool:
        return not self.is_running and not self.is_paused
