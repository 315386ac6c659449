"""One negotiation, as a search learns of it."""

from dataclasses import dataclass

from evoemo.negotiation.table import cues_in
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


def record_of(transcript: Transcript, scores: dict[str, float] | None) -> Record:
    slot, role = int(transcript.id.rpartition("/")[2]), transcript.role
    return Record(transcript.policy, slot, transcript.emotions_of(role), cues_in(transcript, role), scores)
