"""What `evoemo learn` keeps of old logs, for a search or a live study to start from. It holds no message."""

from pathlib import Path

from pydantic import Field

from evoemo.documents import load
from evoemo.policy import Role, baselines
from evoemo.search.learning.evidence import Evidence
from evoemo.search.learning.unpaired import ConversationRecord, unpaired_evidence
from evoemo.settings import Name, Stored

LOGS = "logs.json"
MOST_CHATS = 3000  # the last of a log. They leave room in the evidence for a run's own.


class LogsFile(Stored):
    source: str
    role: Role = "buyer"
    states: dict[Name, str]  # with their instructions
    judge: str | None = None  # that labelled the messages, unless the log did
    conversations: tuple[ConversationRecord, ...] = Field(min_length=1)
    left_out: dict[str, int] = {}  # chats, by the reason

    def model_post_init(self, _: object) -> None:
        for one in self.conversations:
            sizes = {*map(len, (one.emotions, one.their_prices, one.own_prices))}
            if len(sizes) > 1 or not one.emotions or not self.states.keys() >= {*one.emotions}:
                raise ValueError("a conversation should have one of the states, and two prices, for each turn.")

    def evidence(self) -> Evidence:
        return unpaired_evidence(self.conversations, [baselines((*self.states,))["uniform"]])


def load_logs(folder: Path) -> LogsFile:
    return load(
        folder / LOGS, LogsFile, "Run `evoemo learn` again. With the same --out, it replays the judge's labels."
    )
