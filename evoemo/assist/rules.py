"""The interface of a kind of session."""

from typing import ClassVar, Protocol

from evoemo.assist.assistants import Assistants
from evoemo.assist.session import AnyMove, Session, Waiting


class SessionRules(Protocol):
    """A session's rules, at its current step."""

    needs_listing: ClassVar[bool] = True
    unattended: ClassVar[bool] = False  # then both sides are models, and no summary counts it
    opponent: ClassVar[str] = ""  # if it is not the experiment's seller
    title: str

    def __init__(self, session: Session) -> None: ...

    @property
    def waiting(self) -> Waiting: ...

    @property
    def emotion(self) -> str | None: ...

    @property
    def result(self) -> float | None:
        """Once it has ended: the share saved off the listed price, or the scaled surplus."""

    def visible_state(self) -> dict[str, object]:
        """All that the person may know."""

    def describe(self, act: AnyMove) -> str: ...

    def interpret(self, act: AnyMove) -> AnyMove:
        """The person's act as the rules take it. Raises `InputError` if they forbid it."""

    def flags(self, act: AnyMove) -> tuple[str, ...]:
        """What the honesty checks find in it."""
        return ()

    def propose(self, assistants: Assistants) -> tuple[AnyMove, str]:
        """With its reason."""

    def comment(self, assistants: Assistants, draft: AnyMove) -> str: ...

    def opponent_move(self, assistants: Assistants) -> AnyMove: ...
