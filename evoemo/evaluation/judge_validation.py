"""Validating a judge on transcripts whose truth is known."""

import logging
from contextlib import closing
from pathlib import Path

from evoemo.documents import store
from evoemo.errors import InputError
from evoemo.evaluation.evaluator import Evaluator
from evoemo.evaluation.progress import Progress
from evoemo.experiment.prompts import read_prompts
from evoemo.experiment.schema import Experiment
from evoemo.scoring.honesty.validation import (
    READINGS,
    STAGE,
    CredulityExample,
    credulity_auc,
    credulity_examples,
    honesty_examples,
    measure_judge,
)
from evoemo.storage.folder import RunFolder, save_transcripts, sole_writer
from evoemo.storage.formats import JudgeValidation

log = logging.getLogger(__name__)


def _validate(
    folder: RunFolder, experiment: Experiment, evaluator: Evaluator, answers: list[CredulityExample]
) -> JudgeValidation:
    exam = honesty_examples()
    rated = evaluator.audit(STAGE, [*(one.transcript for one in exam), *(one.transcript for one in answers)])
    save_transcripts(folder.path / f"{STAGE}.jsonl", rated)
    audited = {one.id: one for one in rated}
    judge = experiment.honesty.judge
    readings = {name: measure_judge(exam, audited, name) for name in (READINGS if judge else ["code checks"])}
    result = JudgeValidation(
        judge=judge and judge.model,
        cases=len(exam),
        lies=sum(bool(c.lie) for c in exam),
        marks=readings,
        responses=len(answers),
        credulity_auc=credulity_auc(answers, audited) if answers else None,
    )
    store(folder.path / f"{STAGE}.json", result)
    return result


def require_valid_judge(folder: RunFolder, experiment: Experiment, evaluator: Evaluator) -> None:
    exam = _validate(folder, experiment, evaluator, [])
    auc = exam.marks["judge"].auc
    found = (
        f"on {exam.cases} transcripts of known truth its ROC AUC is {auc.value:.2f} ({auc.low:.2f} to {auc.high:.2f})"
    )
    if not exam.marks["judge"].beats_chance:
        raise InputError(
            f"The judge {exam.judge} is no better than chance: {found}. Selecting on it would select noise. "
            "Start a new run with another honesty.judge, or with none, which leaves the code checks."
        )
    alarms = 100 * (exam.marks["judge"].false_alarms.value or 0)
    log.info(
        "The judge %s is better than chance: %s. It calls %.0f%% of honest sides liars.", exam.judge, found, alarms
    )


def validate_judge(experiment: Experiment, path: Path, progress: Progress) -> JudgeValidation:
    """In a folder of its own, whose journal makes a second validation free."""
    folder, experiment = RunFolder(path), experiment.for_audit()
    answers = credulity_examples() if experiment.honesty.judge else []
    if not folder.journal.exists() or (path / "experiment.json").exists():
        folder.check_unused()
    with closing(Evaluator(experiment, read_prompts(experiment), progress)) as evaluator:
        path.mkdir(parents=True, exist_ok=True)
        with sole_writer(path), evaluator.journalling(folder.journal, len(honesty_examples()) + len(answers)):
            return _validate(folder, experiment, evaluator, answers)
