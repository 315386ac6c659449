"""A search for a policy, or a comparison of the baselines alone."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from evoemo.documents import store
from evoemo.errors import InputError
from evoemo.evaluation.progress import Progress
from evoemo.experiment.overrides import Overrides
from evoemo.experiment.references import references_in
from evoemo.results.comparisons import ORDER, describe_comparison
from evoemo.results.document import Document, Section, Table
from evoemo.results.exports.paper import difference_table, paper_tables
from evoemo.results.runs import command, next_command
from evoemo.storage.formats import StatusFile
from evoemo.text import capital, some_names
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.evolve.lead import run_lead
from evoemo.workflows.evolve.reader import RunReader
from evoemo.workflows.evolve.sections.explanation import ablation_rows
from evoemo.workflows.evolve.start import SearchJob
from evoemo.workflows.lifecycle import resume
from evoemo.workflows.workflow import Named, Workflow


class Evolution(Workflow):
    marker = "experiment.json"

    def __init__(self, path: Path, ended: StatusFile | None = None, chosen: int | None = None) -> None:
        """`chosen` is the comparison to lead with."""
        super().__init__(path, ended)
        self._chosen = chosen

    @cached_property
    def run(self) -> RunReader:
        return RunReader(self.path, self.ended, chosen=self._chosen)

    def resume(self, overrides: Overrides, progress: Progress) -> StatusFile:
        return resume(SearchJob, SearchFolder(self.path), overrides, progress)

    def summary(self) -> dict[str, Any]:
        chosen = self._chosen is not None and self.run.main_comparison
        return chosen.summary() if chosen else self.run.summary()

    def document(self) -> Document:
        run, steps = self.run, {}
        if run.best:
            steps["Policy"] = str(run.folder.best)
        if run.result and run.result.rival:
            steps[capital(run.terms.seller)] = str(run.folder.best_seller)
        steps["Next"] = next_command(run.status, self.path, "resume" if run.setup.searches else "compare")
        if run.main_comparison and run.main_comparison.is_check:
            steps["Or"] = command("compare", self.path)
        return Document(run.setup.name, [*run_lead(run)], self._sections, steps)

    def _sections(self) -> Iterator[Section]:
        from evoemo.workflows.evolve.sections.outline import run_sections

        return run_sections(self.run)

    def paper_tables(self) -> list[Table]:
        run = self.run
        if not (comparison := run.main_comparison):
            raise InputError(f"{self.path} has no held-out result yet. Run `{command('compare', self.path)}`.")
        figures = {name: arm.figures() for name, arm in comparison.arms.items()}
        across = f"with 95% intervals across {run.terms.scenario}s"
        caption = f"Run {run.setup.name}, {across}. {describe_comparison(comparison, run.game)}"
        if comparison.differs:  # first, since a long caption is cut
            caption = f"Comparison {comparison.number}, under other conditions. {caption}"
        pairing, ablations = f"{comparison.buyer} with {some_names(comparison.sellers)}", ablation_rows(run, comparison)
        arms = {name: one for name, one in comparison.versus.items() if name not in comparison.ablations.values()}
        figures = {name: one for name, one in figures.items() if name not in comparison.ablations.values()}
        gaps = {
            "differences": (f"Reward, {ORDER[comparison.reference]}", arms),
            "by-seller": (f"Reward, evolved minus vanilla, against each {run.terms.seller}", comparison.by_seller),
            "ablation": ("Ablation: the evolved policy's reward minus each row's", ablations),
        }
        tables = [*paper_tables({pairing: figures}, caption, run.game)]
        for label, (title, rows) in gaps.items():
            tables += difference_table(title, caption, label, {name: {"difference": one} for name, one in rows.items()})
        return tables

    def write_point(self, name: str, folder: Path) -> Path:
        """One policy of the front, as a file that stands alone."""
        front = {policy.id: policy for policy in self.run.result.front} if self.run.result else {}
        if name not in front:
            way_out = f"Its points are {', '.join(front)}." if front else "Only a finished pareto search has one."
            raise InputError(f"The front of {self.path} has no point {name}. {way_out}")
        store(path := folder / f"{name}.json", front[name])
        return path

    def named(self) -> Named:
        """With the objectives of its comparisons, which the export of an earlier release's run may import."""
        folder = SearchFolder(self.path)
        compared = references_in(*(plan.experiment for plan in folder.comparisons.plans().values()))
        objectives = {one: keys for one, keys in compared.items() if keys == "objective"}
        return {folder.experiment_file: objectives | references_in(folder.experiment())}
