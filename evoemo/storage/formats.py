"""The files that every run has. A workflow keeps the formats of its own beside its code."""

from collections.abc import Sequence
from typing import Any, ClassVar, Generic, Literal

from pydantic import Field
from typing_extensions import TypeVar

from evoemo.agents.prompts.templates import Prompts
from evoemo.experiment.schema import Experiment
from evoemo.market import BaseScenario
from evoemo.negotiation import AnyTranscript
from evoemo.policy import Role
from evoemo.search.breeding.genome import Genome
from evoemo.search.learning.evidence import Evidence
from evoemo.settings import Settings, Stored
from evoemo.storage.migrations import (
    Migrated,
    Migrations,
    drop_prior,
    hold_no_seller_out,
    migrate_setup,
    open_neutral,
    renew_prompts,
    store_reply_format,
)

Status = Literal["running", "finished", "stopped", "interrupted"]


ScenarioType = TypeVar("ScenarioType", bound=BaseScenario, default=Any)  # that of the run's game


class ExperimentFile(Migrated):
    format: Literal[6] = 6
    migrations: ClassVar[Migrations] = {1: open_neutral, 3: dict, 4: dict, 5: hold_no_seller_out}
    experiment: Experiment


class Setup(Migrated, Generic[ScenarioType]):
    """What a run took from outside its folder when it started."""

    format: Literal[7] = 7
    migrations: ClassVar[Migrations] = {
        1: migrate_setup,
        2: dict,
        3: dict,
        4: renew_prompts,
        5: drop_prior,
        6: store_reply_format,
    }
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
