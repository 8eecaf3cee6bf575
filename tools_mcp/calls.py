"""How steps call tools."""

from collections.abc import Callable
from typing import ParamSpec, Protocol, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


class Toolbox(Protocol):
    """`toolbox(get_account, "lindenhof", "acme")` calls the tool of that name over MCP.

    The function itself only lends its name and types, so the type checker sees every call.
    """

    def __call__(self, tool: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R: ...
