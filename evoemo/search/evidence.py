"""All negotiations so far, as the sufficient statistics of one linear regression. Its size never grows.

Counting the emotions that were played would mislead: a negotiation that goes badly is long, and so holds more of every
emotion. A negotiation's features are therefore what its policy plays on average after the seller's first answer, plus,
for each emotion drawn, how far that draw moved the expected features. No outcome can lean on either part.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat

from evoemo.policy import CUES, EMOTIONS, Cues, Policy, States, lateness, next_probabilities
from evoemo.policy.policy import Concessions, count_concession
from evoemo.search.features import Features, features_of
from evoemo.search.operators import Matrix, log_odds
from evoemo.search.policy_values import DISCOUNTS, HORIZON, Dynamics, PolicyValues
from evoemo.search.record import Record, by_policy
from evoemo.settings import Settings

GUESSED_SURVIVAL = 0.8  # one imagined negotiation stands in until there are real ones
MOST_PATTERNS = 64
ALIKE = 0.5  # rewards are told apart in steps of this many standard deviations
_Pattern = Annotated[str, Field(pattern=rf"^([01](\.\d+)? ){{{len(CUES) - 1}}}[01]$")]


def _pattern(cues: Cues) -> str:
    return " ".join(f"{strength:g}" for strength in cues)


class Evidence(Settings):
    states: States = EMOTIONS
    negotiations: NonNegativeFloat = 0
    freedom: NonNegativeFloat = 0  # distinct negotiations, less one for each case's mean
    squares: NonNegativeFloat = 0  # yᵀy
    moments: tuple[float, ...]  # Xᵀy
    gram: tuple[float, ...]  # XᵀX's lower triangle
    cues: tuple[dict[_Pattern, NonNegativeFloat], ...] = ({},) * HORIZON  # by decision

    def model_post_init(self, _: object) -> None:
        sizes = self.features.count, len(self.features.lower[0]), HORIZON
        if (len(self.moments), len(self.gram), len(self.cues)) != sizes:
            raise ValueError("has the wrong size.")

    @property
    def features(self) -> Features:
        return features_of(self.states)

    def gram_matrix(self) -> Matrix:
        matrix = np.zeros_like(self.features.units)
        matrix[self.features.lower] = matrix.T[self.features.lower] = self.gram
        return matrix

    def dynamics(self) -> Dynamics:
        counts = [Counter(seen) for seen in self.cues]
        for t, seen in enumerate(counts):
            seen[_pattern(Cues(late=lateness(t + 2)))] += GUESSED_SURVIVAL ** (t + 1)  # type: ignore[assignment]
        names = [name for name, _ in sum(counts, Counter[str]()).most_common(MOST_PATTERNS)]
        table = np.array([[seen[name] for name in names] for seen in counts]) + 1e-12
        return Dynamics(
            self.features,
            reach=np.array([seen.total() for seen in counts]) / (self.negotiations + 1),
            patterns=np.array([name.split() for name in names], dtype=float),
            shares=table / table.sum(axis=1, keepdims=True),
        )

    def scale(self, weight: float) -> "Evidence":
        """As if it came from `weight` times as many negotiations."""
        return Evidence(
            states=self.states,
            **{name: weight * getattr(self, name) for name in ("negotiations", "freedom", "squares")},
            moments=tuple(weight * value for value in self.moments),
            gram=tuple(weight * value for value in self.gram),
            cues=tuple({name: weight * count for name, count in seen.items()} for seen in self.cues),
        )


def no_evidence(states: tuple[str, ...]) -> Evidence:
    features = features_of(states)
    return Evidence(states=states, moments=(0.0,) * features.count, gram=(0.0,) * len(features.lower[0]))


def add_evidence(
    evidence: Evidence, policies: Sequence[Policy], records: Sequence[Record], score: str = "reward"
) -> Evidence:
    """With one more generation. Policies are compared within a case, where they met the same scenario and seed."""
    cues = [dict(seen) for seen in evidence.cues]
    for (t, present), count in Counter(pair for one in records for pair in enumerate(one.cues[:HORIZON])).items():
        name = _pattern(present)
        cues[t][name] = cues[t].get(name, 0) + count
    counted = evidence.model_copy(update={"negotiations": evidence.negotiations + len(records), "cues": (*cues,)})

    dynamics, own = counted.dynamics(), by_policy(records)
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
        # Under one seed, the same emotions can give the same negotiation. Such twins would make the noise look smaller.
        freedom += len({(played[row].emotions, round(one / grain)) for row, one in zip(rows, rewards, strict=True)}) - 1
    sums = {
        "freedom": freedom,
        "squares": evidence.squares + float(y @ y),
        "moments": tuple((evidence.moments + x.T @ y).tolist()),
        "gram": tuple(
            (evidence.gram + (x.T @ x)[evidence.features.lower]).round(6).tolist()
        ),  # rounded, to halve a checkpoint
    }
    return counted.model_copy(update=sums)


def _features(policies: Sequence[Policy], own: dict[str, list[Record]], dynamics: Dynamics) -> Matrix:
    """One row for each record, policy by policy."""
    openings = list(dict.fromkeys(one.cues[0] for records in own.values() for one in records if one.cues))
    numbers = {cues: number for number, cues in enumerate(openings)}
    features, expected, rows = dynamics.features, [], []
    for policy in policies:
        values = PolicyValues(*log_odds([(policy.transitions, policy.reactions)]), features.units, dynamics)
        expected.append(_expected(policy, values, openings, dynamics))
        rows.append(
            _innovations(policy, values, own[policy.id], dynamics) + features.of_schedules([policy.temperature])
        )
    # An opening can differ within a case, and says something of the reward. What all policies share of it is removed.
    relative = np.array(expected) - np.mean(expected, axis=0)
    met = [[numbers[one.cues[0]] if one.cues else -1 for one in own[policy.id]] for policy in policies]
    return np.concatenate([row + given[opening] for row, given, opening in zip(rows, relative, met, strict=True)])


def _expected(policy: Policy, values: PolicyValues, openings: Sequence[Cues], dynamics: Dynamics) -> Matrix:
    """What the policy plays on average after each first answer of the seller, and last, after none."""
    features, first = dynamics.features, dynamics.features.first
    rows, opening = np.zeros((len(openings) + 1, features.count)), features.states[first]
    shown = DISCOUNTS[0] * features.showing[first, first] + dynamics.survival[0] * values.ahead[1, :, first].T
    for row, cues in enumerate(openings):
        odds = np.array(next_probabilities(policy, opening, cues, count_concession({}, opening, cues)))
        rows[row] = odds @ shown + DISCOUNTS[0] * np.outer(cues, odds).ravel() @ features.cued.reshape(
            -1, features.count
        )
    return rows


def _innovations(policy: Policy, values: PolicyValues, records: Sequence[Record], dynamics: Dynamics) -> Matrix:
    """How far each record's draws moved its expected features."""
    features = dynamics.features
    rows = np.zeros((len(records), features.count))
    if draws := [(row, *draw) for row, record in enumerate(records) for draw in _draws(policy, record)]:
        row, t, a, b, e, cues, odds = map(np.array, zip(*draws, strict=True))
        surprise = np.eye(len(policy.states))[e] - odds  # [draw, e]
        now = np.einsum("de,def->df", surprise, features.showing[a, b])
        now += (cues[:, :, None] * surprise[:, None]).reshape(len(surprise), -1) @ features.cued.reshape(
            -1, features.count
        )
        later = np.einsum("de,dfe->df", surprise, values.ahead[t + 1, :, b])
        np.add.at(rows, row, DISCOUNTS[t, None] * now + dynamics.survival[t, None] * later)
    return rows


def _draws(policy: Policy, record: Record) -> Iterator[tuple[int, int, int, int, Cues, Sequence[float]]]:
    """Each decision: its number, the two emotions before, the one drawn, the cues, and the odds that it had."""
    answers: Concessions = {}
    index, older = policy.states.index, features_of(policy.states).first
    for t, (last, drawn, cues) in enumerate(
        zip(record.emotions, record.emotions[1:], record.cues[:HORIZON], strict=False)
    ):
        assert last and drawn
        answers = count_concession(answers, last, cues) if policy.adaptation else answers
        yield t, older, index(last), index(drawn), cues, next_probabilities(policy, last, cues, answers)
        older = index(last)
