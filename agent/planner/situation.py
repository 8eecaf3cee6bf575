"""What the planner knows besides the message."""

from dataclasses import dataclass, field
from datetime import date

from clerkwell.callers import Caller
from clerkwell.settings import SellerSettings
from clerkwell.tasks.request import Request
from tools_mcp.calls import Toolbox


@dataclass(frozen=True)
class Precedent:
    """An earlier request of the same conversation, with the numbers of the documents that it returned."""

    request: Request
    numbers: list[str] = field(default_factory=list)
    preview: bool = False
    completed: bool = True


@dataclass(frozen=True)
class Situation:
    seller: SellerSettings
    caller: Caller
    today: date
    toolbox: Toolbox
    precedents: list[Precedent] = field(default_factory=list)  # Of the tasks referred to, or the context's latest.
