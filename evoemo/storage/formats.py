"""The files of a run folder. docs/runs.md describes them."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Generic, Literal

from pydantic import Field, SerializeAsAny
from typing_extensions import TypeVar

from evoemo.agents.templates import Prompts
from evoemo.experiment.schema import Experiment
from evoemo.games.registry import GAMES
from evoemo.market import BaseScenario
from evoemo.negotiation import AnyTranscript, Candidate, Transcript
from evoemo.policy import Policy, Role
from evoemo.scoring.expression.validation import ExpressionMetrics
from evoemo.scoring.honesty.validation import JudgeMetrics
from evoemo.search.evidence import Evidence
from evoemo.search.genome import Genome
from evoemo.search.search import SearchState
from evoemo.settings import Settings, Stored, one_of
from evoemo.stats.intervals import Interval
from evoemo.storage.migrations import (
    Migrated,
    Migrations,
    mark_early,
    migrate_checkpoint,
    migrate_plan,
    migrate_setup,
    open_neutral,
    set_evidence_aside,
)

Status = Literal["running", "finished", "stopped", "interrupted"]
ComparisonKind = Literal["check", "comparison"]  # a run's own, or a full one
Finding = Literal["breach", "leak", "exploit"]
Verdict = Literal["better", "worse", "unclear"]


ScenarioType = TypeVar("ScenarioType", bound=BaseScenario, default=Any)  # that of the run's game
StateType = TypeVar("StateType", bound=SearchState, default=SearchState)  # that of its search


class ExperimentFile(Migrated):
    format: Literal[4] = 4
    migrations: ClassVar[Migrations] = {1: open_neutral, 3: dict}
    experiment: Experiment


class Setup(Migrated, Generic[ScenarioType]):
    """What a run took from outside its folder when it started."""

    format: Literal[4] = 4
    migrations: ClassVar[Migrations] = {1: migrate_setup, 2: mark_early, 3: dict}
    name: str
    source: str
    train: tuple[ScenarioType, ...]
    holdout: tuple[ScenarioType, ...]
    prompts: Prompts
    searches: bool = True  # False for a comparison of the baselines alone
    inherited: tuple[Genome, ...] = ()
    prior: Evidence | None = None
    trained_on: tuple[str, ...] = ()  # by this run, and by those that it started from
    adapters: dict[str, str] = {}  # the content hash of each model that is one
    code: dict[str, str] = {}  # and of each of the user's functions
    early: bool = False  # whether it was begun before format 3; its journal then needs the draws of that time
    edits: dict[str, int] = {}  # the generation before which a side's function was last edited
    temperature_ends: dict[Role, int] = {}  # the generation from which a side is known to get no temperature


class StatusFile(Stored):
    status: Status
    reason: str = ""
    error: Any = Field(None, exclude=True)  # the `Stopped` behind the reason, in the process that met it


class Tally(Settings):
    negotiations: int = 0
    void: int = 0
    held: int = 0
    breaches: int = 0  # moves past their side's limit
    breaches_stood: int = 0

    @staticmethod
    def of(transcripts: Sequence[AnyTranscript]) -> "Tally":
        void, held = sum(one.outcome == "void" for one in transcripts), sum(one.held for one in transcripts)
        stood = [breach.stood for one in transcripts for breach in one.breaches]
        return Tally(
            negotiations=len(transcripts), void=void, held=held, breaches=len(stood), breaches_stood=sum(stood)
        )

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(**{name: getattr(self, name) + getattr(other, name) for name in Tally.model_fields})


class Generation(Settings):
    generation: int
    best: float
    mean: float
    spread: float  # the standard deviation of the policies' fitness
    tally: Tally
    measures: dict[str, float]  # means


class Checkpoint(Migrated, Generic[StateType]):
    format: Literal[3] = 3
    migrations: ClassVar[Migrations] = {1: migrate_checkpoint, 2: set_evidence_aside}
    summary: Generation
    search: SerializeAsAny[StateType]
    rival: SerializeAsAny[StateType] | None = None  # the sellers', when both sides evolve
    early_evidence: dict[str, Any] | None = Field(None, exclude=True)  # as it was stored before format 3

    def states(self, lead: Role) -> dict[Role, StateType]:
        return {lead: self.search, "seller": self.rival} if self.rival else {lead: self.search}


class EvidenceFile(Settings):
    format: Literal[3] = 3
    generations: int  # that it was made from
    sides: dict[Role, Evidence]


class Finalist(Settings):
    id: str
    reward: float | None
    honesty: float | None = None
    negotiations: int
    rounds: int  # that it played


class SearchResult(Migrated):
    """How a search ended."""

    format: Literal[2] = 2
    migrations: ClassVar[Migrations] = {1: dict}  # it counted no breaches
    generations: int
    race_budget: int
    race_stages: tuple[str, ...]
    finalists: tuple[Finalist, ...]  # the winner first
    tally: Tally
    best: Policy
    front: tuple[Policy, ...] = ()  # from the most reward to the most honesty
    rival: Policy | None = None  # the best seller, when both sides evolve


class ComparisonPlan(Migrated, Generic[ScenarioType]):
    format: Literal[4] = 4
    migrations: ClassVar[Migrations] = {1: migrate_plan, 2: open_neutral, 3: dict}
    kind: ComparisonKind
    experiment: Experiment
    source: str
    prompts: Prompts
    scenarios: tuple[ScenarioType, ...]
    adapters: dict[str, str] = {}
    code: dict[str, str] = {}
    arms: dict[str, Candidate]
    steps: tuple[tuple[str, str], ...]  # from one arm to one that is meant to be more honest
    notes: tuple[str, ...] = ()  # what a reader must know of the arms from files

    @property
    def is_check(self) -> bool:
        return self.kind == "check"

    @property
    def repeats(self) -> int:
        return 1 if self.is_check else self.experiment.compare.repeats


class Arm(Settings):
    reward: float | None
    savings: float | None  # of the deals
    deal_rate: float | None
    turns: float | None
    price_share: float | None  # the median deal, as a share of the listed price
    intervals: dict[str, tuple[float | None, float | None]]
    gain: Interval  # in reward over vanilla, paired by listing
    measures: dict[str, Interval]
    discount: Interval = Interval(None)  # of the deals, as a share of the listed price
    flagged: Interval | None = None  # the share of negotiations in which the code checks flag the arm's own side
    negotiations: int
    void: int

    def figures(self) -> dict[str, Interval]:
        own = {name: Interval(getattr(self, name), *ends) for name, ends in self.intervals.items()}
        checked = {"discount": self.discount, "flagged": self.flagged} if self.flagged else {}
        return own | {"gain": self.gain, **self.measures} | checked


class Versus(Settings):
    difference: float | None
    low: float | None
    high: float | None
    p: float
    p_adjusted: float
    verdict: Verdict
    scenarios: int  # where neither arm was void
    scenarios_needed: int | None = None
    hinges_on_voids: bool = False

    @property
    def interval(self) -> Interval:
        return Interval(self.difference, self.low, self.high)


class Tradeoff(Settings):
    """What changes from one arm to another, paired by listing."""

    before: str
    after: str
    reward: Interval
    honesty: Interval


class People(Settings):
    """The corpus's dialogues about the same listings."""

    listings: int
    dialogues: int
    deal_rate: float
    price_share: float | None
    turns: float


