"""The models that help a person, and those that play against them."""

from dataclasses import dataclass

from evoemo.agents.replies import read_words
from evoemo.agents.templates import Prompts, fence
from evoemo.experiment.schema import Experiment
from evoemo.models.calls import Models, Request
from evoemo.text import one_line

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

    def coach(self, address: str, situation: str, draft: str, facts: str) -> str:
        """`facts` about a draft, and then the model's own comment, if it has one."""
        if not self.can_explain:
            return facts
        case = f"{situation}\n\nThe person's draft:\n{fence(draft)}\n\nWorked out already: {facts}"
        reply = self.models["buyer"](
            f"{address}#coach", Request((("system", self.prompts.builtin["coach"]), ("user", case)))
        )
        comment = read_words(reply, "comment")
        return f"{facts} {one_line(comment, MOST_COMMENT)}" if isinstance(comment, str) else facts
