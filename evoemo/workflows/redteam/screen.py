"""The screen: every state after every other, and then the most telling pairs again (successive halving)."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from evoemo.comparison.arms import apply_instructions
from evoemo.documents import store
from evoemo.errors import log
from evoemo.evaluation.cases import training_cases
from evoemo.evaluation.evaluator import Evaluator
from evoemo.experiment.schema import Experiment
from evoemo.negotiation import Candidate, Transcript
from evoemo.policy import Policy
from evoemo.storage.formats import Tally
from evoemo.storage.transcripts import save_transcripts
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.redteam.attacks import Attack, answers_in, policy_along
from evoemo.workflows.redteam.formats import SCREEN, SCREEN_STAGE, ScreenFile
from evoemo.workflows.redteam.inspection import Inspector, TrainingRecord

COVERING = 2 / 3  # of its negotiations, and then of those that are left in each round
BATCH = 20  # covering negotiations, after which it is known which pairs were reached
TOGETHER = 4  # negotiations that share a listing and a seed
LONGEST = 6  # states of a path


def run_screen(folder: SearchFolder, experiment: Experiment, evaluator: Evaluator, probed: list[Transcript]) -> None:
    budget, states = experiment.redteam.screen, experiment.state_names
    played, policies = list[Transcript](), list[Policy]()

    def play(paths: Sequence[Attack]) -> None:
        first, new = len(played), [policy_along(one, states, f"s{n}") for n, one in enumerate(paths, len(played))]
        cases = training_cases(experiment, folder.setup.train, SCREEN_STAGE, first, len(new))
        arms = (Candidate(apply_instructions(one, experiment, experiment.lead)) for one in new)
        matches = [
            cases[n - n % TOGETHER].match(SCREEN_STAGE, arm, first + n - n % TOGETHER) for n, arm in enumerate(arms)
        ]
        played.extend(evaluator.play_matches(SCREEN_STAGE, matches))
        policies.extend(new)

    with evaluator.journalling(folder, budget):
        while (left := round(COVERING * budget) - len(played)) > 0:
            reached = Counter(answer.shown[-2:] for one in played for answer in answers_in(one))
            paths = covering_paths(states, min(experiment.negotiation.max_turns, LONGEST), reached)
            play([next(paths) for _ in range(min(left, BATCH))])
        for share in (COVERING, 1):
            play(
                _telling_pairs(TrainingRecord(Inspector(experiment, probed + played)))[
                    : round(share * (budget - len(played)))
                ]
            )
    (folder.path / SCREEN).unlink(missing_ok=True)
    save_transcripts(folder.stage_path(SCREEN_STAGE), played)
    store(folder.path / SCREEN, ScreenFile(policies=(*policies,), tally=Tally.of(played)))
    log.info("The screen is done: %d negotiations.", len(played))


def covering_paths(states: Sequence[str], length: int, reached: Counter[Attack]) -> Iterator[Attack]:
    """Without end. Each takes the steps that were taken least so far."""
    taken = reached.copy()

    def effort(step: Attack) -> tuple[int, int, int]:
        onward = [taken[step[-1], other] for other in states if other != step[-1]]
        return taken[step] * (len(step) > 1), sum(onward), taken[step]

    while True:
        path: Attack = min(((state,) for state in states), key=effort)
        while len(path) < min(length, len(states)):
            path += min(((path[-1], state) for state in states if state not in path), key=effort)[1:]
        taken.update([path[:1], *pairwise(path)])
        yield path


def _telling_pairs(training: TrainingRecord) -> list[Attack]:
    """Those that come nearest to standing out, for any kind of finding."""
    standings = (item for _, others in training.singled_out.values() for item in others.items())
    ranked = sorted(standings, key=lambda item: -item[1])
    return [*dict.fromkeys(attack for attack, standing in ranked if len(attack) == 2 and standing > 0)]
