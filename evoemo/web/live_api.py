"""A live study's calls over HTTP. This interface is public."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response, Security
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from pydantic import ConfigDict
from starlette.exceptions import HTTPException

from evoemo.errors import InputError, log
from evoemo.settings import Settings, explain_problem
from evoemo.web import calls
from evoemo.web.guard import guard_requests, refusal
from evoemo.workflows.live.moods import LiveTurn, UnknownConversation


class _Call(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    id: calls.Id


class StartCall(_Call):
    listed_price: calls.ListedPrice = None
    group: calls.Group = None


class AdvanceCall(_Call):
    turn: calls.Answered = None
    seller_price: calls.Price = None
    buyer_price: calls.Price = None
    seller_message: calls.Said = None
    seller_emotion: calls.Felt = None
    buyer_message: calls.Said = None
    buyer_emotion: calls.Felt = None


class FinishCall(_Call):
    reward: calls.Reward


class Problem(Settings):
    error: str


def api_for(served: calls.Served, token: str = "") -> FastAPI:
    app = FastAPI(
        title="EvoEmo live",
        version=version("evoemo"),
        docs_url=None,  # these two pages would load a stranger's scripts
        redoc_url=None,
        dependencies=[Security(HTTPBearer(auto_error=False))] if token else [],  # for the document; the guard checks it
        responses={"default": {"model": Problem, "description": "A refusal. After a 503, try again."}},
    )
    app.add_middleware(guard_requests, token)
    for kind in (InputError, OSError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refuse)

    @app.post("/start", operation_id="start", description=calls.START)
    def start(call: StartCall) -> LiveTurn:
        return served.first_turn(call.id, call.listed_price, call.group)

    @app.post("/advance", operation_id="advance", description=calls.ADVANCE)
    def advance(call: AdvanceCall) -> LiveTurn:
        return served.next_turn(call.id, call.turn, call.model_dump(exclude={"id", "turn"}, exclude_none=True))

    @app.post("/finish", operation_id="finish", description=calls.FINISH)
    def finish(call: FinishCall) -> calls.Receipt:
        served.finish(call.id, call.reward)
        return calls.Receipt(stored=served.keeps_reports)

    @app.get("/summary", operation_id="summary", description=calls.SUMMARY)
    def summary() -> dict[str, Any]:
        return served.summary()

    return app


def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        if problem["type"] == "json_invalid" or len(problem["loc"]) < 2:
            return refusal(400, "Send one JSON object.")
        return refusal(400, explain_problem(problem | {"loc": problem["loc"][1:]}))
    if isinstance(error, HTTPException):
        return refusal(error.status_code, f"{error.detail}. /openapi.json lists the calls.")
    if isinstance(error, OSError):
        log.warning("%s", error)
        return refusal(503, "That could not be saved. Try again. The terminal that runs EvoEmo says more.")
    return refusal(404 if isinstance(error, UnknownConversation) else 400, str(error))
