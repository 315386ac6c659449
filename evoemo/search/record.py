"""One negotiation, as a search learns of it."""

from dataclasses import dataclass

from evoemo.negotiation.state import cues_in
from evoemo.negotiation.transcript import Transcript
from evoemo.policy.cues import Cues
from evoemo.policy.emotions import Emotion


@dataclass(frozen=True, cases=True)
class Record:
    policy: str
    case: int  # equal for the negotiations of a generation that had one scenario, seller and seed
    emotions: tuple[Emotion | None, ...]
    cues: tuple[Cues, ...]  # before each emotion but the first
    scores: dict[str, float] | None  # None if it was void


def record_of(transcript: Transcript, scores: dict[str, float] | None) -> Record:
    case, role = int(transcript.id.rpartition("/")[2]), transcript.role
    return Record(transcript.policy, case, transcript.emotions_of(role), cues_in(transcript, role), scores)
