"""What a run's writer proposed, and what became of it."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from evoemo.negotiation import AnyTranscript
from evoemo.policy import Wording
from evoemo.search.effects.wordings import WordingEffect
from evoemo.search.search import SearchState
from evoemo.search.wording.contest import Proposal, WordingPool, by_age


@dataclass
class WordingHistory:
    pool: WordingPool = field(default_factory=WordingPool)  # the latest
    dropped: list[Proposal] = field(default_factory=list)
    texts: dict[str, dict[str, str]] = field(default_factory=dict)  # by policy, and then by state

    def add(self, state: SearchState) -> None:
        """One generation's."""
        self.pool = state.wordings
        self.dropped += state.wordings.dropped
        for genome in (*(member.genome for member in state.evaluated), *state.upcoming):
            if genome.wordings:
                self.texts[genome.id] = {name: one.text for name, one in genome.wordings.items()}

    @property
    def proposals(self) -> list[Proposal]:
        alive = (Proposal(wording=one) for one in self.pool.alive)
        return sorted([*self.dropped, *alive], key=lambda one: by_age(one.wording))

    def summary(self, effects: Mapping[Wording, WordingEffect], chosen: Container[Wording]) -> list[dict[str, Any]]:
        def figures(one: Wording) -> dict[str, Any]:
            found = effects.get(one)
            return {"effect": found and asdict(found.effect), "turns": found.turns if found else 0}

        return [
            one.wording.model_dump()
            | {"dropped": one.dropped or None, "chosen": one.wording in chosen}
            | figures(one.wording)
            for one in self.proposals
        ]


def count_showings(
    audited: Iterable[AnyTranscript], instructions_in: Callable[[AnyTranscript], Mapping[str, str]]
) -> Counter[tuple[str, str, bool]]:
    """Messages, by their state, their instruction, and whether a judge read that state in them."""
    counts = Counter[tuple[str, str, bool]]()
    for one in audited:
        told = instructions_in(one)
        for place, read in one.audit.expressed if one.audit else ():
            if read and (state := one.emotion_at(place)):
                counts[state, told.get(state, ""), read == state] += 1
    return counts
