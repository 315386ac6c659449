"""From a file, a name or a mapping, and overrides, to an experiment."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from evoemo.documents import MAX_DEPTH, MB, bundled, parse_yaml, read_text
from evoemo.errors import InputError
from evoemo.experiment.conflicts import first_conflict
from evoemo.experiment.overrides import NAMED_MODELS, Overrides, override
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sections import TRAINING_DATA
from evoemo.market.sources import NAMED
from evoemo.scoring.honesty.scale import DISHONEST_BELOW
from evoemo.settings import validate

Given = str | os.PathLike[str] | Mapping[str, Any]
_STATES = re.compile(r"(sweep\.(grid|variants\.[^.]+)\.)?states\b")
_PATHS: tuple[str, ...] = ("listings", "*.prompt", "search.start_from", "search.prior", "weights")
_PATHS += ("*.http.ca_file",)
_PATHS += ("train.data", "train.ratings")
_PATHS += ("compare.policies", "compare.policies.*")
_PATHS += tuple(f"sweep.*.{key}{tail}" for key in _PATHS for tail in ("", ".*"))


@dataclass(frozen=True)
class NamedExperiment:
    name: str
    experiment: Experiment
    given: frozenset[str] = frozenset()  # the dotted keys that the user set


def load_experiment(given: Given, overrides: Overrides | None = None) -> NamedExperiment:
    if isinstance(given, Mapping):
        name, place, data = "run", "the experiment", _resolve_paths(given, Path.cwd())
    else:
        path = find_experiment(given)
        name, place = path.stem, str(given)
        content = parse_yaml(read_text(path, MB), place) or {}
        if not isinstance(content, dict):
            raise InputError(f"{place} should hold `key: value` pairs, such as `seed: 0`.")
        data = _resolve_paths(content, path.parent)
    experiment = _validate(data, overrides or {}, f"{place} with --set" if overrides else place)
    keys = (key for part in (data, overrides or {}) for key, value in leaves(dict(part)) if value is not None)
    return NamedExperiment(name, experiment, frozenset(keys))


def load_settings(given: Mapping[str, Any], overrides: Overrides) -> Experiment:
    """For a command in which nobody negotiates, so that no side's limits stand in its way."""
    sides = {"buyer": {"model": "simulated"}, "seller": {"model": "simulated", "simulator": {"ignore_emotion": True}}}
    return load_experiment({**sides, **given}, overrides).experiment


def apply_overrides(experiment: Experiment, overrides: Overrides, place: str = "--set") -> Experiment:
    data = as_given(experiment)
    if "limits.dollars" in dict(leaves(dict(overrides))):  # a cap that is asked for covers every model
        del data["limits"]["unpriced"]
    return _validate(data, overrides, place)


def as_given(experiment: Experiment) -> dict[str, Any]:
    """Its keys. Turns that nobody chose are left open, so that they follow a change of protocol."""
    data = experiment.model_dump(mode="json")
    if "max_turns" not in experiment.negotiation.model_fields_set:
        data["negotiation"]["max_turns"] = None
    return data


def differences(old: Experiment, new: Experiment) -> list[str]:
    """The dotted keys whose values differ."""
    before, after = (dict(leaves(experiment.model_dump(mode="json"))) for experiment in (old, new))
    keys = [key for key in {**after, **before} if before.get(key) != after.get(key)]
    return keys + ["states"] * (old.state_names != new.state_names and "states" not in keys)  # their order counts


def find_experiment(given: str | os.PathLike[str]) -> Path:
    path = Path(given)
    if path.is_file() or path.suffix or len(path.parts) > 1:
        return path
    return ready_experiment(path.name, "neither an experiment file nor")


def ready_experiment(name: str, is_not: str = "not") -> Path:
    ready = {file.stem: file for file in bundled("experiments").glob("*.yaml")}
    if name in ready:
        return ready[name]
    nearest = get_close_matches(name, ready, n=1)
    hint = f"Did you mean {nearest[0]}?" if nearest else f"The ready ones are {', '.join(sorted(ready))}."
    raise InputError(f"{name} is {is_not} the name of a ready experiment. {hint}")


def _validate(data: dict[str, Any], overrides: Overrides, place: str) -> Experiment:
    data = override(data, {str(key): _resolve_paths(value, Path.cwd(), str(key)) for key, value in overrides.items()})
    # A section with nothing under it is as good as absent.
    sections = {name for name, field in Experiment.model_fields.items() if not isinstance(field.default, str | int)}
    data = {key: value for key, value in data.items() if value is not None or key not in sections}
    experiment = _honest_by_default(validate(Experiment, data, place))
    if conflict := first_conflict(experiment):
        raise InputError(f"{place}: {conflict}")
    return experiment


def _honest_by_default(experiment: Experiment) -> Experiment:
    """A writer would discover lying. If any cell of a sweep has one, all keep the same minimum."""
    in_sweep = experiment.sweep and re.search(r'[."]writer[."]', experiment.sweep.model_dump_json())
    if "minimum" in experiment.honesty.model_fields_set or not (experiment.evolves_wording or in_sweep):
        return experiment
    return experiment.model_copy(
        update={"honesty": experiment.honesty.model_copy(update={"minimum": float(DISHONEST_BELOW)})}
    )


def _resolve_paths(value: Any, folder: Path, key: str = "") -> Any:
    """`value` with its paths made absolute, taking them as relative to `folder`."""
    if key.count(".") > 2 * MAX_DEPTH:
        raise InputError(f"The experiment is nested deeper than the limit of {MAX_DEPTH} levels. Flatten it.")
    if "http" in key.split(".") or _STATES.match(key):  # a bot's body may have any keys, and a state any name
        return value
    if isinstance(value, Mapping):
        return {name: _resolve_paths(item, folder, f"{key}.{name}".lstrip(".")) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_resolve_paths(item, folder, f"{key}.{index}") for index, item in enumerate(value)]
    if not isinstance(value, str | os.PathLike):
        return value
    text = os.fspath(value)
    if text.casefold() in (NAMED if "listings" in key.split(".") else TRAINING_DATA if key == "train.data" else ()):
        return text.casefold()
    if any(fnmatchcase(key, pattern) for pattern in _PATHS):
        return str((folder / Path(text).expanduser()).resolve())
    is_model = key.rpartition(".")[2] in ("model", *NAMED_MODELS)
    if is_model and text.startswith("local/") and (weights := folder / Path(text[6:]).expanduser()).is_dir():
        return f"local/{weights.resolve()}"
    return text


def leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Each setting, with its dotted key."""
    if key == "sellers" and isinstance(value, list):
        value = dict(enumerate(value))
    if isinstance(value, dict) and key not in ("states", "domain"):
        for name, item in value.items():
            yield from leaves(item, f"{key}.{name}".lstrip("."))
    else:
        yield key, value
