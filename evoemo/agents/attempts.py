"""What each try at one move gets: its address, seed, temperature and token limit, and word of the tries before."""

from typing import Protocol

from evoemo.models.calls import Message
from evoemo.models.settings import DEFAULT_MAX_TOKENS
from evoemo.negotiation.moves import Rejection
from evoemo.seeds import derive


class Attempt(Protocol):
    address: str
    seed: int
    temperature: float | None
    rejections: tuple[Rejection, ...]

    @property
    def turn(self) -> int: ...


def corrections(view: Attempt) -> list[Message]:
    return [
        message
        for rejection in view.rejections
        for message in (
            ("assistant", rejection.answer or "…"),
            ("user", f"That reply can't be used: {rejection.reason}. Answer again."),
        )
    ]


def attempt_address(view: Attempt) -> str:
    return f"{view.address}#{len(view.rejections)}"


def move_seed(view: Attempt) -> int:
    return derive(view.seed, view.turn, len(view.rejections))


def temperature_of(view: Attempt, own: float) -> float:
    """The policy's, or `own` for a side that follows none."""
    return own if view.temperature is None else view.temperature


def token_limit(chosen: int | None, view: Attempt) -> int:
    """The user's limit, or else one that grows each time that reasoning uses it up."""
    cut_off = sum(rejection.cut_off for rejection in view.rejections)
    return chosen or DEFAULT_MAX_TOKENS << 2 * cut_off
