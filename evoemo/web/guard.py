"""Who may use a server: whoever has its token or, if it has none, this machine, and no other site's page."""

from secrets import compare_digest

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 100_000  # bytes
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)


def _objection(request: Request, token: str) -> Response | None:
    headers, port = request.headers, request.scope["server"][1]
    host = headers.get("host", "").lower()
    if token:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not compare_digest(given.strip().encode(), token.encode()):
            return refusal(401, "Send the token, in the header `Authorization: Bearer TOKEN`.")
    elif host not in {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}:
        return refusal(403, f"Use the address http://127.0.0.1:{port}/.")
    elif headers.get("origin", f"http://{host}") != f"http://{host}":
        return refusal(403, "Another site can't use this server.")
    if request.method == "POST":
        if not headers.get("content-type", "").startswith("application/json"):
            return refusal(415, "Send JSON.")
        if "transfer-encoding" in headers or int(headers.get("content-length", MAX_BODY + 1)) > MAX_BODY:
            return refusal(413, f"A request must state its length, and may hold {MAX_BODY:,} bytes. Shorten the text.")
    return None


def guard_requests(app: ASGIApp, token: str = "") -> ASGIApp:
    """Plain ASGI middleware, which spares each request the task and the stream that FastAPI's own kind sets up."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        objection = _objection(Request(scope), token) if scope["type"] == "http" else None
        await (objection or app)(scope, receive, with_headers)

    return guard
