"""A live study's calls, as both of its servers take and answer them. Their descriptions are public."""

from typing import Annotated, Any, Protocol

from pydantic import Field

from evoemo.policy import Emotion
from evoemo.settings import Number, Settings
from evoemo.workflows.live.moods import LiveTurn

Id = Annotated[str, Field(description="Your own id for the conversation.")]
Group = Annotated[str | None, Field(description="Conversations of one group, such as one supplier, stay in one arm.")]
ListedPrice = Annotated[Number | None, Field(description="The seller's price before any haggling.")]
Answered = Annotated[int | None, Field(description="The turn that was just answered. With it, a retry skips no turn.")]
Price = Annotated[Number | None, Field(description="That side's latest price, if there is one.")]
Said = Annotated[
    str | None, Field(description="The other side's reply. It is not stored, unless the study keeps text.")
]
Felt = Annotated[Emotion | None, Field(description="Your own reading of that reply, for a reactive policy.")]
Reward = Annotated[Number, Field(description="Any number, and more is better. Without a deal, 0.")]
START = "Begin a conversation, and get the instruction for your first message. If it is empty, write as you usually do."
ADVANCE = "After the other side's reply, get the instruction for your next message."
FINISH = "Report how a conversation ended, at any later time. If it gets several rewards, the latest counts."
SUMMARY = "The best policy so far, and the verdict against the control."


class Receipt(Settings):
    stored: bool = Field(description="Whether the reward is on the disk. A fixed policy keeps none.")


class Served(Protocol):
    """A live study, or a fixed policy."""

    keeps_reports: bool

    def first_turn(self, id: object, listed_price: object, group: object) -> LiveTurn: ...

    def next_turn(self, id: object, turn: int | None, observed: dict[str, Any]) -> LiveTurn: ...

    def finish(self, id: object, reward: float) -> None: ...

    def summary(self) -> dict[str, Any]: ...


def given(**observed: Any) -> dict[str, Any]:
    return {key: value for key, value in observed.items() if value is not None}
