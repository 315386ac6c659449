"""One negotiation, as a search learns of it."""

from collections.abc import Callable
from dataclasses import dataclass

from evoemo.negotiation.alternating import cues_in
from evoemo.negotiation.transcript import Transcript
from evoemo.policy.cues import Cues
from evoemo.policy.emotions import Emotion


@dataclass(frozen=True, slots=True)
class Record:
    policy: str
    slot: int  # equal for the negotiations of a generation that had one scenario, seller and seed
    emotions: tuple[Emotion | None, ...]
    cues: tuple[Cues, ...]  # before each emotion but the first
    scores: dict[str, float] | None  # None if it was void


def record_of(transcript: Transcript, objective: Callable[[Transcript], float]) -> Record:
    scores = None if transcript.outcome == "void" else {"reward": objective(transcript)}
    slot = int(transcript.id.rpartition("/")[2])
    return Record(transcript.policy, slot, transcript.emotions, cues_in(transcript), scores)
