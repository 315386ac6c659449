"""The page's routes. They are the page's own, and no public interface."""

import socket
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from evoemo.assist import summary
from evoemo.assist.desk import Desk
from evoemo.assist.forms import Opening, Order
from evoemo.assist.showing import shown
from evoemo.documents import parse_json
from evoemo.errors import InputError, Stopped
from evoemo.policy.emotions import COLOURS
from evoemo.settings import validate

try:
    import uvicorn
    from fastapi import Depends, FastAPI, Request, Response
    from fastapi.responses import JSONResponse
    from fastapi.staticfiles import StaticFiles
except ModuleNotFoundError:
    raise InputError(
        'The page needs FastAPI. In a clone of EvoEmo, run `make serve`, or: pip install ".[web]"'
    ) from None

from evoemo.web.guard import guarded, refusal

MOST_RECENT = 30


async def _document(request: Request) -> Any:
    return parse_json((await request.body()).decode(errors="replace"), "The request")


Document = Annotated[Any, Depends(_document)]


def app_for(desk: Desk) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(guarded)
    for kind, status in ((InputError, 400), (Stopped, 503), (OSError, 503)):
        app.add_exception_handler(kind, lambda _, error, status=status: refusal(status, str(error)))

    @app.get("/api/desk")
    def home() -> dict[str, Any]:
        supplies = desk.supplies
        recent = [shown(one) | {"started": one.started} for one in [*desk.sittings.values()][: -MOST_RECENT - 1 : -1]]
        return {
            "study": desk.study,
            "helper": supplies.experiment.buyer.label,
            "opponent": supplies.opponent,
            "policies": [*supplies.policies],
            "colours": COLOURS,
            "listings": [
                {name: getattr(one, name) for name in ("title", "description", "price", "target", "budget")}
                for one in supplies.listings
            ],
            "recent": [{key: one[key] for key in ("id", "title", "kind", "ending", "started")} for one in recent],
        }

    @app.get("/api/summary")
    def results() -> dict[str, Any]:
        return {"tables": [asdict(table) for table in summary.summary([*desk.sittings.values()])], "note": summary.NOTE}

    @app.get("/turns.csv")
    def turns() -> Response:
        return Response(
            b"".join(summary.turns_csv([*desk.sittings.values()])),
            headers={"Content-Disposition": "attachment"},
            media_type="text/csv",
        )

    @app.post("/api/sittings")
    def start(document: Document) -> dict[str, Any]:
        return shown(desk.start(validate(Opening, document, "That can't start")))

    @app.get("/api/sittings/{name}")
    def look(name: str) -> dict[str, Any]:
        return shown(desk.find(name))

    @app.post("/api/sittings/{name}")
    def order(name: str, document: Document) -> Response:
        return JSONResponse(shown(desk.carry_out(name, validate(Order, document, "That can't be sent"))))

    app.mount("/", StaticFiles(directory=Path(__file__).parent / "assets", html=True))
    return app


def listening(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"Port {port} can't be used ({error.strerror}). Choose another --port.") from None


def serve(desk: Desk, listener: socket.socket, ready: Callable[[str], None]) -> None:
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = uvicorn.Server(uvicorn.Config(app_for(desk), log_level="warning", timeout_graceful_shutdown=1))
    ready(f"http://127.0.0.1:{listener.getsockname()[1]}/")
    server.run([listener])
