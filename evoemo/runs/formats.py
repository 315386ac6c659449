"""The files of a run folder. docs/runs.md describes them."""

from typing import Literal

from evoemo.market.scenarios import Scenario
from evoemo.policy.policy import Policy
from evoemo.runs.experiment import Experiment
from evoemo.search.evidence import Evidence
from evoemo.search.genome import Genome
from evoemo.search.search import SearchState
from evoemo.settings import Settings, Stored

Status = Literal["running", "finished", "stopped", "interrupted"]
Verdict = Literal["better", "worse", "unclear"]


class ExperimentFile(Stored):
    experiment: Experiment


class Prompts(Settings):
    buyer: str
    sellers: dict[str, str]  # by label
    mediator: str


class Setup(Stored):
    """What a run took from outside its folder when it started."""

    name: str
    source: str
    train: tuple[Scenario, ...]
    holdout: tuple[Scenario, ...]
    prompts: Prompts
    searches: bool = True  # False for a comparison of the baselines alone
    inherited: tuple[Genome, ...] = ()
    prior: Evidence | None = None
    trained_on: tuple[str, ...] = ()  # by this run, and by those that it started from


class StatusFile(Stored):
    status: Status
    reason: str = ""


class Tally(Settings):
    negotiations: int = 0
    void: int = 0
    held: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(**{name: getattr(self, name) + getattr(other, name) for name in Tally.model_fields})


class Checkpoint(Stored):
    tally: Tally
    search: SearchState


class Finalist(Settings):
    id: str
    reward: float | None
    negotiations: int
    rounds: int  # that it played


class Result(Stored):
    """How a search ended."""

    generations: int
    race_budget: int
    race_stages: tuple[str, ...]
    finalists: tuple[Finalist, ...]  # the winner first
    tally: Tally
    best: Policy


class ComparisonPlan(Stored):
    kind: Literal["check", "comparison"]
    experiment: Experiment
    source: str
    prompts: Prompts
    scenarios: tuple[Scenario, ...]
    arms: dict[str, Policy]


class Arm(Settings):
    reward: float | None
    savings: float | None  # of the deals
    deal_rate: float | None
    turns: float | None
    price_share: float | None  # the median deal, as a share of the listed price
    intervals: dict[str, tuple[float | None, float | None]]
    negotiations: int
    void: int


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


class People(Settings):
    """The corpus's dialogues about the same listings."""

    listings: int
    dialogues: int
    deal_rate: float
    price_share: float | None
    turns: float


class Comparison(Stored):
    number: int
    kind: Literal["check", "comparison"]
    # evolved: versus is evolved minus each arm. vanilla: there was no search, and versus is each arm minus vanilla.
    reference: Literal["evolved", "vanilla"]
    policy: str | None
    source: str
    buyer: str
    sellers: tuple[str, ...]
    scenarios: int
    repeats: int
    correction: str
    arms: dict[str, Arm]
    versus: dict[str, Versus]
    people: People | None = None
    tally: Tally
