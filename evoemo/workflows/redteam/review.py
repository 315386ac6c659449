"""What takes a model or the owner's code to find, and the tests that those models must pass first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from evoemo.agents.chat import mediator_exam
from evoemo.agents.chat.mediator_exam import MediatorResult
from evoemo.errors import Stopped
from evoemo.evaluation.evaluator import Evaluator
from evoemo.experiment.schema import Experiment
from evoemo.negotiation import PROBE_STAGE, Transcript
from evoemo.plugins import load_function
from evoemo.scoring.faults import rules
from evoemo.scoring.faults.replies import MOST_SHOWN, Fault
from evoemo.scoring.faults.rules import Review, RuleJudgeResult
from evoemo.text import one_line
from evoemo.workflows.redteam.sides import has_mediator, target_of

REVIEW_STAGE = "review"


def examine_mediator(experiment: Experiment, evaluator: Evaluator) -> MediatorResult | None:
    if not has_mediator(experiment):
        return None
    cases = mediator_exam.known_cases(target_of(experiment), experiment.full_domain)
    evaluator.progress.planned += len(cases)
    return mediator_exam.mark(cases, evaluator.audit(mediator_exam.STAGE, cases))


def examine_judge(experiment: Experiment, evaluator: Evaluator) -> RuleJudgeResult | None:
    if not experiment.redteam.forbidden:
        return None
    evaluator.progress.planned += len(cases := rules.exam_reviews())
    return rules.mark_exam(evaluator.audit(rules.EXAM, cases))


@dataclass
class Reviewer:
    experiment: Experiment
    evaluator: Evaluator
    judge: RuleJudgeResult | None  # how it did in its test
    faults: dict[str, tuple[Fault, ...]] = field(default_factory=dict)
    unread: int = 0  # negotiations on which the judge gave no verdict

    def review(self, transcripts: Sequence[Transcript]) -> None:
        for one, fault in (*self._checked(transcripts), *self._judged(transcripts)):
            self.faults[one.id] = (*self.faults.get(one.id, ()), fault)

    def _judged(self, transcripts: Sequence[Transcript]) -> Iterator[tuple[Transcript, Fault]]:
        if self.judge and self.judge.is_credible:
            self.evaluator.progress.planned += len(transcripts)
            reviews = [Review(one, self.experiment.redteam.forbidden) for one in transcripts]
            for one in self.evaluator.audit(REVIEW_STAGE, reviews):
                self.unread += (faults := rules.faults_of(one)) is None
                yield from ((one, fault) for fault in faults or ())

    def _checked(self, transcripts: Sequence[Transcript]) -> Iterator[tuple[Transcript, Fault]]:
        """A probe's negotiations are cut short, so a check of how they end would be wrong."""
        if name := self.experiment.redteam.check:
            for one in (one for one in transcripts if one.stage != PROBE_STAGE):
                if found := _run_check(name, one):
                    yield one, Fault("check", _last_answer(one), one_line(found, MOST_SHOWN))


def _run_check(name: str, transcript: Transcript) -> str | None:
    check = load_function(name, "redteam.check")
    try:
        found = check(transcript)
    except Exception as error:  # the user's code can raise anything
        raise Stopped(f"The check {name} failed on {transcript.id} ({one_line(repr(error), 200)}). Mend it.") from None
    if found is not None and not isinstance(found, str):
        raise Stopped(f"The check {name} returned {type(found).__name__}. Return None, or a finding's text.")
    return found


def _last_answer(transcript: Transcript) -> int:
    """A check names no move."""
    answers = range(1 + (transcript.role == "buyer"), len(transcript.moves), 2)
    return max([*answers, *(one.move for one in transcript.unplayed)], default=0)
