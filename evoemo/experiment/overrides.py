"""Changing the keys of an experiment that is still plain data."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any

from evoemo.documents import MAX_DEPTH
from evoemo.errors import InputError
from evoemo.models.endpoints import left_behind
from evoemo.models.settings import VARIABLE

Overrides = Mapping[str, Any]
Keys = dict[str, Any]
# Each is a name, or a mapping.
NAMED_MODELS = {"mediator": "negotiation", "judge": "honesty", "embedding": "market", "writer": "search"}


def override(data: Mapping[str, Any], overrides: Overrides) -> Keys:
    """A copy with these dotted keys set. What was given for another model or server is left out."""
    data = deepcopy(dict(data))
    changed, incomplete = _with(data, overrides), []
    _refuse_shadowed(data, changed)
    after = {place: keys for place, _, keys in _models(changed)}
    for place, own, before in [*_models(data)]:
        dropped = left_behind(before, after.get(place, before))
        for key in dropped:
            own.pop(key, None)
        if "headers" in dropped and isinstance(http := own.get("http"), dict):
            if isinstance(headers := http.get("headers"), dict):
                http["headers"] = {name: text for name, text in headers.items() if not VARIABLE.search(str(text))}
            incomplete += [place] if VARIABLE.search(str(http.get("body"))) and http.pop("body") else []
    changed = _with(data, overrides)
    for place, own, _ in _models(changed):
        if place in incomplete and isinstance(own.get("http"), dict) and "body" not in own["http"]:
            raise InputError(f"{place}.http.body sends a secret to another server than before. Set it again, too.")
    return changed


def _with(data: Keys, overrides: Overrides) -> Keys:
    data = deepcopy(data)
    for key, value in overrides.items():
        _set(data, key, value)
    return data


def _models(data: Keys) -> Iterator[tuple[str, Keys, Keys]]:
    """Each model's place, its own keys, and those with the ones that it takes from `seller`."""
    found = {role: data.get(role) for role in ("buyer", "seller")}
    for name, section in NAMED_MODELS.items():
        found[f"{section}.{name}"] = data[section].get(name) if isinstance(data.get(section), dict) else None
    for place, own in found.items():
        if isinstance(own := {"model": own} if isinstance(own, str) else own, dict):
            yield place, own, dict(own)
    shared = found["seller"] if isinstance(found["seller"], dict) else {}
    for number, own in enumerate(_sellers(data)):
        yield f"sellers.{number}", own, shared | own


def _sellers(data: Keys) -> list[Keys]:
    sellers = data.get("sellers")
    return [one for one in sellers if isinstance(one, dict)] if isinstance(sellers, list | tuple) else []


def _refuse_shadowed(before: Keys, after: Keys) -> None:
    old, new, sellers = before.get("seller") or {}, after.get("seller"), _sellers(after)
    if not (sellers and sellers == _sellers(before) and isinstance(old, dict) and isinstance(new, dict)):
        return
    for key in (key for key in new if new[key] != old.get(key) and key != "instructions"):
        if key == "name" or all(key in one for one in sellers):
            raise InputError(
                f"Setting seller.{key} would change nothing, since each of `sellers` has its own. "
                f"Set sellers.0.{key}, and likewise for the others."
            )


def _merge(base: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    for key, value in changes.items():
        if isinstance(value, Mapping) and isinstance(base.get(key), dict):
            _merge(base[key], value)
        else:
            base[key] = deepcopy(value)
    return base


def _set(data: dict[str, Any], key: str, value: Any) -> None:
    *sections, last = key.split(".")
    if len(sections) > MAX_DEPTH:
        raise InputError(f"--set: a key is nested deeper than the limit of {MAX_DEPTH} levels.")
    node: Any = data
    for section in sections:
        if isinstance(node, list) and section.isdigit() and int(section) < len(node):
            node = node[int(section)]
        elif isinstance(node, dict):
            if section in NAMED_MODELS and isinstance(node.get(section), str):
                node[section] = {"model": node[section]}
            if section in ("states", "domain") and node is data and not isinstance(node.get(section), dict):
                raise InputError(f"--set {key}: this experiment's {section} is a name. Set it as a whole.")
            if node.get(section) is None:
                node[section] = {}
            node = node[section]
    if not isinstance(node, dict):
        raise InputError(f"--set {key}: {'.'.join(sections)} has no such part. Set it as a whole.")
    if key == "states":  # a new set takes the place of the old
        node.pop(key, None)
    _merge(node, {last: value})
