"""The page's routes. They are the page's own, and keep the names that they were released with."""

import socket
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from evoemo.assist import summary
from evoemo.assist.commands import describe_session
from evoemo.assist.forms import Command, SessionForm
from evoemo.assist.service import SessionService
from evoemo.documents import parse_json
from evoemo.errors import InputError, Stopped
from evoemo.policy import COLOURS
from evoemo.settings import validate

try:
    import uvicorn
    from fastapi import Depends, FastAPI, Request, Response
    from fastapi.responses import JSONResponse
    from fastapi.staticfiles import StaticFiles
except ModuleNotFoundError:
    way_out = 'In a clone of EvoEmo, run `make serve`, or: pip install ".[web]"'
    raise InputError(f"The page needs FastAPI. {way_out}") from None

from evoemo.web.guard import guard_requests, refusal

MOST_RECENT = 30


async def _document(request: Request) -> Any:
    return parse_json((await request.body()).decode(errors="replace"), "The request")


JsonBody = Annotated[Any, Depends(_document)]


def app_for(service: SessionService) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(guard_requests)
    for kind, status in ((InputError, 400), (Stopped, 503), (OSError, 503)):
        app.add_exception_handler(kind, lambda _, error, status=status: refusal(status, str(error)))

    @app.get("/api/desk")
    def home() -> dict[str, Any]:
        config = service.config
        recent = [
            describe_session(one) | {"started": one.started}
            for one in [*service.sessions.values()][: -MOST_RECENT - 1 : -1]
        ]
        return {
            "study": service.study,
            "helper": config.experiment.buyer.label,
            "opponent": config.opponent,
            "policies": [*config.policies],
            "colours": COLOURS,
            "listings": [
                {name: getattr(one, name) for name in ("title", "description", "price", "target", "budget")}
                for one in config.listings
            ],
            "recent": [{key: one[key] for key in ("id", "title", "kind", "ending", "started")} for one in recent],
        }

    @app.get("/api/summary")
    def results() -> dict[str, Any]:
        return {
            "tables": [asdict(table) for table in summary.summarise_sessions([*service.sessions.values()])],
            "note": summary.SUMMARY_NOTE,
        }

    @app.get("/turns.csv")
    def turns() -> Response:
        table = b"".join(summary.turns_csv([*service.sessions.values()]))
        return Response(table, headers={"Content-Disposition": "attachment"}, media_type="text/csv")

    @app.post("/api/sittings")
    def start(document: JsonBody) -> dict[str, Any]:
        return describe_session(service.start(validate(SessionForm, document, "That can't start")))

    @app.get("/api/sittings/{name}")
    def session(name: str) -> dict[str, Any]:
        return describe_session(service.find(name))

    @app.post("/api/sittings/{name}")
    def command(name: str, document: JsonBody) -> Response:
        return JSONResponse(describe_session(service.execute(name, validate(Command, document, "That can't be sent"))))

    app.mount("/", StaticFiles(directory=Path(__file__).parent / "assets", html=True))
    return app


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"Port {port} can't be used ({error.strerror}). Choose another --port.") from None


def serve(service: SessionService, listener: socket.socket, ready: Callable[[str], None]) -> None:
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = uvicorn.Server(uvicorn.Config(app_for(service), log_level="warning", timeout_graceful_shutdown=1))
    ready(f"http://127.0.0.1:{listener.getsockname()[1]}/")
    server.run([listener])
