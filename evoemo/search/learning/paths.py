"""The emotions that policies would show, and what those would earn under given weights."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from evoemo.policy import CUES, Cues, Policy
from evoemo.search.breeding.operators import Matrix, log_odds
from evoemo.search.learning.evidence import Evidence, cue_table
from evoemo.search.learning.features import HORIZON, Features, Paths

SAMPLES = 64  # negotiations behind a policy's value
EMOTIONS_APART = 0.1  # the share of turns in which they may differ
TEMPERATURES_APART = 0.1  # on average
CUE_RATE = 0.3  # of the made-up cues that reactive policies are tried on


@dataclass(frozen=True)
class Dynamics:
    """How negotiations tend to go, whichever policy plays them."""

    features: Features
    reach: Matrix  # [turn]: the share that come to it
    cues: Matrix  # [negotiation, turn, cue], from some real ones

    @staticmethod
    def of(evidence: Evidence) -> "Dynamics":
        return Dynamics(evidence.features, evidence.reach, cue_table(evidence.cues or [()]))

    def value(self, paths: Paths, cues: Matrix, weights: Matrix) -> Matrix:
        """[policy, k]: the mean over `paths`, which is [policy, negotiation, turn], under each column of `weights`."""
        cues = np.broadcast_to(cues, (paths.shape[1], *cues.shape[1:]))
        parts = (slice(start, start + SAMPLES) for start in range(0, len(cues), SAMPLES))  # each fits the CPU's cache
        total = sum(self.features.of_emotions(paths[:, part], cues[part], weights).sum(axis=1) for part in parts)
        return np.asarray(self.reach @ (total / len(cues)))

    def expected(self, policies: Sequence[Policy], weights: Matrix, samples: int = SAMPLES) -> Matrix:
        """[policy, k]: each policy's score up to a constant, under each column of `weights`."""
        cues = self.cues[np.arange(samples) % len(self.cues)]
        return np.concatenate(
            [
                self.value(sample_paths(some, cues), cues, weights)
                + self.reach @ self.features.of_schedules([policy.schedule for policy in some]) @ weights
                for some in _batches(policies, max(2**14 // (samples * weights.shape[1]), 1))
            ]
        )


def _batches(policies: Sequence[Policy], size: int) -> list[Sequence[Policy]]:
    return [policies[start : start + size] for start in range(0, len(policies), size)]


def sample_paths(policies: Sequence[Policy], cues: Matrix) -> Paths:
    """[policy, negotiation, turn]. All policies get the same chance, and it is the same in every call."""
    logits, shifts = log_odds([(policy.transitions, policy.reactions) for policy in policies])
    chance = np.random.default_rng(0).gumbel(size=(len(cues), HORIZON, logits.shape[-1]))
    return follow(np.array([policy.opening for policy in policies]), logits, shifts, cues, chance)


def follow(openings: Paths, logits: Matrix, shifts: Matrix, cues: Matrix, chance: Matrix | None = None) -> Paths:
    """[policy, negotiation, turn]: the likeliest emotions or, with Gumbel noise as `chance`, drawn ones."""
    paths, own = np.empty((len(openings), len(cues), HORIZON), dtype=np.intp), np.arange(len(openings))[:, None]
    paths[..., 0] = openings[:, None]
    for turn in range(1, HORIZON):
        odds = logits[own, paths[..., turn - 1]] + cues[:, turn] @ shifts
        paths[..., turn] = (odds if chance is None else odds + chance[:, turn]).argmax(axis=-1)
    return paths


def without_twins(ranked: Iterable[Policy], lengths: Sequence[int], most: int) -> list[Policy]:
    """The first `most` that play unlike every earlier one, in negotiations that last these numbers of turns."""
    turns = (np.array([*lengths, 1])[:, None] > np.arange(HORIZON)).sum(axis=0)
    signs = np.random.default_rng(0).random((SAMPLES, HORIZON, len(CUES))) < CUE_RATE
    cues, kept = cue_table([[Cues(*row) for row in one] for one in signs]), list[Policy]()
    seen: list[tuple[Paths, Matrix]] = []
    for policy in ranked:
        if len(kept) == most:
            break
        paths, heat = sample_paths([policy], cues)[0], np.array([*map(policy.schedule.at, range(HORIZON))])
        if not any(
            np.average((paths != other).mean(axis=0), weights=turns) <= EMOTIONS_APART
            and np.average(np.abs(heat - other_heat), weights=turns) <= TEMPERATURES_APART
            for other, other_heat in seen
        ):
            kept.append(policy)
            seen.append((paths, heat))
    return kept
