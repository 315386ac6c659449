"""A grid of experiments over seeds: each is run and compared, under one dollar cap."""

import json
import logging
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from evoemo.documents import load, store
from evoemo.errors import InputError
from evoemo.market.sources import SAMPLE, load_source
from evoemo.models.hosted import HostedModel
from evoemo.models.journal import spend_in
from evoemo.policy.baselines import BASELINES
from evoemo.runs import comparing, starting
from evoemo.runs.estimate import check_prices, estimate
from evoemo.runs.experiment import Experiment
from evoemo.runs.folder import Folder, sole_writer
from evoemo.runs.formats import Comparison, StatusFile
from evoemo.runs.loading import Loaded, Overrides, changed, differences, load_experiment
from evoemo.runs.meter import Meter
from evoemo.settings import Stored
from evoemo.stats.intervals import Interval, mean_interval
from evoemo.text import spend

MOST_RUNS = 2000
FILE = "sweep.json"
_SIMULATED = {"buyer.model": "simulated", "seller.model": "simulated", "negotiation.mediator": None}
log = logging.getLogger(__name__)


class SweepFile(Stored):
    name: str
    experiment: Experiment


@dataclass(frozen=True)
class Cell:
    """One point of the grid. Each figure is a mean over seeds, with its interval across them."""

    label: str
    sellers: tuple[str, ...]
    runs: list[str]
    figures: dict[str, Interval]  # of the evolved policy on held-out scenarios, and its gain over vanilla
    better: int  # seeds whose verdict against vanilla was "better"


@dataclass(frozen=True)
class Swept:
    path: Path
    name: str
    ended: StatusFile
    dollars: float | None
    cells: list[Cell]

    def summary(self) -> dict[str, Any]:
        ending = {"status": self.ended.status, "reason": self.ended.reason}
        return {**ending, "dollars": self.dollars, "cells": [asdict(cell) for cell in self.cells]}


def cells_of(experiment: Experiment) -> dict[str, Experiment]:
    """Every point of the grid, by label, with its settings checked."""
    sweep = experiment.sweep
    assert sweep
    runs = prod(map(len, sweep.grid.values())) * max(len(sweep.variants), 1) * len(sweep.seeds)
    if runs > MOST_RUNS:
        raise InputError(f"The sweep has {runs:,} runs, past the limit of {MOST_RUNS:,}. Use a smaller grid.")
    cells = {}
    for (name, variant), values in product((sweep.variants or {"": {}}).items(), product(*sweep.grid.values())):
        point = dict(zip(sweep.grid, values, strict=True))
        if fixed := [key for key in (*variant, *point) if key in ("seed", "limits.dollars") or key.startswith("sweep")]:
            raise InputError(f"A sweep can't vary {fixed[0]}. Seeds go in sweep.seeds, and one cap covers all runs.")
        parts = [f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in point.items()]
        label = ", ".join(filter(None, [name, *parts])) or "as given"
        cells[label] = changed(experiment, {**variant, **point, "sweep": None}, "sweep")
    return cells


def estimate_all(loaded: Loaded, turns: int) -> dict[str, Any]:
    """For one run or, with a sweep, for all of its runs and their comparisons."""
    sweep = loaded.experiment.sweep
    parts = []
    for experiment in cells_of(loaded.experiment).values() if sweep else [loaded.experiment]:
        setup = starting.gather(Loaded(loaded.name, experiment))
        arms = 1 + len(BASELINES) + len(experiment.compare.policies)
        further = (arms * experiment.compare.repeats - 2) * len(setup.holdout) if sweep else 0
        parts.append(estimate(experiment, setup.prompts, setup.train, turns, further))
    seeds = len(set(sweep.seeds)) if sweep else 1
    totals = {
        key: None if any(part[key] is None for part in parts) else seeds * sum(part[key] for part in parts)
        for key in ("negotiations", "calls", "dollars")
    }
    return {**totals, "assumptions": list(dict.fromkeys(line for part in parts for line in part["assumptions"]))}


def run_sweep(given: str, out: Path | None, overrides: Overrides, simulated: bool, meter: Meter) -> Swept:
    """Start a sweep, or go on with the one in the folder `given`."""
    with ExitStack() as resources:
        if (Path(given) / FILE).is_file():
            if out or simulated:
                raise InputError(f"{given} is a sweep under way, so --out and --simulated don't apply. Leave them out.")
            path = Path(given)
            resources.enter_context(sole_writer(path))
            stored = load(path / FILE, SweepFile, "Restore it from a backup. The sweep's runs are unharmed.")
            name, experiment = stored.name, changed(stored.experiment, overrides)
            keys = differences(stored.experiment, experiment)
            starting.refuse_changes(path, [key for key in keys if key != "sweep.seeds"])
            cells = _checked(experiment)
        else:
            loaded = load_experiment(given, overrides)
            name, experiment = loaded.name, loaded.experiment
            if experiment.sweep is None:
                raise InputError(f"{given} has no sweep section. Add one, or try --set sweep.seeds=[0,1,2].")
            if simulated:
                experiment = _simulated(experiment)
            if experiment.listings == "craigslist" and load_source("craigslist").name == SAMPLE:
                experiment = changed(experiment, {"listings": "sample"})  # or its runs could differ in their source
            cells = _checked(experiment)
            for cell in cells.values():
                starting.gather(Loaded(name, cell))
            if out and (out / FILE).exists():
                raise InputError(
                    f"{out} already holds a sweep. Go on with `evoemo sweep {out}`, or choose another --out."
                )
            path = starting.new_folder(name, out).path
            path.mkdir(parents=True, exist_ok=True)
            resources.enter_context(sole_writer(path))
        store(path / FILE, SweepFile(name=name, experiment=experiment))
        log.info("The sweep is kept in %s.", path)
        return _Sweeper(path, experiment, meter).run(name, cells)


