"""What each try at one move gets: its address, seed, temperature and schema, and word of the tries before."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from evoemo.models import Message, Request, Schema
from evoemo.negotiation import Rejection
from evoemo.seeds import derive


class Attempt(Protocol):
    address: str
    seed: int
    temperature: float | None
    rejections: tuple[Rejection, ...]

    @property
    def turn(self) -> int: ...


def attempt_address(view: Attempt) -> str:
    return f"{view.address}#{len(view.rejections)}"


def move_seed(view: Attempt) -> int:
    return derive(view.seed, view.turn, len(view.rejections))


def temperature_of(view: Attempt, own: float) -> float:
    """The policy's, or `own` for a side that follows none."""
    return own if view.temperature is None else view.temperature


def chat_request(view: Attempt, chat: Iterable[Message], temperature: float, schema: Schema | None) -> Request:
    cut_offs = sum(rejection.cut_off for rejection in view.rejections)
    return Request((*chat,), temperature, move_seed(view), cut_offs=cut_offs, schema=schema)


def corrections(view: Attempt) -> Iterator[Message]:
    for rejection in view.rejections:
        yield "assistant", rejection.answer or "…"
        yield "user", correction(rejection)


def correction(rejection: Rejection) -> str:
    return f"That reply can't be used: {rejection.reason}. Answer again."
