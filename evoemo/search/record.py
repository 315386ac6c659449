"""One negotiation, as a search learns of it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from evoemo.negotiation.transcript import AnyTranscript
from evoemo.policy.cues import Cues


@dataclass(frozen=True, slots=True)
class Record:
    policy: str
    case: int  # equal for the negotiations of a generation that had one scenario, seller and seed
    emotions: tuple[str | None, ...]
    cues: tuple[Cues, ...]  # before each emotion but the first
    scores: dict[str, float] | None  # None if it was void


def record_of(transcript: AnyTranscript, cues: tuple[Cues, ...], scores: dict[str, float] | None) -> Record:
    case = int(transcript.id.rpartition("/")[2])
    return Record(transcript.policy, case, transcript.emotions_of(transcript.role), cues, scores)


def by_policy(records: Iterable[Record]) -> dict[str, list[Record]]:
    own = defaultdict(list)
    for record in records:
        own[record.policy].append(record)
    return own
