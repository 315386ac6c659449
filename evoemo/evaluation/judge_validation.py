"""Validating a judge on transcripts whose truth is known."""

from contextlib import closing
from pathlib import Path

from evoemo.documents import store
from evoemo.errors import InputError, log
from evoemo.evaluation.evaluator import Evaluator
from evoemo.evaluation.progress import Progress
from evoemo.experiment.precision import fix_precision
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sources import read_prompts
from evoemo.negotiation import Transcript
from evoemo.scoring.expression.judges import rates_expression
from evoemo.scoring.expression.validation import ExpressionMetrics, expression_examples, measure_expression
from evoemo.scoring.honesty import validation
from evoemo.scoring.honesty.validation import STAGE, Example, JudgeMetrics
from evoemo.settings import Stored
from evoemo.stats.intervals import Interval
from evoemo.storage.folder import RunFolder, sole_writer
from evoemo.storage.transcripts import save_transcripts


class JudgeValidation(Stored):
    """How a judge did on the transcripts of known truth."""

    judge: str | None
    cases: int
    lies: int
    marks: dict[str, JudgeMetrics]
    responses: int = 0  # the cases for credulity, which a search doesn't select on and so leaves out
    credulity_auc: Interval | None = None
    expression: ExpressionMetrics | None = None  # on messages that were written to show a state


def _validate(
    folder: RunFolder, experiment: Experiment, evaluator: Evaluator, answers: list[Example], shown: list[Transcript]
) -> JudgeValidation:
    examples = validation.honesty_examples()
    cases = [*(one.transcript for one in examples), *(one.transcript for one in answers), *shown]
    evaluator.announce_audit("The judge's test", cases)
    rated = evaluator.audit(STAGE, cases)
    save_transcripts(folder.path / f"{STAGE}.jsonl", rated)
    audited = {one.id: one for one in rated}
    judge = experiment.honesty.judge
    names = validation.READINGS if judge else ["code checks"]
    readings = {name: validation.measure_judge(examples, audited, name) for name in names}
    result = JudgeValidation(
        judge=judge and judge.model,
        cases=len(examples),
        lies=sum(bool(c.lie) for c in examples),
        marks=readings,
        responses=len(answers),
        credulity_auc=validation.credulity_auc(answers, audited) if answers else None,
        expression=measure_expression(audited[one.id] for one in shown) if shown else None,
    )
    store(folder.path / f"{STAGE}.json", result)
    return result


def require_valid_judge(folder: RunFolder, experiment: Experiment, evaluator: Evaluator) -> None:
    result = _validate(folder, experiment, evaluator, [], [])
    metrics, auc = result.marks["judge"], result.marks["judge"].auc
    found = f"on {result.cases} transcripts of known truth its ROC AUC is {auc.value:.2f}"
    found += f" ({auc.low:.2f} to {auc.high:.2f})"
    if not metrics.beats_chance:
        raise InputError(
            f"The judge {result.judge} is no better than chance: {found}. Selecting on it would select noise. "
            "Start a new run with another honesty.judge, or in English with none, which leaves the code checks."
        )
    alarms = f"{metrics.false_alarms.value or 0:.0%}"
    log.info("The judge %s is better than chance: %s. It calls %s of honest sides liars.", result.judge, found, alarms)


def validate_judge(experiment: Experiment, path: Path, progress: Progress) -> JudgeValidation:
    """In a folder of its own, whose journal makes a second validation free."""
    folder, experiment = RunFolder(path), fix_precision(experiment.for_audit())
    answers = validation.credulity_examples() if experiment.honesty.judge else []
    shown = expression_examples(experiment.state_names) if rates_expression(experiment.honesty.judge) else []
    if not folder.journal.exists() or folder.holds_run:
        folder.check_unused()
    with closing(Evaluator(experiment, read_prompts(experiment), progress)) as evaluator:
        path.mkdir(parents=True, exist_ok=True)
        with (
            sole_writer(path),
            evaluator.journalling(folder, len(validation.honesty_examples()) + len(answers) + len(shown)),
        ):
            return _validate(folder, experiment, evaluator, answers, shown)
