"""The base of every validated model, and validation errors in plain words."""

import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
)
from pydantic_core import ErrorDetails

from evoemo.errors import InvalidData
from evoemo.text import join_names, one_line

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"should be a number, not {str(value).lower()}")
    return value


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value


def one_of(registry: Collection[str]) -> BeforeValidator:
    """For the name of a registry's member."""

    def check(name: Any) -> str:
        if not isinstance(name, str) or name not in registry:
            names = join_names([f"'{one}'" for one in registry], "or")
            raise ValueError(f"should be {names}, not {one_line(repr(name), 40)}.")
        return name

    return BeforeValidator(check)


def name_or(registry: Collection[str], own: Any) -> BeforeValidator:
    """For the name of a registry's member, or a mapping of the type `own`. An error speaks only of what was meant."""
    adapter = TypeAdapter(own)

    def check(given: Any) -> Any:
        if isinstance(given, Mapping | BaseModel):
            return adapter.validate_python(given)
        if isinstance(given, str) and (name := given.strip().casefold()) in registry:
            return name
        raise ValueError(f"should be {', '.join(registry)} or `key: value` pairs, not {one_line(repr(given), 40)}.")

    return BeforeValidator(check)


def _plain_name(name: str) -> str:
    if not re.fullmatch(r"[^\W\d_][\w -]{0,39}", name := " ".join(name.split())):
        raise ValueError("should be a name: a letter, and then up to 39 letters, digits, spaces or hyphens.")
    return name


Name = Annotated[str, AfterValidator(_plain_name)]  # safe in a prompt, a page and a negotiation's id
Several = Annotated[tuple[T, ...], BeforeValidator(as_list)]  # one value stands for a list of it
Whole = Annotated[int, BeforeValidator(_not_a_flag)]
Number = Annotated[float, BeforeValidator(_not_a_flag)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_not_a_flag)]
Positive = Annotated[float, Field(gt=0), BeforeValidator(_not_a_flag)]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_not_a_flag)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True)


class Stored(Settings):
    """The content of a file that outlives this release."""

    format: Literal[1] = 1


def validate(model: type[M], data: Any, place: str, labels: Mapping[str, str] | None = None, context: Any = None) -> M:
    """`labels` are what a form calls its keys. `context` is for its validators."""
    try:
        return model.model_validate(data, context=context)
    except ValidationError as error:
        problem = error.errors()[0]
    advice = _suggest(model, _key_of(problem)) if problem["type"] == "extra_forbidden" else ""
    raise InvalidData(f"{place}: {explain_problem(problem, labels)}", advice)


def _key_of(problem: ErrorDetails) -> str:
    return one_line(".".join(str(part) for part in problem["loc"] if part != "[key]"), 80)


def explain_problem(problem: ErrorDetails, labels: Mapping[str, str] | None = None) -> str:
    if problem["type"] == "extra_forbidden":
        return f"unknown key {_key_of(problem)}."
    key = (labels or {}).get(_key_of(problem), _key_of(problem))
    if problem["type"] == "value_error":
        return f"{key} {problem['ctx']['error']}".strip()
    if problem["type"] == "missing":
        return f"{key} is missing."
    if problem["type"] in ("model_type", "dict_type"):
        return f"{key or 'the file'} should hold `key: value` pairs."
    # A value under one of these keys could be a secret typed in the wrong place.
    found = "" if "key" in key or "headers" in key else f", not {one_line(repr(problem['input']), 40)}"
    return f"{key} {problem['msg'].removeprefix('Input ').removeprefix('String ')}{found}."


def _suggest(model: type[BaseModel], key: str) -> str:
    keys = _keys(model)
    parts = [part for part in key.lower().split(".") if not part.isdigit()]
    section = ".".join(parts[:-1])
    siblings = {known.rpartition(".")[2]: known for known in keys if known.rpartition(".")[0] == section}
    nearest = [siblings[name] for name in get_close_matches(parts[-1] if parts else "", siblings, n=1)]
    nearest += [known for known in keys if known.rpartition(".")[2] in parts[-1:]]
    return f"Did you mean {nearest[0]}?" if nearest else f"The keys here are {', '.join(siblings)}." * bool(siblings)


def _keys(model: type[BaseModel]) -> list[str]:
    keys = []
    for name, field in model.model_fields.items():
        keys.append(name)
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                keys += [f"{name}.{key}" for key in _keys(kind)]
    return keys
