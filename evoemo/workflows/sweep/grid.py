"""The experiments that a sweep stands for."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

from pydantic import JsonValue

from evoemo.errors import InputError
from evoemo.experiment.loading import apply_overrides, as_given, leaves
from evoemo.experiment.references import References, references_in
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sections import SweepSettings

MOST_RUNS = 2000
VARIANT = "variant"  # the factor that has a variant's name
_SIDES = ("buyer", "seller", "sellers")


class GridPoint(NamedTuple):
    variant: str
    changes: dict[str, JsonValue]


def grid_points(sweep: SweepSettings) -> dict[str, GridPoint]:
    """By label."""
    runs = prod(map(len, sweep.grid.values())) * max(len(sweep.variants), 1) * len(sweep.seeds)
    if runs > MOST_RUNS:
        raise InputError(f"The sweep has {runs:,} runs, past the limit of {MOST_RUNS:,}. Use a smaller grid.")
    points = {}
    for (name, variant), values in product((sweep.variants or {"": {}}).items(), product(*sweep.grid.values())):
        point = dict(zip(sweep.grid, values, strict=True))
        if fixed := [key for key in (*variant, *point) if key in ("seed", "limits.dollars") or key.startswith("sweep")]:
            raise InputError(f"A sweep can't vary {fixed[0]}. Seeds go in sweep.seeds, and one cap covers all runs.")
        label = ", ".join(filter(None, [name, describe_settings(point)])) or "as given"
        points[label] = GridPoint(name, {**variant, **point})
    return points


def describe_settings(settings: Mapping[str, JsonValue]) -> str:
    return ", ".join(f"{key}={one if isinstance(one, str) else json.dumps(one)}" for key, one in settings.items())


def expand_grid(experiment: Experiment) -> dict[str, Experiment]:
    """Every point of the grid, by label, with its settings checked."""
    assert experiment.sweep
    points = grid_points(experiment.sweep).items()
    return {label: apply_overrides(experiment, {**one.changes, "sweep": None}, "sweep") for label, one in points}


def sweep_references(experiment: Experiment) -> References:
    return references_in(experiment, *expand_grid(experiment).values())


def varied_keys(points: Iterable[GridPoint]) -> list[str]:
    return [*dict.fromkeys(key for point in points for key, _ in leaves(point.changes))]


def factors_of(point: GridPoint, keys: Sequence[str], experiment: Experiment) -> dict[str, JsonValue]:
    """A cell's value of each key that any cell sets. `experiment` is its own, and has those that it leaves alone."""
    values = dict(leaves(experiment.model_dump(mode="json"))) | dict(leaves(point.changes))
    factors = {VARIANT: point.variant} if point.variant else {}
    found = {key: values.get(key, values.get(f"{key}.model")) for key in keys}  # a judge is a name, or a mapping
    return factors | {key: one[0] if isinstance(one, list) and len(one) == 1 else one for key, one in found.items()}


def use_simulator(experiment: Experiment) -> Experiment:
    """The sweep with no model left in it, wherever one is named."""
    assert experiment.sweep
    cells = expand_grid(experiment).values()
    if len({frozenset((place.split(".")[0], one.model) for place, one in cell.models().items()) for cell in cells}) > 1:
        raise InputError("This sweep compares models, which means nothing on the simulator. Leave out --simulated.")
    sweep = experiment.sweep.model_dump(mode="json")
    sweep["grid"] = {key: [_simulated(key, value) for value in values] for key, values in sweep["grid"].items()}
    sweep["variants"] = {name: _simulated("", changes) for name, changes in sweep["variants"].items()}
    changes = _simulated("", as_given(experiment) | {"sweep": None})
    return apply_overrides(experiment, changes | {"sweep": sweep, "honesty.audit": any(cell.audits for cell in cells)})


def _simulated(key: str, value: Any) -> Any:
    """The value of a dotted key, with the simulator for a side's model and for embeddings, and no other model."""
    parts = key.split(".")
    if parts[:2] in (["negotiation", "mediator"], ["honesty", "judge"], ["search", "writer"]):
        if len(parts) > 2:
            raise InputError(f"The sweep sets {key}, and the simulator has no {parts[1]}. Leave out --simulated.")
        return None
    if parts[0] in _SIDES and parts[-1] in ("bot", "http"):
        return None
    if key in ("market.embedding", "market.embedding.model") or (parts[0] in _SIDES and parts[-1] == "model"):
        return "simulated"
    if isinstance(value, dict):
        return {name: _simulated(f"{key}.{name}".lstrip("."), item) for name, item in value.items()}
    return [_simulated(f"{key}.{n}", item) for n, item in enumerate(value)] if isinstance(value, list) else value
