"""The commands that audit negotiations and validate judges, and what they print."""

import re
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from evoemo.cli.arguments import ComparisonNumber, Json, Out, RunPath, SetOptions, overrides, run_folder
from evoemo.cli.display import show_expression, show_findings
from evoemo.cli.renewal import renewing
from evoemo.cli.terminal import emit_json, exit_if_stopped, heading, say, show_progress, show_table, worded_by
from evoemo.evaluation.judge_validation import validate_judge
from evoemo.evolution.reader import RunReader
from evoemo.experiment.loading import load_settings
from evoemo.reports import audit_words, expression_words, honesty_words
from evoemo.scoring.honesty.scale import NOT_CHECKED
from evoemo.storage.home import HOME
from evoemo.studies.audit import audit_run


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
        reason = audit_words.not_checked(reader.experiment)
        return emit_json({"status": "finished", "reason": reason, "judge": NOT_CHECKED}) if json else say(reason)
    found, shown = (reader.findings[0], reader.expression) if ended.status == "finished" else (None, None)
    if json:
        figures = asdict(found) | {"expression": shown and shown.summary()} if found else {}
        emit_json({"status": ended.status, "reason": ended.reason, **figures})
    elif found:
        with worded_by(reader.experiment.vocabulary()):
            show_findings(found)
            show_expression(shown) if shown else say(expression_words.NOT_RATED, "dim")
        say(f"Every rating, reason and flag is in {folder.audit_path / 'transcripts.jsonl'}.")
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
    if json:
        emit_json(result.model_dump(mode="json"))
        return
    for one in honesty_words.validation_tables(result):
        show_table(one)
    if credulity := honesty_words.credulity_verdict(result):
        heading("Credulity")
        say(credulity)
    if result.expression:
        heading("Which state a message shows")
        say(expression_words.describe_accuracy(result.expression))
    say()
    say(honesty_words.validation_verdict(result), "bold")
