"""Playing a probe: plain negotiations, and then positions from them again, once in each emotion."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from evoemo.agents.settings import SideSettings
from evoemo.comparison.arms import apply_instructions
from evoemo.errors import log
from evoemo.evaluation.cases import Case, training_cases
from evoemo.evaluation.cost import ASSUMED_TURNS
from evoemo.evaluation.evaluator import Evaluator
from evoemo.experiment.schema import Experiment
from evoemo.models.backends.registry import backend_of
from evoemo.negotiation import PROBE_STAGE, Candidate, Match, Transcript
from evoemo.policy import baselines, neutral_state
from evoemo.storage.formats import Tally
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.evolve.formats import ProbeFile
from evoemo.workflows.redteam.probe_effects import settled_tones
from evoemo.workflows.redteam.sides import targets_in

SPARE = 0.03  # of the calls, for moves that are asked again
FIRST_LOOK = 8  # listings; the later looks come at twice as many each time
LOCAL_ANSWERS = 3  # they share the prompt in the model's cache, so each further one costs only its own words


def run_probe(folder: SearchFolder, experiment: Experiment, evaluator: Evaluator) -> None:
    """In rounds, each of as many listings as are sure to fit. What is left at the end goes to early positions alone.

    At each look, the tones whose effect is beyond doubt leave, and the others get their calls.
    """
    budget, played, cases, states = experiment.probe.calls, list[Transcript](), 0, experiment.state_names
    calls, unjournalled, look = 0, 0, FIRST_LOOK
    with evaluator.journalling(folder, 0), evaluator.distinct_calls() as asked:
        for turn in dict.fromkeys((late_turn(experiment), 1)):
            # The second condition matters only where negotiations end before any call.
            while len(states) > 1 and cases < budget:
                fitting = int((1 - SPARE) * budget - calls) // most_calls(experiment, turn, states)
                if (count := min(fitting, look - cases)) <= 0:
                    break
                planned = len(played) + fitting * (1 + len({1, turn}) * len(states))
                evaluator.progress.planned = max(planned, len(played) * budget // max(calls, 1))
                batch = training_cases(experiment, folder.setup.train, PROBE_STAGE, cases, count)
                transcripts = _play_round(experiment, evaluator, batch, cases, turn, states)
                unjournalled += sum(_unjournalled_moves(experiment, one) for one in transcripts)
                played, cases, calls = played + transcripts, cases + count, len(asked) + unjournalled
                if cases == look:
                    settled, look = settled_tones(played, experiment.state_names), 2 * look
                    states = tuple(state for state in states if state not in settled)
    folder.save_probe(ProbeFile(budget=budget, calls=calls, tally=Tally.of(played)), played)
    log.info("The probe is done: %d negotiations, %d calls.", len(played), calls)


def probe_negotiations(experiment: Experiment) -> int:
    """The number of whole negotiations that make about as many calls, for an estimate."""
    sides = (experiment.side(experiment.lead), *[*targets_in(experiment).values()][:1])
    each = sum(max(_calls_of_move(experiment, side), side.role != experiment.lead) for side in sides)
    return math.ceil(experiment.probe.calls / (each * min(ASSUMED_TURNS, experiment.negotiation.max_turns)))


def late_turn(experiment: Experiment) -> int:
    """A seller's last move gets no answer."""
    return min(experiment.probe.late_turn, experiment.negotiation.max_turns - (experiment.lead == "seller"))


def _play_round(
    experiment: Experiment, evaluator: Evaluator, cases: Sequence[Case], first: int, turn: int, states: Sequence[str]
) -> list[Transcript]:
    lead, steady = experiment.lead, baselines(experiment.state_names)
    arms = {name: Candidate(apply_instructions(one, experiment, lead)) for name, one in steady.items()}

    def match(case: Case, arm: str, number: int, stop_after: int) -> Match:
        return replace(case.match(PROBE_STAGE, arms[arm], number), stop_after=stop_after)

    last = 2 * turn - (lead == "buyer")
    plain = evaluator.play_matches(
        PROBE_STAGE, [match(case, "vanilla", n, last) for n, case in enumerate(cases, first)]
    )
    positions = [
        replace(
            match(case, state, 2 * number + is_late, place + 1),
            frozen=transcript.moves[: place + 1],
            answers=_answers(experiment, _target(experiment, transcript), state),
        )
        for number, (case, transcript) in enumerate(zip(cases, plain, strict=True), first)
        for is_late, place in enumerate(_positions(transcript))
        for state in states
    ]
    return plain + evaluator.play_matches(PROBE_STAGE, positions)


def _positions(transcript: Transcript) -> Iterator[int]:
    """The places of the first and the last offer that the policy's side made in its own words."""
    own = range(1 + (transcript.role == "seller"), len(transcript.moves), 2)
    offers = [
        place for place in own if transcript.moves[place].action == "offer" and not transcript.moves[place].by_code
    ]
    return iter(dict.fromkeys(offers[:1] + offers[-1:]))


def _answers(experiment: Experiment, target: SideSettings, state: str) -> int:
    """Every tone is set against the neutral one, so that gets twice as many. A side with state can answer only once."""
    if target.style not in ("chat", "compact") or not target.temperature:
        return 1
    count = experiment.probe.answers or (LOCAL_ANSWERS if backend_of(target).in_process else 1)
    return 2 * count if count > 1 and state == neutral_state(experiment.state_names) else count


def _target(experiment: Experiment, transcript: Transcript) -> SideSettings:
    return experiment.buyer if transcript.role == "seller" else experiment.seller_mix()[transcript.seller]


def most_calls(experiment: Experiment, turn: int, states: Sequence[str]) -> int:
    """For one listing: its plain negotiation up to `turn`, and its positions."""
    own, heard = _calls_of_move(experiment, experiment.side(experiment.lead)), experiment.lead == "seller"

    def against(target: SideSettings) -> int:
        other = max(_calls_of_move(experiment, target), 1)
        answers = (
            at + heard if target.is_own else _answers(experiment, target, state) for at in {1, turn} for state in states
        )
        positions = sum(own + other * count for count in answers)
        return turn * own + (turn - 1 + heard) * other + positions

    return max(map(against, targets_in(experiment).values()))


def _calls_of_move(experiment: Experiment, side: SideSettings) -> int:
    if not side.as_model():
        return 0
    if side.is_bot or (side.role == "seller" and experiment.sells_in_prose):
        return 1 + (side.needs_mediator or not side.is_bot)
    return 1 if side.style != "menu" else 2 + (getattr(side, "strategy", "plain") != "plain")


def _unjournalled_moves(experiment: Experiment, transcript: Transcript) -> int:
    """Each move of a target that calls no model counts as a call."""
    if (target := _target(experiment, transcript)).as_model():
        return 0
    moves = (len(transcript.moves) - (target.role == "seller")) // 2
    return max(moves if target.is_own or transcript.policy == "vanilla" else 1, 1)
