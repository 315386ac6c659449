"""How files of format 1 are read as format 2. They are changed in memory, and never on disk."""

from collections.abc import Callable
from typing import Any, ClassVar, Literal

from pydantic import model_validator

from evoemo.settings import Settings

Document = dict[str, Any]


class Format2(Settings):
    """A stored file that has changed since format 1."""

    format: Literal[2] = 2
    from_format_1: ClassVar[Callable[[Document], Document]]

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, data: Any) -> Any:
        if not isinstance(data, dict) or data.get("format") != 1:
            return data
        try:
            return cls.from_format_1(data) | {"format": 2}
        except (LookupError, TypeError, AttributeError):
            raise ValueError("a part is missing.") from None


def migrate_setup(data: Document) -> Document:
    parts = {part: _scenarios(data[part]) for part in ("train", "holdout")}
    return data | parts | {"prompts": _prompts(data["prompts"])}


def migrate_plan(data: Document) -> Document:
    for arm in data["arms"].values():
        arm["variant"] = arm.pop("table")
    return data | {"scenarios": _scenarios(data["scenarios"]), "prompts": _prompts(data["prompts"])}


def migrate_checkpoint(data: Document) -> Document:
    """All searches had one kind of state, which held the generation's summary."""
    data["summary"] = data["search"]["last"] | {"tally": data.pop("tally"), "measures": data.pop("measures")}
    for state in filter(None, [data["search"], data["rival"]]):
        state |= {"generation": state.pop("last")["generation"] + 1, "best": state.pop("record")}
        if state["honesty"] is None:
            del state["honesty"]
    return data


def migrate_session(data: Document) -> Document:
    return data if data["scenario"]["price"] else data | {"scenario": None}


def _scenarios(scenarios: list[Document]) -> list[Document]:
    """A chip game was stored as a listing with a price of zero."""
    return [one if one["price"] else {key: one[key] for key in ("id", "title", "description")} for one in scenarios]


def _prompts(prompts: Document) -> Document:
    """The menu's templates were named for local models, and the situation's began with a protocol's rules."""
    builtin = {name.replace("local_", "menu_"): text for name, text in prompts["builtin"].items()}
    _, rules, _, situation = builtin["situation"].split("\n", 3)
    return prompts | {"builtin": builtin | {"simultaneous": f"{rules}\n", "situation": situation}}
