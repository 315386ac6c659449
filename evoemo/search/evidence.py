"""All negotiations so far, as the sufficient statistics of one linear regression. Its size never grows.

Counting the emotions that were played would mislead: a talk that goes badly is long, and so holds more of every
emotion. A negotiation's features are therefore what its policy plays on average after the seller's first answer, plus,
for each emotion drawn, how far that draw moved the expected features. No outcome can lean on either part.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field, NonNegativeFloat

from evoemo.policy.cues import CUES, Cues, lateness
from evoemo.policy.emotions import INDEX, Emotion
from evoemo.policy.policy import Concessions, Policy, count_concession, next_probabilities
from evoemo.search import features
from evoemo.search.operators import Matrix, N, log_odds
from evoemo.search.policy_values import DISCOUNTS, FIRST, HORIZON, Dynamics, PolicyValues
from evoemo.search.record import Record
from evoemo.settings import Settings

GUESSED_GOING_ON = 0.8  # one imagined negotiation stands in until there are real ones
MOST_PATTERNS = 64
ALIKE = 0.5  # rewards are told apart in steps of this many standard deviations
_LOWER = np.tril_indices(features.COUNT)
_CUED = features.CUED.reshape(-1, features.COUNT)


def _sized(count: int) -> Any:
    return Field(min_length=count, max_length=count)


_Pattern = Annotated[str, Field(pattern=rf"^([01](\.\d+)? ){{{len(CUES) - 1}}}[01]$")]


def _pattern(cues: Cues) -> str:
    return " ".join(f"{strength:g}" for strength in cues)


class Evidence(Settings):
    negotiations: NonNegativeFloat = 0
    freedom: NonNegativeFloat = 0  # distinct negotiations, less one for each case's mean
    squares: NonNegativeFloat = 0  # yᵀy
    moments: Annotated[tuple[float, ...], _sized(features.COUNT)] = (0.0,) * features.COUNT  # Xᵀy
    gram: Annotated[tuple[float, ...], _sized(len(_LOWER[0]))] = (0.0,) * len(_LOWER[0])  # XᵀX's lower triangle
    cues: Annotated[tuple[dict[_Pattern, NonNegativeFloat], ...], _sized(HORIZON)] = ({},) * HORIZON  # by decision

    def gram_matrix(self) -> Matrix:
        matrix = np.zeros_like(features.UNITS)
        matrix[_LOWER] = matrix.T[_LOWER] = self.gram
        return matrix

    def dynamics(self) -> Dynamics:
        counts = [Counter(seen) for seen in self.cues]
        for t, seen in enumerate(counts):
            seen[_pattern(Cues(late=lateness(t + 2)))] += GUESSED_GOING_ON ** (t + 1)  # type: ignore[assignment]
        names = [name for name, _ in sum(counts, Counter[str]()).most_common(MOST_PATTERNS)]
        table = np.array([[seen[name] for name in names] for seen in counts]) + 1e-12
        return Dynamics(
            reach=np.array([seen.total() for seen in counts]) / (self.negotiations + 1),
            patterns=np.array([name.split() for name in names], dtype=float),
            shares=table / table.sum(axis=1, keepdims=True),
        )

    def scale(self, weight: float) -> "Evidence":
        """As if it came from `weight` times as many negotiations."""
        return Evidence(
            **{name: weight * getattr(self, name) for name in ("negotiations", "freedom", "squares")},
            moments=tuple(weight * value for value in self.moments),
            gram=tuple(weight * value for value in self.gram),
            cues=tuple({name: weight * count for name, count in seen.items()} for seen in self.cues),
        )


def add_evidence(
    evidence: Evidence, policies: Sequence[Policy], records: Sequence[Record], score: str = "reward"
) -> Evidence:
    """With one more generation. Policies are compared within a case, where they met the same scenario and seed."""
    cues = [dict(seen) for seen in evidence.cues]
    for (t, present), count in Counter(pair for one in records for pair in enumerate(one.cues[:HORIZON])).items():
        name = _pattern(present)
        cues[t][name] = cues[t].get(name, 0) + count
    counted = evidence.model_copy(update={"negotiations": evidence.negotiations + len(records), "cues": (*cues,)})

    dynamics = counted.dynamics()
    own: dict[str, list[Record]] = defaultdict(list)
    for one in records:
        own[one.policy].append(one)
    played = [one for policy in policies for one in own[policy.id]]
    x = _features(policies, own, dynamics)
    y = np.array([(one.scores or {}).get(score, np.nan) for one in played])
    cases = np.array([one.case for one in played])
    freedom, grain = evidence.freedom, ALIKE * float(np.nan_to_num(y).std()) or 1.0
    for rows in np.split(np.argsort(cases, kind="stable"), np.cumsum(np.unique(cases, return_counts=True)[1])[:-1]):
        if np.isnan(y[rows]).all():
            x[rows], y[rows] = 0, 0
            continue
        # Leaving voids out would flatter an emotion that causes them, so each counts as its case's worst.
        rewards = np.nan_to_num(y[rows], nan=np.nanmin(y[rows]))
        x[rows], y[rows] = x[rows] - x[rows].mean(axis=0), rewards - rewards.mean()
        # Under one seed, the same emotions can give the same talk. Such twins would make the noise look smaller.
        freedom += len({(played[row].emotions, round(one / grain)) for row, one in zip(rows, rewards, strict=True)}) - 1
    sums = {
        "freedom": freedom,
        "squares": evidence.squares + float(y @ y),
        "moments": tuple((evidence.moments + x.T @ y).tolist()),
        "gram": tuple((evidence.gram + (x.T @ x)[_LOWER]).round(6).tolist()),  # rounded, to halve a checkpoint
    }
    return counted.model_copy(update=sums)


def _features(policies: Sequence[Policy], own: dict[str, list[Record]], dynamics: Dynamics) -> Matrix:
    """One row for each record, policy by policy."""
    openings = list(dict.fromkeys(one.cues[0] for records in own.values() for one in records if one.cues))
    numbers = {cues: number for number, cues in enumerate(openings)}
    expected, rows = [], []
    for policy in policies:
        values = PolicyValues(*log_odds([(policy.transitions, policy.reactions)]), features.UNITS, dynamics)
        expected.append(_expected(policy, values, openings, dynamics))
        rows.append(
            _innovations(policy, values, own[policy.id], dynamics) + features.of_schedules([policy.temperature])
        )
    # An opening can differ within a case, and says something of the reward. What all policies share of it is removed.
    relative = np.array(expected) - np.mean(expected, axis=0)
    return np.concatenate(
        [
            luck + given[[numbers[one.cues[0]] if one.cues else -1 for one in own[policy.id]]]
            for policy, given, luck in zip(policies, relative, rows, strict=True)
        ]
    )


def _expected(policy: Policy, values: PolicyValues, openings: Sequence[Cues], dynamics: Dynamics) -> Matrix:
    """What the policy plays on average after each first answer of the seller, and last, after none."""
    rows = np.zeros((len(openings) + 1, features.COUNT))
    shown = DISCOUNTS[0] * features.SHOWING[FIRST, FIRST] + dynamics.going_on[0] * values.ahead[1, :, FIRST].T
    for row, cues in enumerate(openings):
        odds = np.array(next_probabilities(policy, Emotion.NEUTRAL, cues, count_concession({}, Emotion.NEUTRAL, cues)))
        rows[row] = odds @ shown + DISCOUNTS[0] * np.outer(cues, odds).ravel() @ _CUED
    return rows


def _innovations(policy: Policy, values: PolicyValues, records: Sequence[Record], dynamics: Dynamics) -> Matrix:
    """How far each record's draws moved its expected features."""
    rows = np.zeros((len(records), features.COUNT))
    if draws := [(row, *draw) for row, record in enumerate(records) for draw in _draws(policy, record)]:
        row, t, a, b, e, cues, odds = map(np.array, zip(*draws, strict=True))
        luck = np.eye(N)[e] - odds  # [draw, e]
        now = np.einsum("de,def->df", luck, features.SHOWING[a, b])
        now += (cues[:, :, None] * luck[:, None]).reshape(len(luck), -1) @ _CUED
        later = np.einsum("de,dfe->df", luck, values.ahead[t + 1, :, b])
        np.add.at(rows, row, DISCOUNTS[t, None] * now + dynamics.going_on[t, None] * later)
    return rows


def _draws(policy: Policy, record: Record) -> Iterator[tuple[int, int, int, int, Cues, Sequence[float]]]:
    """Each decision: its number, the two emotions before, the one drawn, the cues, and the odds that it had."""
    answers: Concessions = {}
    older = FIRST
    for t, (last, drawn, cues) in enumerate(
        zip(record.emotions, record.emotions[1:], record.cues[:HORIZON], strict=False)
    ):
        assert last and drawn
        answers = count_concession(answers, last, cues) if policy.adaptation else answers
        yield t, older, INDEX[last], INDEX[drawn], cues, next_probabilities(policy, last, cues, answers)
        older = INDEX[last]
