"""The files of a search."""

from typing import Any, ClassVar, Generic, Literal

from pydantic import Field, SerializeAsAny
from typing_extensions import TypeVar

from evoemo.policy import Policy, Role
from evoemo.search.search import SearchState
from evoemo.settings import Settings, Stored
from evoemo.storage.formats import Tally
from evoemo.storage.migrations import Migrated, Migrations, migrate_checkpoint, set_evidence_aside

StateType = TypeVar("StateType", bound=SearchState, default=SearchState)  # that of its search


class Generation(Settings):
    generation: int
    best: float
    mean: float
    spread: float  # the standard deviation of the policies' fitness
    tally: Tally
    measures: dict[str, float]  # means

    def figures(self) -> dict[str, float]:
        return self.model_dump(exclude={"tally", "measures"}) | {"void": self.tally.void}


class Checkpoint(Migrated, Generic[StateType]):
    format: Literal[3] = 3
    migrations: ClassVar[Migrations] = {1: migrate_checkpoint, 2: set_evidence_aside}
    summary: Generation
    search: SerializeAsAny[StateType]
    rival: SerializeAsAny[StateType] | None = None  # the sellers', when both sides evolve
    early_evidence: dict[str, Any] | None = Field(None, exclude=True)  # as it was stored before format 3

    def states(self, lead: Role) -> dict[Role, StateType]:
        return {lead: self.search, "seller": self.rival} if self.rival else {lead: self.search}


class Finalist(Settings):
    id: str
    reward: float | None
    honesty: float | None = None
    negotiations: int
    rounds: int  # that it played


class SearchResult(Migrated):
    """How a search ended."""

    format: Literal[3] = 3
    migrations: ClassVar[Migrations] = {1: dict, 2: dict}  # 1 counted no breaches
    generations: int
    race_budget: int
    race_stages: tuple[str, ...]
    finalists: tuple[Finalist, ...]  # the winner first
    tally: Tally
    best: Policy
    front: tuple[Policy, ...] = ()  # from the most reward to the most honesty
    rival: Policy | None = None  # the best seller, when both sides evolve
    reaction_gain: float | None = None  # what reactions promise, if the search had none and can tell


class AuditFile(Migrated):
    format: Literal[2] = 2
    migrations: ClassVar[Migrations] = {1: lambda data: data}  # it lacks the last two fields
    judge: str
    look: int | None  # the comparison whose negotiations it covers
    source: str | None = None  # the hash of those
    negotiations: int | None = None


class ProbeFile(Stored):
    """It is written after a probe's transcripts, from which all results are worked out."""

    budget: int  # `probe.calls`
    calls: int  # that counted against it
    tally: Tally
