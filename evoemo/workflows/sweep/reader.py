"""A stored sweep, as users and reports read it."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import field_serializer

from evoemo.comparison.formats import Comparison, ComparisonPlan, Versus
from evoemo.comparison.results import load_comparison
from evoemo.comparison.verdicts import compare_gaps
from evoemo.documents import load
from evoemo.errors import InputError
from evoemo.experiment.loading import as_given, differences
from evoemo.experiment.schema import Experiment
from evoemo.games.game import Game
from evoemo.games.registry import game_of
from evoemo.models import Spend
from evoemo.storage.folder import SWEEP
from evoemo.storage.formats import ExperimentFile, StatusFile
from evoemo.storage.spend import JOURNAL
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.lifecycle import is_logistics
from evoemo.workflows.sweep.cells import Cell, Factors, summarise_cell
from evoemo.workflows.sweep.grid import factors_of, grid_points, varied_keys


class SweepFile(ExperimentFile):
    name: str

    @field_serializer("experiment")
    def _as_given(self, experiment: Experiment) -> dict[str, Any]:
        return as_given(experiment)


def load_sweep(path: Path) -> SweepFile:
    stored = load(path / SWEEP, SweepFile, way_out := "Restore it from a backup. The sweep's runs are unharmed.")
    if not stored.experiment.sweep:
        raise InputError(f"{path / SWEEP} is damaged (it has no sweep section). {way_out}")
    return stored


def run_folders(path: Path, labels: Iterable[str], seed: int) -> dict[str, SearchFolder]:
    """Of one seed, by cell. `labels` are in the order of the grid."""
    return {label: SearchFolder(path / f"cell-{place:02d}-seed-{seed}") for place, label in enumerate(labels, 1)}


@dataclass(frozen=True)
class SweepRun:
    cell: str
    seed: int
    folder: SearchFolder
    experiment: Experiment
    factors: Factors
    comparison: Comparison | None  # the sweep's own, of the run's current policy

    @property
    def name(self) -> str:
        return self.folder.path.name


class SweepReader:
    def __init__(self, path: str | os.PathLike[str], ended: StatusFile | None = None) -> None:
        """`ended` says how the work that was just done on it ended."""
        self.path, self._ended = Path(path), ended
        stored = load_sweep(self.path)
        assert stored.experiment.sweep
        self.name, self.experiment, self.settings = stored.name, stored.experiment, stored.experiment.sweep
        self.seeds = [*dict.fromkeys(self.settings.seeds)]
        self.points = grid_points(self.settings)
        self._keys = varied_keys(self.points.values())
        self.planned = len(self.points) * len(self.seeds)

    @cached_property
    def runs(self) -> list[SweepRun]:
        """Those that have begun, cell by cell."""
        places = {label: place for place, label in enumerate(self.points)}
        return sorted((run for seed in self.seeds for run in self._runs_of(seed)), key=lambda run: places[run.cell])

    def _runs_of(self, seed: int) -> Iterator[SweepRun]:
        folders = run_folders(self.path, self.points, seed)
        results = {folder.path.name: folder.result() if folder.holds_run else None for folder in folders.values()}
        winners = {name: result.best.id if result else None for name, result in results.items()}
        for label, folder in folders.items():
            if folder.holds_run:
                own, experiment = folder.path.name, folder.experiment()
                visitors = {name: winner for name, winner in winners.items() if self.settings.transfer and name != own}
                arms = visitors | {"evolved": winners[own]}
                factors = factors_of(self.points[label], self._keys, experiment)
                yield SweepRun(label, seed, folder, experiment, factors, _own_comparison(folder, experiment, arms))

    @cached_property
    def compared(self) -> list[tuple[SweepRun, Comparison]]:
        return [(run, run.comparison) for run in self.runs if run.comparison]

    @cached_property
    def cells(self) -> list[Cell]:
        """Those with a result, in the order of the grid."""
        names = {run.name: run.cell for run in self.runs}
        firsts, results = dict[str, SweepRun](), dict[str, dict[str, Comparison]]()
        for run, comparison in self.compared:
            firsts.setdefault(run.cell, run)
            results.setdefault(run.cell, {})[run.name] = comparison
        return [summarise_cell(cell, run.factors, run.experiment, results[cell], names) for cell, run in firsts.items()]

    def differences(self, cell: Cell) -> dict[str, Versus]:
        """The evolved policy against each of the cell's arms, paired by seed or, with one seed, by listing."""
        own = [(run, comparison) for run, comparison in self.compared if run.cell == cell.label]
        (run, first), arms = own[0], [arm for arm in cell.arms if all(arm in one.versus for _, one in own)]
        if len(own) == 1:
            return {arm: first.versus[arm] for arm in arms}
        gaps = {arm: [gap for _, one in own if (gap := one.versus[arm].difference) is not None] for arm in arms}
        return compare_gaps(gaps, run.experiment.compare.correction, run.experiment.scales()["reward"])

    @cached_property
    def game(self) -> Game:
        """That of its runs, if they all call things the same."""
        alike = len({run.experiment.terms for run in self.runs}) == 1
        return game_of(self.runs[0].experiment if alike else self.experiment)

    @property
    def ranked_by(self) -> str:
        """Rewards under different objectives have no common scale."""
        return "gain" if len({cell.objective for cell in self.cells}) < 2 else "savings"

    @cached_property
    def ranked(self) -> list[Cell]:
        values = {cell.label: cell.figure(self.ranked_by).value for cell in self.cells}
        return sorted(self.cells, key=lambda cell: (values[cell.label] is None, -(values[cell.label] or 0)))

    @cached_property
    def spends(self) -> dict[str, Spend]:
        """By run, with those of seeds that the sweep no longer lists."""
        paid = {file.parent for name in (JOURNAL, "experiment.json") for file in self.path.glob(f"*/{name}")}
        return {path.name: SearchFolder(path).spend() for path in sorted(paid)}

    @property
    def dollars(self) -> float | None:
        spends = self.spends.values()
        return None if any(one.dollars is None for one in spends) else sum((one.priced for one in spends), 0.0)

    @property
    def calls(self) -> int:
        return sum(one.calls for one in self.spends.values())

    @property
    def unconfirmed(self) -> float:
        return sum(one.unconfirmed for one in self.spends.values())

    @cached_property
    def status(self) -> StatusFile:
        if self._ended or len(self.compared) == self.planned:
            return self._ended or StatusFile(status="finished")
        status = SearchFolder(self.path).status().status  # the lock alone tells, as a sweep stores no status
        way_on = f" Go on with `evoemo resume {self.path}`." * (status != "running")
        done = f"{len(self.compared)} of its {self.planned} runs have a comparison of their current policy."
        return StatusFile(status=status, reason=done + way_on)

    def summary(self) -> dict[str, Any]:
        ranks = {cell.label: rank for rank, cell in enumerate(self.ranked, 1)}
        return {
            "status": self.status.status,
            "reason": self.status.reason,
            "dollars": self.dollars,
            "calls": self.calls,
            "ranked_by": self.ranked_by,
            "cells": [asdict(cell) | {"rank": ranks[cell.label]} for cell in self.cells],
        }


def _own_comparison(
    folder: SearchFolder, experiment: Experiment, winners: Mapping[str, str | None]
) -> Comparison | None:
    """Not one that a user ran on this run with other settings, or one of policies that have since been replaced."""
    plans = reversed(folder.comparisons.plans().items())
    fitting = (
        load_comparison(folder.comparisons, number, plan) for number, plan in plans if _fits(plan, experiment, winners)
    )
    found = [*filter(None, fitting)]
    return next((one for one in found if not one.differs), next(iter(found), None))


def _fits(plan: ComparisonPlan, experiment: Experiment, winners: Mapping[str, str | None]) -> bool:
    if plan.is_check or any(name not in plan.arms or plan.arms[name].policy.id != id for name, id in winners.items()):
        return False
    changed = (key for key in differences(experiment, plan.experiment) if not key.startswith("search."))
    same = all(
        key in ("compare.policies", "compare.other_domains") if key.startswith("compare.") else is_logistics(key)
        for key in changed
    )
    return same and len(plan.experiment.compare.policies) == len(experiment.compare.policies) + len(winners) - 1
