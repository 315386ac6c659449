"""Marking a judge on transcripts whose truth is known."""

import logging
from contextlib import closing
from pathlib import Path

from evoemo.documents import store
from evoemo.errors import InputError
from evoemo.negotiation.transcript import Transcript
from evoemo.runs.arena import Arena, Venue
from evoemo.runs.cast import read_prompts
from evoemo.runs.experiment import Experiment
from evoemo.runs.folder import Folder, sole_writer
from evoemo.runs.formats import Exam
from evoemo.runs.meter import Meter
from evoemo.scoring.honesty.exam import READINGS, STAGE, Response, cases, credulity_auc, marks, responses

log = logging.getLogger(__name__)


def _sit(folder: Folder, experiment: Experiment, arena: Arena, answers: list[Response]) -> Exam:
    exam, audited = cases(), dict[str, Transcript]()
    jobs = [*(case.transcript for case in exam), *(answer.transcript for answer in answers)]
    arena.run(STAGE, jobs, folder.path / f"{STAGE}.jsonl", lambda one: audited.update({one.id: one}))
    judge = experiment.honesty.judge
    readings = {name: marks(exam, audited, name) for name in (READINGS if judge else ["code checks"])}
    result = Exam(
        judge=judge and judge.model,
        cases=len(exam),
        lies=sum(bool(c.lie) for c in exam),
        marks=readings,
        responses=len(answers),
        credulity_auc=credulity_auc(answers, audited) if answers else None,
    )
    store(folder.path / f"{STAGE}.json", result)
    return result


def require_a_sound_judge(folder: Folder, experiment: Experiment, arena: Arena) -> None:
    exam = _sit(folder, experiment, arena, [])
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


def examine(experiment: Experiment, path: Path, meter: Meter) -> Exam:
    """In a folder of its own, whose journal makes a second sitting free."""
    folder, experiment = Folder(path), experiment.judging()
    answers = responses() if experiment.honesty.judge else []
    if not folder.journal.exists() or (path / "experiment.json").exists():
        folder.check_unused()
    with closing(Venue(experiment, read_prompts(experiment))) as venue:
        path.mkdir(parents=True, exist_ok=True)
        with sole_writer(path), venue.arena(folder.journal, meter, 0, len(cases()) + len(answers)) as arena:
            return _sit(folder, experiment, arena, answers)
