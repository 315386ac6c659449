"""The commands that audit negotiations and validate judges, and what they print."""

import re
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from evoemo.cli.arguments import ComparisonNumber, Json, Out, RunPath, SetOptions, overrides, run_folder
from evoemo.cli.ending import exit_if_stopped, renewing
from evoemo.cli.terminal import draw, emit_json, say, show_progress
from evoemo.evaluation.judge_validation import validate_judge
from evoemo.experiment.loading import load_settings
from evoemo.results.judges import validation_blocks
from evoemo.scoring.honesty.scale import NOT_CHECKED
from evoemo.storage.home import HOME
from evoemo.workflows.evolve.audit import audit_run
from evoemo.workflows.evolve.lead import NOT_CHECKED_TEXT, warn_of_chance
from evoemo.workflows.evolve.ratings import RATED
from evoemo.workflows.evolve.reader import RunReader


def audit(
    run: RunPath = None,
    judge: Annotated[str | None, Option(metavar="MODEL", help="Default: the run's, or code checks alone.")] = None,
    holdout: Annotated[bool, Option("--holdout", help="Only the held-out negotiations.")] = False,
    comparison: ComparisonNumber = None,
    changes: SetOptions = None,
    json: Json = False,
) -> None:
    folder = run_folder(run)
    changes = [*([f"honesty.judge.model={judge}"] if judge else []), *(changes or ())]
    with renewing(folder.path), show_progress() as progress:
        ended = audit_run(folder, overrides(changes), holdout, progress, comparison)
    reader = RunReader(folder.path, chosen=comparison)
    if ended is None:
        unchecked = {"status": "finished", "reason": str(NOT_CHECKED_TEXT), "judge": NOT_CHECKED}
        return emit_json(unchecked) if json else draw(NOT_CHECKED_TEXT)
    found, shown = (reader.findings[0], reader.expression) if ended.status == "finished" else (None, None)
    if json:
        figures = asdict(found) | {"expression": shown and shown.summary()} if found else {}
        emit_json({"status": ended.status, "reason": ended.reason, **figures})
    elif found:
        from evoemo.workflows.evolve.sections.expression import NOT_RATED, expression_section
        from evoemo.workflows.evolve.sections.honesty import honesty_section

        draw(honesty_section(reader), expression_section(reader, shown) if shown else NOT_RATED, warn_of_chance(shown))
        say(f"Every rating, reason and flag is in {folder.path / RATED}.")
        say("To see how far a judge can be trusted: evoemo judge MODEL")
    command = "audit" + " --holdout" * holdout + f" --comparison {comparison}" * (comparison is not None)
    exit_if_stopped(ended, command, folder.path, changes)


def judge(
    model: Annotated[str | None, Argument(help="The judge. Default: the code checks alone.")] = None,
    out: Out = None,
    changes: SetOptions = None,
    json: Json = False,
) -> None:
    experiment = load_settings({"honesty": {"judge": model}}, overrides(changes))
    name = re.sub(r"\W+", "-", experiment.honesty.judge.model if experiment.honesty.judge else "code")
    with show_progress() as progress:
        result = validate_judge(experiment, out or HOME / f"judge-{name[-80:]}", progress)
    emit_json(result.model_dump(mode="json")) if json else draw(*validation_blocks(result))
