"""The caller that the front door has admitted, for a route to ask for."""

from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.security import HTTPBearer

from clerkwell.callers import Caller, Right

_DOCUMENTED = Depends(HTTPBearer(auto_error=False))  # Only so that the OpenAPI document says how to sign in.


def _with(right: Right) -> Any:
    async def caller(request: Request, _: Annotated[object, _DOCUMENTED]) -> Caller:
        admitted: Caller = request.state.caller
        admitted.require(right)
        return admitted

    return Depends(caller)


Asker = Annotated[Caller, _with("ask")]
Admin = Annotated[Caller, _with("administer")]
