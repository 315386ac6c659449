"""The interface of a kind of session, and the models that it is given."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

from evoemo.agents.chat import schemas
from evoemo.agents.chat.replies import read_words
from evoemo.agents.prompts.templates import Prompts, fence, language_order, render
from evoemo.domain import MARKETPLACE, Domain
from evoemo.experiment.schema import Experiment
from evoemo.models import Models, Request
from evoemo.stats.intervals import SHARE, Scale
from evoemo.text import one_line
from evoemo.workflows.assist.draft import Draft
from evoemo.workflows.assist.session import AnyMove, Help, Session, Waiting

MOST_COMMENT = 800


@dataclass(frozen=True)
class Assistants:
    experiment: Experiment  # its buyer helps, and its seller is the other side
    prompts: Prompts
    models: Models

    @property
    def can_explain(self) -> bool:
        """The reasons of a model that plays from a menu are of no use, so code gives the facts alone."""
        return self.experiment.buyer.style == "chat"

    def coach(self, address: str, situation: str, draft: str, facts: str, domain: Domain = MARKETPLACE) -> str:
        """`facts` about a draft, and then the model's own comment, if it has one."""
        if not self.can_explain:
            return facts
        case = f"{situation}\n\nThe person's draft:\n{fence(draft)}\n\nWorked out already: {facts}"
        system = render(self.prompts.builtin["coach"], terms=domain.terms) + language_order(domain, "the comment")
        messages = (("system", system), ("user", case))
        reply = self.models["buyer"](f"{address}#coach", Request(messages, schema=schemas.record(comment=schemas.TEXT)))
        comment = read_words(reply, "comment")
        return f"{facts} {one_line(comment, MOST_COMMENT)}" if isinstance(comment, str) else facts


class SessionRules(Protocol):
    """A session's rules, at its current step."""

    needs_listing: ClassVar[bool] = True
    unattended: ClassVar[bool] = False  # then both sides are models, and no summary counts it
    pasted: ClassVar[bool] = False  # then the session is only a record of a chat that takes place elsewhere
    result_scale: ClassVar[Scale] = SHARE
    title: str
    waiting: Waiting
    emotion: str | None

    def __init__(self, session: Session) -> None: ...

    @property
    def result(self) -> float | None:
        """Once it has ended: the share saved off the listed price, or the scaled surplus."""

    @property
    def ending(self) -> str:
        """For the record. Nothing until it has ended."""

    def visible_state(self) -> dict[str, object]:
        """All that the person may know."""

    def describe(self, act: AnyMove) -> str: ...

    def interpret(self, draft: Draft) -> AnyMove:
        """The act that the person's draft states. Raises `Question` in doubt, and `InputError` if it is forbidden."""

    def flags(self, act: AnyMove) -> tuple[str, ...]:
        """What the honesty checks find in it."""
        return ()

    def needs_consent(self, proposal: Help) -> str:
        """Why the Delegate may not send this by itself, if it may not."""
        return ""

    def propose(self, assistants: Assistants) -> tuple[AnyMove, str]:
        """With its reason."""

    def comment(self, assistants: Assistants, draft: AnyMove) -> str: ...

    def opponent_move(self, assistants: Assistants) -> AnyMove: ...
