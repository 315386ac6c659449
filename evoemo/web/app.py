"""The page's routes. They are the page's own, and no public interface."""

from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import unquote

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from evoemo.documents import parse_json
from evoemo.errors import InputError, Stopped, log
from evoemo.games.registry import GAMES
from evoemo.models.budget import CapReached
from evoemo.results.policies import outline_policy
from evoemo.web.guard import guard_requests, refusal
from evoemo.workflows.assist import summary
from evoemo.workflows.assist.commands import Outdated, describe_domain_and_states, describe_session, outline_session
from evoemo.workflows.assist.draft import Question
from evoemo.workflows.assist.forms import Command, SessionForm, read_form
from evoemo.workflows.assist.haggling import MAX_TURNS
from evoemo.workflows.assist.service import SessionService

SESSIONS_AT_ONCE = 30
MOST_LISTINGS = 300  # in one answer
_FOR_THE_RESEARCHER = "In a study, only the researcher sees the results, with `evoemo summary`."
_SEE_TERMINAL = "The terminal that runs EvoEmo says more."


async def _document(request: Request) -> Any:
    return parse_json((await request.body()).decode(errors="replace"), "The request")


async def _participant(request: Request) -> str | None:
    """The code that limits what it may see, or None for no limit. In a study, every client has one."""
    return unquote(request.headers.get("x-participant", "")) if request.app.state.study else None


JsonBody = Annotated[Any, Depends(_document)]
Participant = Annotated[str | None, Depends(_participant)]


def app_for(service: SessionService) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.study = service.study
    app.add_middleware(guard_requests)
    app.add_exception_handler(InputError, _refuse_input)
    app.add_exception_handler(OSError, _refuse_for_the_disk)
    policies = {name: outline_policy(policy, MAX_TURNS) for name, policy in service.config.policies.items()}

    @app.get("/api/home")
    def home(participant: Participant) -> dict[str, Any]:
        config, experiment = service.config, service.config.experiment
        return {
            "study": service.study,
            "helper": experiment.buyer.label,
            "opponent": config.opponent,
            "policies": [*policies],
            "outlines": policies,
            "defaults": {"kind": "practice" if GAMES[experiment.game].has_prices else "chips"}
            | experiment.chips.model_dump(include={"colours", "seat"}),
            **describe_domain_and_states(config.domain, experiment.state_names),
            **listings(),
            **sessions(participant),
        }

    @app.get("/api/listings")
    def listings(search: str = "") -> dict[str, Any]:
        found = islice(service.config.search_listings(search[:200]), MOST_LISTINGS)
        fields = ("title", "description", "price", "target", "budget")
        return {"listings": [{name: getattr(one, name) for name in fields} for one in found]}

    @app.get("/api/sessions")
    def sessions(participant: Participant, skip: int = 0) -> dict[str, Any]:
        newest = service.visible_to(participant)[::-1][max(skip, 0) :]
        return {
            "recent": [*map(outline_session, newest[:SESSIONS_AT_ONCE])],
            "older": max(len(newest) - SESSIONS_AT_ONCE, 0),
        }

    @app.get("/api/summary")
    def results(participant: Participant) -> Response:
        if participant is not None:
            return refusal(403, _FOR_THE_RESEARCHER)
        tables = summary.summarise_sessions(service.visible_to(None))
        note = summary.summary_note(service.config.domain.terms)
        return JSONResponse({"tables": [asdict(table) for table in tables], "note": note})

    @app.get("/turns.csv")
    def turns(participant: Participant) -> Response:
        if participant is not None:
            return refusal(403, _FOR_THE_RESEARCHER)
        table = b"".join(summary.turns_csv(service.visible_to(None)))
        return Response(table, headers={"Content-Disposition": "attachment"}, media_type="text/csv")

    @app.post("/api/sessions")
    def start(document: JsonBody) -> dict[str, Any]:
        form = read_form(SessionForm, document, "That can't start", service.config.domain)
        return describe_session(service.start(form))

    @app.get("/api/sessions/{name}")
    def session(name: str, participant: Participant) -> dict[str, Any]:
        return describe_session(service.find(name, participant))

    @app.delete("/api/sessions/{name}")
    def delete(name: str, participant: Participant) -> dict[str, Any]:
        service.delete(service.find(name, participant).id)
        return {}

    @app.post("/api/sessions/{name}")
    def command(name: str, document: JsonBody, participant: Participant) -> Response:
        given = read_form(Command, document, "That can't be used", service.find(name, participant).domain)
        try:
            return JSONResponse(describe_session(service.execute(name, given)))
        except Outdated as notice:
            return JSONResponse(describe_session(service.find(name)) | {"outdated": str(notice)})
        except Stopped as failure:
            return _refuse_for_a_model(given, failure)

    app.mount("/", StaticFiles(directory=Path(__file__).parent / "assets", html=True))
    return app


def _refuse_input(_: Request, error: Exception) -> Response:
    choices = error.choices if isinstance(error, Question) else ()
    offered = [{"label": label, "draft": draft.model_dump()} for label, draft in choices]
    return JSONResponse({"error": str(error), "choices": offered}, 400)


def _refuse_for_a_model(command: Command, failure: Stopped) -> Response:
    """The failure's own words name settings and servers, so they go to whoever started the page."""
    log.warning("%s", failure)
    who, way_on = ("other side's model", "") if command.do == "continue" else ("helper", "You can go on by yourself. ")
    capped = isinstance(failure, CapReached)
    cause = f"The spending cap is reached, so the {who} can't be asked." if capped else f"The {who} failed to answer."
    return refusal(503, f"{cause} {way_on}{_SEE_TERMINAL}")


def _refuse_for_the_disk(_: Request, error: Exception) -> Response:
    log.warning("%s", error)
    return refusal(503, f"That could not be saved. {_SEE_TERMINAL}")
