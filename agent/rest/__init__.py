"""REST at /api/v1, and the signed download links."""

from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from agent.rest import tasks, webhooks
from agent.rest.problems import problem, problem_for
from clerkwell.billing.totals import Figures, Totals, totals_for
from clerkwell.errors import ClerkwellError, InvalidInput, explain

API_PATH = "/api/v1"


def api() -> FastAPI:
    app = FastAPI(title="Clerkwell", version=version("clerkwell"), docs_url=None, redoc_url=None)
    app.include_router(tasks.router)
    app.include_router(webhooks.router)

    @app.post("/totals")
    def calculate_totals(document: Figures) -> Totals:
        """Net, VAT for each rate, and gross, by the rules of EN 16931."""
        return totals_for(document)

    @app.exception_handler(ClerkwellError)
    def ours(request: Request, error: ClerkwellError) -> Response:
        return problem_for(error)

    @app.exception_handler(RequestValidationError)
    def invalid(request: Request, error: RequestValidationError) -> Response:
        return problem_for(InvalidInput(f"The request is not valid: {explain(error)}."))

    @app.exception_handler(HTTPException)
    def refused(request: Request, error: HTTPException) -> Response:
        return problem(error.status_code, "http_error", error.detail, error.headers)

    return app
