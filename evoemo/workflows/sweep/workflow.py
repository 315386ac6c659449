"""A grid of experiments over seeds."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from evoemo.errors import InputError, log
from evoemo.evaluation.progress import Progress
from evoemo.experiment.overrides import Overrides
from evoemo.results.document import Document, Table, Text
from evoemo.results.exports.datasets import DATASETS
from evoemo.results.exports.paper import difference_table, paper_tables, transfer_table
from evoemo.results.renderers.renderer import FileRenderer
from evoemo.results.runs import StoredRun
from evoemo.storage.folder import SWEEP, no_run_in
from evoemo.storage.formats import StatusFile
from evoemo.workflows.evolve.reader import RunReader
from evoemo.workflows.evolve.workflow import Evolution
from evoemo.workflows.sweep.document import describe_intervals, sweep_document
from evoemo.workflows.sweep.export import write_means, write_sweep_exports
from evoemo.workflows.sweep.grid import sweep_references
from evoemo.workflows.sweep.reader import SweepReader, load_sweep, run_folders
from evoemo.workflows.sweep.start import resume_sweep
from evoemo.workflows.workflow import Named, Workflow

FEWEST_IN_PARALLEL = 5  # runs; a process takes as long to start as a report to write
MOST_PROCESSES = 8


class Sweep(Workflow):
    marker = SWEEP

    @cached_property
    def _sweep(self) -> SweepReader:
        return SweepReader(self.path, self.ended)

    def _with_results(self) -> SweepReader:
        if not self._sweep.cells:
            raise InputError(f"{self.path} has no result yet. {self._sweep.status.reason}")
        return self._sweep

    @property
    def run(self) -> StoredRun:
        raise no_run_in(self.path)

    def resume(self, overrides: Overrides, progress: Progress) -> StatusFile:
        return resume_sweep(self.path, overrides, progress)

    def summary(self) -> dict[str, Any]:
        return self._sweep.summary()

    def document(self) -> Document:
        return sweep_document(self._sweep)

    def write_ending(self) -> None:
        if self._sweep.cells:
            write_means(self._sweep, self.path)
            super().write_ending()

    def write_plots(self, kind: str) -> list[Path]:
        self._with_results()
        return super().write_plots(kind)

    def write_report(self, renderer: type[FileRenderer]) -> Path:
        """With those of its runs, to which it links."""
        from joblib import Parallel, cpu_count, delayed

        runs = self._with_results().runs
        log.info("Writing the reports of %d runs, which take a few seconds each.", len(runs))
        processes = 1 if len(runs) < FEWEST_IN_PARALLEL else min(cpu_count(), MOST_PROCESSES)
        Parallel(processes)(delayed(CellRun(run.folder.path.resolve()).write_report)(renderer) for run in runs)
        return super().write_report(renderer)

    def export(self, layout: str, folder: Path) -> list[Path]:
        if layout in DATASETS:
            return DATASETS[layout](((f"{run.name}/", RunReader(run.folder.path)) for run in self._sweep.runs), folder)
        return write_sweep_exports(self._with_results(), folder) if layout == "csv" else super().export(layout, folder)

    def paper_tables(self) -> list[Table]:
        sweep = self._with_results()
        counts = " or ".join(map(str, sorted({len(cell.runs) for cell in sweep.cells})))
        caption = f"Sweep {sweep.name}. Seeds in each cell: {counts}. {describe_intervals(sweep)}"
        gaps = {cell.label: sweep.differences(cell) for cell in sweep.cells}
        return [
            *paper_tables({cell.label: cell.arms for cell in sweep.cells}, caption, sweep.game),
            *difference_table("Reward, evolved minus each arm", caption, "differences", gaps),
            *transfer_table({cell.label: cell.transfer for cell in sweep.cells}, caption),
        ]

    def named(self) -> Named:
        named = {self.path / SWEEP: sweep_references(load_sweep(self.path).experiment)}
        for file in sorted(self.path.glob(f"*/{Evolution.marker}")):
            named |= Evolution(file.parent).named()
        return named


class CellRun(Evolution):
    """One of a sweep's runs, which names its cell."""

    @classmethod
    def holds(cls, path: Path) -> bool:
        return super().holds(path) and Sweep.holds(path.resolve().parent)

    def document(self) -> Document:
        document, own = super().document(), self.path.resolve()
        with suppress(InputError):  # a run opens though its sweep's file is damaged
            sweep, seed = SweepReader(own.parent), self.run.experiment.seed
            for cell, folder in run_folders(own.parent, sweep.points, seed).items():
                if folder.path == own:
                    named = Text(f"This run is seed {seed} of the cell “{cell}”, in the sweep {sweep.name}.")
                    return replace(document, name=f"{cell}, seed {seed}", lead=[*document.lead, named])
        return document