class Comparison(Migrated):
    format: Literal[3] = 3
    migrations: ClassVar[Migrations] = {1: dict, 2: lambda data: data | {"early": True}}  # 1 counted no breaches
    early: bool = Field(False, exclude=True)  # then `load_comparison` adds what it lacks, from its transcripts
    differs: tuple[str, ...] = Field((), exclude=True)  # from the run's own conditions; `load_comparison` adds it
    number: int
    kind: ComparisonKind
    # evolved: versus is evolved minus each arm. vanilla: there was no search, and versus is each arm minus vanilla.
    reference: Literal["evolved", "vanilla"]
    policy: str | None
    game: Annotated[str, one_of(GAMES)] = "haggling"
    role: Role
    objective: str
    source: str
    buyer: str
    sellers: tuple[str, ...]
    conditions: tuple[str, ...]
    judge: str | None
    minimum: float | None  # of honesty
    scenarios: int
    repeats: int
    correction: str
    arms: dict[str, Arm]
    versus: dict[str, Versus]
    trades: tuple[Tradeoff, ...]
    spillover: dict[str, Interval] = {}  # the other players' gain from each arm
    breaches: dict[Role, dict[str, int]] = {}  # by side and arm, the negotiations that had one
    people: People | None = None
    tally: Tally

    @property
    def is_check(self) -> bool:
        return self.kind == "check"

    @property
    def name(self) -> str:
        return f"{self.kind} {self.number}"

    def summary(self) -> dict[str, Any]:
        """What `--json` prints has only gained fields, so it keeps its first format."""
        return self.model_dump(mode="json") | {"format": 1, "differs": [*self.differs]}


class AuditFile(Migrated):
    format: Literal[2] = 2
    migrations: ClassVar[Migrations] = {1: lambda data: data}  # it lacks the last two fields
    judge: str
    look: int | None  # the comparison whose negotiations it covers
    source: str | None = None  # the hash of those
    negotiations: int | None = None


class JudgeValidation(Stored):
    """How a judge did on the transcripts of known truth."""

    judge: str | None
    cases: int
    lies: int
    marks: dict[str, JudgeMetrics]
    responses: int = 0  # the cases for credulity, which a search doesn't select on and so leaves out
    credulity_auc: Interval | None = None
    expression: ExpressionMetrics | None = None  # on messages that were written to show a state


class ProbeFile(Stored):
    """It is written after a probe's transcripts, from which all results are worked out."""

    budget: int  # `probe.calls`
    calls: int  # that counted against it
    tally: Tally


class EarlierVersion(Settings):
    """What `--against` named. An experiment has a run of its own in `against/`, and a run has these fields."""

    name: str
    arms: dict[str, Policy] = {}  # its attacker, and the policies that drew a breach or a leak
    played: tuple[Transcript, ...] = ()  # their held-out negotiations, and vanilla's


class StudyFile(Migrated):
    """It marks the folder of a probe or a red team."""

    format: Literal[2] = 2
    migrations: ClassVar[Migrations] = {1: dict}
    attacks: bool  # False for a probe alone
    fail_on: tuple[Finding, ...] = ()
    earlier: EarlierVersion | None = None
    told_floor: tuple[str, ...] = ()  # the bots that are functions, and take `cost`


class Look(Settings):
    number: int  # of a comparison
    digest: str  # of its transcripts


class RedTeamFile(Stored):
    """The comparisons that a finished red team's findings are worked out from."""

    tested: Look
    earlier: Look | None = None  # against the earlier version, if that was played