def _simulated(experiment: Experiment) -> Experiment:
    if len({tuple(model.model for model in cell.models().values()) for cell in cells_of(experiment).values()}) > 1:
        raise InputError("This sweep compares models, which means nothing on the simulator. Leave out --simulated.")
    return changed(experiment, _SIMULATED)


def _checked(experiment: Experiment) -> dict[str, Experiment]:
    """So that a mistake in the last cell shows before the first one is paid for."""
    cells = cells_of(experiment)
    for cell in cells.values():
        if not cell.scenarios.holdout:
            raise InputError("A sweep compares its runs, so scenarios.holdout can't be 0. Raise it.")
        check_prices(cell)
        for place, model in cell.models().items():
            if model.kind == "hosted" and not cell.limits.scheduler:
                HostedModel(model, place, cell.limits.timeout)
    return cells


class _Sweeper:
    def __init__(self, path: Path, experiment: Experiment, meter: Meter) -> None:
        assert experiment.sweep
        self._path = path
        self._seeds = list(dict.fromkeys(experiment.sweep.seeds))
        self._cap = experiment.limits.dollars
        self._meter = meter
        self._spent = {file.parent: spend_in(file) for file in path.glob("*/journal.jsonl")}

    def run(self, name: str, cells: dict[str, Experiment]) -> Swept:
        results: dict[str, dict[str, Comparison]] = {label: {} for label in cells}
        ended = StatusFile(status="finished")
        for number, (label, folder, experiment) in enumerate(self._runs(cells), 1):
            log.info("Run %d of %d: %s, seed %d.", number, len(cells) * len(self._seeds), label, experiment.seed)
            ended, comparison = self._one(name, folder, experiment)
            if comparison is None:
                break
            results[label][folder.path.name] = comparison
        spent = self._spent.values()
        dollars = None if any(one.dollars is None for one in spent) else sum(one.priced for one in spent)
        if self._cap and ended.reason.startswith("The cap"):
            way_out = f"Raise it with --set limits.dollars={2 * self._cap:g}."
            reason = f"The sweep's cap of {spend(self._cap)} is reached. {way_out}"
            ended = StatusFile(status="stopped", reason=reason)
        return Swept(self._path, name, ended, dollars, [_cell(label, runs) for label, runs in results.items() if runs])

    def _runs(self, cells: dict[str, Experiment]) -> Iterator[tuple[str, Folder, Experiment]]:
        """Seed by seed, so that a sweep cut short still covers its grid evenly."""
        for seed, (index, (label, cell)) in product(self._seeds, enumerate(cells.items(), 1)):
            yield label, Folder(self._path / f"cell-{index:02d}-seed-{seed}"), changed(cell, {"seed": seed})

    def _one(self, name: str, folder: Folder, experiment: Experiment) -> tuple[StatusFile, Comparison | None]:
        if self._cap:
            others = sum(one.priced + one.unconfirmed for path, one in self._spent.items() if path != folder.path)
            experiment = changed(experiment, {"limits.dollars": max(self._cap - others, 1e-12)})
        if (folder.path / "experiment.json").exists():
            ended = starting.resume(folder, experiment.model_dump(mode="json"), self._meter)
        else:
            ended = starting.start(Loaded(name, experiment), folder, self._meter)
        comparison = None
        if ended.status == "finished":
            compared = comparing.compare_run(folder, {}, self._meter)
            ended, comparison = compared.ended, compared.comparison
        self._spent[folder.path] = spend_in(folder.journal)
        return ended, comparison


def _cell(label: str, runs: dict[str, Comparison]) -> Cell:
    comparisons = list(runs.values())
    values = {
        metric: [getattr(one.arms["evolved"], metric) for one in comparisons]
        for metric in ("reward", "savings", "deal_rate", "turns")
    } | {"gain": [one.versus["vanilla"].difference for one in comparisons]}
    figures = {name: mean_interval([x] for x in across if x is not None) for name, across in values.items()}
    better = sum(one.versus["vanilla"].verdict == "better" for one in comparisons)
    return Cell(label, comparisons[0].sellers, list(runs), figures, better)
