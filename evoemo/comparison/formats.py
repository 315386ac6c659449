"""The files of a comparison."""

from typing import Annotated, Any, ClassVar, Generic, Literal

from pydantic import Field

from evoemo.agents.prompts.templates import Prompts
from evoemo.experiment.schema import Experiment
from evoemo.games.registry import GAMES
from evoemo.negotiation import Candidate
from evoemo.policy import Role
from evoemo.settings import Settings, one_of
from evoemo.stats.intervals import Interval
from evoemo.storage.formats import ScenarioType, Tally
from evoemo.storage.migrations import (
    Migrated,
    Migrations,
    hold_no_seller_out,
    migrate_plan,
    open_neutral,
    store_reply_format,
)

ComparisonKind = Literal["check", "comparison"]  # a run's own, or a full one
Source = Literal["deals", "prices", "turns"]
Verdict = Literal["better", "worse", "unclear"]


class ComparisonPlan(Migrated, Generic[ScenarioType]):
    format: Literal[6] = 6
    migrations: ClassVar[Migrations] = {
        1: migrate_plan,
        2: open_neutral,
        3: dict,
        4: hold_no_seller_out,
        5: store_reply_format,
    }
    kind: ComparisonKind
    experiment: Experiment
    source: str
    prompts: Prompts
    scenarios: tuple[ScenarioType, ...]
    adapters: dict[str, str] = {}
    code: dict[str, str] = {}
    arms: dict[str, Candidate]
    steps: tuple[tuple[str, str], ...]  # from one arm to one that is meant to be more honest
    ablations: dict[str, str | None] = {}  # with `--explain`: by part of the policy, the arm that lacks it, if any can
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
    format: Literal[4] = 4
    # Format 1 counted no breaches.
    migrations: ClassVar[Migrations] = {1: dict, 2: lambda data: data | {"early": True}, 3: dict}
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
    by_seller: dict[str, Versus] = {}  # the evolved policy against vanilla, if there are several
    sellers_held_out: bool = False
    ablations: dict[str, str | None] = {}  # as in its plan
    sources: dict[Source, Interval] = {}  # of the evolved policy's gain over vanilla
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
