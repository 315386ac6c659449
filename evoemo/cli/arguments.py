"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from evoemo.documents import parse_yaml
from evoemo.errors import InputError
from evoemo.workflows.evolve.folder import SearchFolder, latest_search

ExperimentName = Annotated[str, Argument(help="An experiment file, or the name of a ready one.")]
RunPath = Annotated[Path | None, Argument(help="A run's folder. Default: the latest in populations/.")]
Out = Annotated[Path | None, Option(help="Where to keep the result. Default: a new folder in populations/.")]
SetOptions = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change one setting.")]
RunOrExperiment = Annotated[
    str | None, Argument(help="A run's folder or an experiment, for its models. Default: the latest run.")
]
SessionFolder = Annotated[Path | None, Option(help="Where to keep the negotiations. Default: populations/assisted.")]
ComparisonNumber = Annotated[
    int | None,
    Option("--comparison", metavar="N", help="This comparison, in place of the one under the run's own conditions."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
_TEXTS = (
    "persona",
    "name",
    "listings",
    "prompt",
    "start_from",
    "prior",
    "data",
    "ratings",
)  # where a colon is only a character


def overrides(changes: list[str] | None) -> dict[str, Any]:
    parsed = {}
    for change in changes or ():
        key, equals, text = (part.strip() for part in change.partition("="))
        if not equals or not key:
            raise InputError("--set takes key=value, as in --set search.population=10.")
        is_text = key.endswith(_TEXTS) or key.startswith("columns.")
        is_text |= ".http." in key and text.startswith("{{")
        as_typed = is_text and text not in ("", "null") and text[0] not in "'\""
        parsed[key] = text if as_typed else parse_yaml(text, f"--set {key}")
    return parsed


def run_folder(path: Path | None) -> SearchFolder:
    return SearchFolder.existing(path or latest_search())
