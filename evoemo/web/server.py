"""Listening on a port. Import this before an app, for a clear error if the extra is missing."""

import socket

from evoemo.errors import InputError
from evoemo.text import one_line

try:
    import uvicorn
    from fastapi import FastAPI
except ModuleNotFoundError:
    way_out = 'In a clone of EvoEmo, run `make serve`, or: pip install ".[web]"'
    raise InputError(f"Serving needs FastAPI. {way_out}") from None

LOOPBACK = "127.0.0.1"


def listen(port: int, host: str = LOOPBACK) -> socket.socket:
    try:
        listener = socket.create_server((host, port))
    except OSError as error:
        place, option = ("", "") if host == LOOPBACK else (f" of {one_line(host, 60)}", " or --host")
        raise InputError(
            f"Port {port}{place} can't be used ({error.strerror}). Choose another --port{option}."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    return "http://{}:{}/".format(*listener.getsockname())


def serve(app: FastAPI, listener: socket.socket) -> None:
    uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1)).run([listener])
