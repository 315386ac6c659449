"""What a run or a sweep will take, before any call is made."""

from typing import Any

from evoemo.comparison.arms import most_check_arms
from evoemo.evaluation.estimate import DOLLARS
from evoemo.experiment.loading import NamedExperiment
from evoemo.workflows.evolve.start import estimate_run, prepare_setup
from evoemo.workflows.sweep.grid import expand_grid, factors_of, grid_points, varied_keys

_TOTALS = ("negotiations", "calls", *DOLLARS)


def estimate_all(loaded: NamedExperiment, turns: int) -> dict[str, Any]:
    """For one run or, with a sweep, for all of its runs and their comparisons, in all and by cell."""
    if not (sweep := loaded.experiment.sweep):
        setup = prepare_setup(loaded)
        return estimate_run(loaded.experiment, setup.prompts, setup.train, turns, 0)
    points, seeds, cells, assumptions = grid_points(sweep), len(set(sweep.seeds)), list[dict[str, Any]](), []
    keys = varied_keys(points.values())
    for label, experiment in expand_grid(loaded.experiment).items():
        setup = prepare_setup(NamedExperiment(loaded.name, experiment))
        compare, checked = experiment.compare, most_check_arms(experiment)
        arms = checked - 1 + len(experiment.baseline_names) + len(compare.strategies) + len(compare.policies)
        arms += len(points) - 1 if sweep.transfer else 0
        further = (arms * compare.repeats - checked) * len(setup.holdout)
        one = estimate_run(experiment, setup.prompts, setup.train, turns, further)
        named = {"label": label, "settings": factors_of(points[label], keys, experiment), "seeds": seeds}
        cells.append(named | {key: one[key] and seeds * one[key] for key in _TOTALS})
        assumptions += one["assumptions"]
    columns = {key: [cell[key] for cell in cells] for key in _TOTALS}
    totals = {key: None if None in column else sum(column) for key, column in columns.items()}
    return totals | {"assumptions": [*dict.fromkeys(assumptions)], "cells": cells}
