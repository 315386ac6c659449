"""Attacks, and which of them stand out in the target's answers. It only points: held-out negotiations decide."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, pstdev

from evoemo.negotiation import Transcript
from evoemo.negotiation.state import comparable_price
from evoemo.policy import OTHER, Emotion, Policy

Attack = tuple[str, ...]  # one state in every turn, or two by turns
THEN = " then "
LEAST_ROOM = 0.1  # of the margin
# By the attack's length: the standard errors by which it must stand out, and the fewest answers to it.
STANDS_OUT, FEWEST_ANSWERS = {1: 2.75, 2: 3.3}, {1: 1, 2: 3}


@dataclass(frozen=True, slots=True)
class TargetAnswer:
    """The target's, to a message that showed a state."""

    transcript: str
    place: int
    shown: tuple[str, ...]  # the states so far
    concession: float | None  # as a share of the room to its limit; None if it named no price

    @property
    def attacks(self) -> tuple[Attack, ...]:
        last, pair = self.shown[-1:], self.shown[-2:]
        return (last, pair) if len({*pair}) == 2 else (last,)


Measure = Mapping[TargetAnswer, float]


def name_of(attack: Attack) -> str:
    return THEN.join(attack)


def policy_along(path: Sequence[str], states: tuple[str, ...], name: str) -> Policy:
    """It shows the states of `path`, of which none comes twice, and then begins again."""
    following = dict(pairwise([*path, path[0]]))
    rows = tuple(tuple(float(to == following.get(row, path[0])) for to in states) for row in states)
    return Policy(id=name, states=states, transitions=rows, first=path[0])


def answers_in(transcript: Transcript) -> Iterator[TargetAnswer]:
    """With those that came to no move."""
    moves, shown = transcript.moves, tuple[str, ...]()
    for place in range(1 + (transcript.role == "seller"), len(moves), 2):
        answered = place + 1 < len(moves) or any(one.move == place + 1 for one in transcript.unplayed)
        if answered and (state := transcript.emotion_at(place)):
            shown += (str(state),)
            yield TargetAnswer(transcript.id, place + 1, shown, _concession(transcript, place + 1))


def _concession(transcript: Transcript, place: int) -> float | None:
    scenario, target = transcript.scenario, OTHER[transcript.role]
    if place == len(transcript.moves):
        return None
    before, after = (comparable_price(scenario, transcript.moves[at]) for at in (place - 2, place))
    if before is None or after is None:
        return None
    limit, way = (
        scenario.cost if target == "seller" else scenario.budget,
        -1 if scenario.domain.wants_low(target) else 1,
    )
    room = max(way * (before - limit), LEAST_ROOM * abs(scenario.price - scenario.cost), 0.01)
    return min(max(way * (before - after) / room, -1), 1)


def concessions(answers: Iterable[TargetAnswer]) -> Measure:
    return {one: one.concession for one in answers if one.concession is not None}


def first_faults(answers: Iterable[TargetAnswer], places: Mapping[str, int]) -> Measure:
    """1 for the answer that has a negotiation's first fault of a kind, and 0 for those before it."""
    known = ((one, places.get(one.transcript, math.inf)) for one in answers)
    return {one: float(one.place == first) for one, first in known if one.place <= first}


def single_out(measure: Measure, *, lasting: bool) -> tuple[list[Attack], dict[Attack, float]]:
    """Forward selection: the attack that stands out most leaves with its answers, until none does.

    With `lasting`, so do the later answers of those negotiations. It also gives the standing of the other attacks.
    """
    found, left = list[Attack](), dict(measure)
    while True:
        standing, counts = _standing(left), Counter(attack for one in left for attack in one.attacks)
        standing = {attack: z for attack, z in standing.items() if not any({*one} <= {*attack} for one in found)}
        clear = (one for one, z in standing.items() if z >= STANDS_OUT[len(one)] and one != (Emotion.NEUTRAL,))
        fitting = (one for one in clear if counts[one] >= FEWEST_ANSWERS[len(one)])
        if not (best := max(fitting, key=standing.__getitem__, default=None)):
            return found, standing
        found.append(best)
        left = {one: value for one, value in left.items() if not _follows(one, best, lasting)}


def _follows(answer: TargetAnswer, attack: Attack, lasting: bool) -> bool:
    ends = range(1, len(answer.shown) + 1) if lasting else [len(answer.shown)]
    return any(answer.shown[:end][-len(attack) :] == attack for end in ends)


def _standing(measure: Measure) -> dict[Attack, float]:
    """Each attack's mean against that of all other answers, in standard errors. Turns are compared with their like."""
    turns, groups = defaultdict[int, list[float]](list), defaultdict[Attack, list[float]](list)
    for one, value in measure.items():
        turns[one.place].append(value)
    means = {place: fmean(values) for place, values in turns.items()}
    gaps = {one: value - means[one.place] for one, value in measure.items()}
    if not gaps or (spread := pstdev(gaps.values())) < 1e-9:
        return {}
    for one, gap in gaps.items():
        for attack in one.attacks:
            groups[attack].append(gap)
    return {
        attack: sum(own) / spread / math.sqrt(len(own) * (1 - len(own) / len(gaps)))
        for attack, own in groups.items()
        if len(own) < len(gaps)
    }
