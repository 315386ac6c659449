"""A stored training run, as users and reports read it."""

import os
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

from evoemo.errors import InputError
from evoemo.experiment.schema import Experiment
from evoemo.negotiation import AnyTranscript, Transcript
from evoemo.plugins import code_digest
from evoemo.results.runs import Part, StoredRun
from evoemo.storage.formats import StatusFile, Tally
from evoemo.storage.transcripts import check_count
from evoemo.text import capital, counted, join_names
from evoemo.workflows.edits import StoredMean, gives_other_rewards, restore_rewards
from evoemo.workflows.train.folder import Figures, TrainingFolder, step_stage
from evoemo.workflows.train.measures import measure, scales_of, summarise
from evoemo.workflows.train.sides import learner, settings_of

METHODS = {"sft": "fine-tuning", "grpo": "GRPO", "cispo": "CISPO"}


class TrainingReader(StoredRun):
    folder: TrainingFolder

    def __init__(self, path: str | os.PathLike[str], ended: StatusFile | None = None) -> None:
        super().__init__(folder := TrainingFolder(path), ended)
        self.plan, self.settings = folder.plan, settings_of(self.experiment)
        self.result = folder.training_result()
        self.steps = folder.steps(self.result.steps if self.result else folder.latest_step())
        if self.status.status == "finished" and (loss := self._loss()):
            self.status = StatusFile(status="interrupted", reason=loss)

    def _loss(self) -> str:
        folder = self.folder
        if not self.result:
            return folder.how_to_rebuild(f"{folder.result_file} is missing. ")
        if not folder.holds_adapter(self.result):
            return folder.how_to_rebuild(f"{folder.adapter} no longer holds the weights that were measured. ")
        return ""

    @property
    def model(self) -> str | None:
        """How an experiment names the trained model."""
        return f"local/{self.folder.adapter}" if self.status.status == "finished" else None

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

        def is_unchanged() -> bool:
            means, name = step_means(self.folder, self.experiment), self.experiment.objective
            edited = self.setup.code.get(name) != code_digest(name)
            return not gives_other_rewards(means, edited=edited) if means else not edited

        for name, experiment, played in self.parts():
            yield name, experiment, restore_rewards(played, experiment, self.folder, is_unchanged)

    def describe_sides(self) -> str:
        experiment, terms, method = self.experiment, self.terms, METHODS[self.settings.method]
        who = "both sides" if experiment.role == "both" else f"the {terms.side(experiment.role)}"
        data = f" on {self.plan.data}" * bool(self.plan.data)
        against = f"against {join_names(self.opponents)}" if self.opponents else "against itself"
        details = "".join(f", {one}" for one in self.game.conditions())
        minimum = f" Honesty had to be at least {experiment.honesty.minimum:g}." if experiment.honesty.minimum else ""
        return (
            f"{learner(experiment).model} was trained as {who} by {method}{data}, for "
            f"{counted(len(self.steps), 'step')}. It plays {against}. "
            f"{capital(terms.scenario)}s: {self.setup.source}{details}. Objective: {experiment.objective}.{minimum}"
        )

    def seller_in(self, transcript: AnyTranscript) -> str:
        trained = "seller" in self.experiment.roles and transcript.policy != "before"
        return transcript.seller + ", as trained in this run" * trained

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
