"""Writes commands.md and keys.md from the code: `make reference`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

import typer
import yaml
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from evoemo.agents.settings import BuyerSettings, BuyerSimulator, SellerSettings, SellerSimulator, SideSettings
from evoemo.cli.main import COMMANDS, build_app
from evoemo.experiment.schema import Experiment
from evoemo.models.bots.settings import HttpSettings
from evoemo.models.settings import ModelSettings, Price
from evoemo.policy.states import StateSettings

HERE = Path(__file__).parent
NOTE = "<!-- Written by generate.py. Run `make reference` after a change to the code or to meanings.yaml. -->"
# Any other section is named after its key in the experiment.
TITLES = {
    Experiment: "The experiment",
    ModelSettings: "A model",
    Price: "A model's price",
    SideSettings: "A side",
    HttpSettings: "A bot's endpoint",
    StateSettings: "A state",
    SellerSimulator: "The simulated seller",
    BuyerSimulator: "The simulated buyer",
}
BASES = {BuyerSettings: SideSettings, SellerSettings: SideSettings, SideSettings: ModelSettings}


def commands_page() -> Iterator[str]:
    yield f"{NOTE}\n# Commands\n\n`evoemo --version` prints the version. See also [exit statuses](limits.md)."
    group = typer.main.get_command(build_app([name for task in COMMANDS.values() for name in task]))
    for task, names in COMMANDS.items():
        yield f"## {task}"
        for name in names:
            command = group.commands[name]
            context = command.context_class(command, info_name=f"evoemo {name}", terminal_width=110)
            yield f"### {name}\n\n```text\n{command.get_help(context)}\n```"


def keys_page() -> Iterator[str]:
    yield f"{NOTE}\n# The keys of an experiment"
    meanings, models = yaml.safe_load((HERE / "meanings.yaml").read_text("utf-8")), _sections()
    assert meanings.keys() == models.keys(), f"meanings.yaml differs in {meanings.keys() ^ models.keys()}"
    titles = {model: title for title, model in models.items()}
    for title, said in meanings.items():
        model, rows = models[title], []
        base = BASES.get(model)
        own = {name: field for name, field in model.model_fields.items() if not base or name not in base.model_fields}
        assert said.keys() <= own.keys(), f"{title} has no {said.keys() - own.keys()}"
        for name, field in own.items():
            inner = [_link(titles[one]) for one in _within(field.annotation) if one in titles]
            assert name in said or inner, f"meanings.yaml lacks {title}: {name}"
            meaning = said.get(name) or f"See {inner[0]}."
            meaning, default = meaning if isinstance(meaning, list) else (meaning, _default(model, name))
            choices = (
                one for kind in _within(field.annotation) if get_origin(kind) is Literal for one in get_args(kind)
            )
            values = ", ".join(map(_as_yaml, dict.fromkeys(choices)))
            rows.append(f"| `{name}` | {default} | {meaning}{f'<br>Values: {values}' * bool(values)} |")
        yield f"## {title}" + (f"\n\nIt also has the keys of {_link(titles[base])}." if base else "")
        yield "\n".join(["| Key | Default | Meaning |", "|---|---|---|", *rows])


def _within(annotation) -> Iterator:
    yield annotation
    for inner in () if get_origin(annotation) is Literal else get_args(annotation):
        if isinstance(inner, type) or get_origin(inner):
            yield from _within(inner)


def _sections() -> dict[str, type[BaseModel]]:
    sections = {title: model for model, title in TITLES.items()}
    for name, field in Experiment.model_fields.items():
        for kind in _within(field.annotation):
            if isinstance(kind, type) and issubclass(kind, BaseModel) and kind not in sections.values():
                sections[name] = kind
    return sections


def _default(model: type[BaseModel], name: str) -> str:
    """The search's are those that its method gives it."""
    field, search = model.model_fields[name], Experiment().search
    if field.is_required():
        return "required"
    value = getattr(search, name) if isinstance(search, model) else field.get_default(call_default_factory=True)
    if isinstance(value, ModelSettings):
        return _as_yaml(value.model)
    return "" if isinstance(value, BaseModel) else "none" if value in (None, "", (), {}) else _as_yaml(value)


def _as_yaml(value: object) -> str:
    return f"`{yaml.safe_dump([to_jsonable_python(value)], default_flow_style=True, width=999, sort_keys=False)[1:-2]}`"


def _link(title: str) -> str:
    return f"[{title[0].lower()}{title[1:]}](#{title.lower().replace(' ', '-').replace(chr(39), '')})"


def pages() -> dict[Path, str]:
    parts = {"commands.md": commands_page(), "keys.md": keys_page()}
    return {HERE / name: "\n\n".join(page) + "\n" for name, page in parts.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
