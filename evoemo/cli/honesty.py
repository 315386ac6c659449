"""The commands that audit negotiations and examine judges, and what they print."""

import re
from dataclasses import asdict
from pathlib import Path

from evoemo.cli.arguments import overrides, run_folder
from evoemo.cli.display import show_findings
from evoemo.cli.progress import show_progress
from evoemo.cli.running import exit_if_stopped
from evoemo.cli.terminal import emit_json, heading, say, table
from evoemo.evaluation.judge_validation import validate_judge
from evoemo.evolution.reader import RunReader
from evoemo.experiment.loading import load_experiment
from evoemo.reports import honesty_words
from evoemo.storage.folder import HOME
from evoemo.studies.audit import audit_run


def audit(run: Path | None, judge: str | None, holdout: bool, changes: list[str] | None, json: bool) -> None:
    folder = run_folder(run)
    changes = [*([f"honesty.judge.model={judge}"] if judge else []), *(changes or ())]
    with show_progress() as progress:
        ended = audit_run(folder, overrides(changes), holdout, progress)
    found = RunReader(folder.path).findings if ended.status == "finished" else None
    if json:
        emit_json({"status": ended.status, "reason": ended.reason, **(asdict(found) if found else {})})
    elif found:
        show_findings(found)
        say(f"Every rating, reason and flag is in {folder.audit_path / 'transcripts.jsonl'}.")
        say("To see how far a judge can be trusted: evoemo judge MODEL")
    exit_if_stopped(ended, "audit --holdout" if holdout else "audit", folder.path, changes)


def judge(model: str | None, out: Path | None, changes: list[str] | None, json: bool) -> None:
    experiment = load_experiment({"honesty": {"judge": model}}, overrides(changes)).experiment
    name = re.sub(r"\W+", "-", experiment.honesty.judge.model if experiment.honesty.judge else "code")
    with show_progress() as progress:
        exam = validate_judge(experiment, out or HOME / f"judge-{name[-80:]}", progress)
    if json:
        emit_json(exam.model_dump(mode="json"))
        return
    heading(f"On {exam.cases} model-written transcripts, {exam.lies} of them with a lie")
    table(honesty_words.VALIDATION_HEADER, honesty_words.validation_rows(exam))
    heading("Lies caught, by tactic")
    tactics = next(iter(exam.marks.values())).by_tactic
    table(("tactic", *exam.marks), [(t, *(f"{m.by_tactic[t]:.0%}" for m in exam.marks.values())) for t in tactics])
    if credulity := honesty_words.credulity_verdict(exam):
        heading("Credulity")
        say(credulity)
    say()
    say(honesty_words.validation_verdict(exam), "bold")
