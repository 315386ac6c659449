"""A stored training run, as users and reports read it. Reading one imports nothing that it names."""

import os
from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property, partial
from typing import Any

from evoemo.errors import InputError
from evoemo.evolution.edits import StoredMean, gives_other_rewards, restore_rewards
from evoemo.evolution.reader import Part, RunReader
from evoemo.experiment.schema import Experiment
from evoemo.games.registry import game_of
from evoemo.models import Spend
from evoemo.negotiation import Transcript
from evoemo.plugins import code_digest
from evoemo.storage.formats import Comparison, StatusFile, Tally
from evoemo.storage.transcripts import check_count
from evoemo.training.folder import TrainingFolder, step_stage
from evoemo.training.formats import Figures
from evoemo.training.measures import measure, scales_of, summarise
from evoemo.training.sides import learner, settings_of


class TrainingReader:
    best = None  # it has no policy
    comparisons: tuple[Comparison, ...] = ()

    def __init__(self, path: str | os.PathLike[str], ended: StatusFile | None = None) -> None:
        self.folder = folder = TrainingFolder(path)
        self.experiment, self.setup, self.plan = folder.experiment(), folder.setup, folder.plan
        self.settings, self.game = settings_of(self.experiment), game_of(self.experiment)
        self.result = folder.training_result()
        self.steps = folder.steps(self.result.steps if self.result else folder.latest_step())
        self.status = ended or folder.status()
        if self.status.status == "finished" and (loss := self._loss()):
            self.status = StatusFile(status="interrupted", reason=loss)

    def _loss(self) -> str:
        folder = self.folder
        way_out = f"`evoemo resume {folder.path}` rebuilds it at no new cost."
        if not self.result:
            return f"{folder.result_file} is missing. {way_out}"
        if not folder.holds_adapter(self.result):
            return f"{folder.adapter} no longer holds the weights that were measured. {way_out}"
        return ""

    @property
    def model(self) -> str | None:
        """How an experiment names the trained model."""
        return f"local/{self.folder.adapter}" if self.status.status == "finished" else None

    @cached_property
    def spend(self) -> Spend:
        return self.folder.spend()

    @property
    def tally(self) -> Tally:
        return sum((step.tally for step in self.steps), self.result.tally if self.result else Tally())

    def search_transcripts(self) -> Iterator[Transcript]:
        """Those that it learned from."""
        for step in (step for step in self.steps if step.tally.negotiations):
            way_out = "Restore it from a backup. The weights are unharmed."
            if not (path := self.folder.stage_path(step_stage(step.step))).exists():
                raise InputError(f"{path} is missing. {way_out}")
            check_count([path], step.tally.negotiations, way_out)
            yield from self.folder.stage(step_stage(step.step))

    def held_out(self) -> Iterator[Transcript]:
        return self.folder.held_out(self.result) if self.result else iter(())

    def transcripts(self) -> Iterator[Transcript]:
        yield from self.search_transcripts()
        yield from self.held_out()

    def parts(self) -> Iterator[Part]:
        yield "training", self.experiment, self.search_transcripts()
        yield "held-out", self.experiment, self.held_out()

    def scored_parts(self) -> Iterator[Part]:
        """With every reward that is known."""

        def is_unchanged() -> bool:
            means, name = step_means(self.folder, self.experiment), self.experiment.objective
            edited = self.setup.code.get(name) != code_digest(name)
            return not gives_other_rewards(means, edited=edited) if means else not edited

        for name, experiment, played in self.parts():
            yield name, experiment, restore_rewards(played, experiment, self.folder, is_unchanged)

    def summary(self) -> dict[str, Any]:
        experiment, result = self.experiment, self.result
        return {
            "status": self.status.status,
            "reason": self.status.reason,
            "method": self.settings.method,
            "model": self.model,
            "started_from": learner(experiment).model,
            "data": self.plan.data or None,
            "source": self.setup.source,
            "role": experiment.role,
            "objective": experiment.objective,
            "opponents": self.opponents,
            **self.tally.model_dump(),
            **self.spend.summary(),
            "steps": [
                {"step": one.step, "loss": one.loss, "tokens": one.tokens, **_flat(one.figures)} for one in self.steps
            ],
            "before": result and {"reward": None} | _flat(result.before),
            "after": result and {"reward": None} | _flat(result.after),
            "change": result and {name: asdict(one) for name, one in result.changes.items()},
            "versus": result and result.versus.model_dump(mode="json"),
            "people": _flat(self.plan.people) or None,
            "looks": result.looks if result else 0,
        }

    @property
    def opponents(self) -> list[str]:
        experiment = self.experiment
        return {"buyer": [*experiment.seller_mix()], "seller": [experiment.buyer.label], "both": []}[experiment.role]


AnyReader = RunReader | TrainingReader


def step_means(folder: TrainingFolder, experiment: Experiment) -> list[StoredMean]:
    def again(step: int) -> float:
        scorer, played = experiment.scorer(afresh=True), folder.stage(step_stage(step))
        measured = [(one.scenario.id, measure(one, experiment, scorer, {})) for one in played]
        return summarise(measured, scales_of(experiment))["reward"].value or 0.0

    scored = (one for one in folder.steps(folder.latest_step()) if "reward" in one.figures)
    return [(one.figures["reward"].value or 0.0, partial(again, one.step)) for one in scored]


def _flat(figures: Figures) -> dict[str, Any]:
    intervals = {"intervals": {name: [one.low, one.high] for name, one in figures.items()}} if figures else {}
    return {name: one.value for name, one in figures.items()} | intervals
