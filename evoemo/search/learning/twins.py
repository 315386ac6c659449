"""Policies that play so much alike that no race could tell them apart."""

from collections.abc import Iterable, Sequence

import numpy as np

from evoemo.policy import CUES, Cues, Policy
from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.evidence import cue_table
from evoemo.search.learning.features import HORIZON, Paths
from evoemo.search.learning.paths import SAMPLES, sample_paths

EMOTIONS_APART = 0.1  # the share of turns in which they may differ
TEMPERATURES_APART = 0.1  # on average
CUE_RATE = 0.3  # of the made-up cues that reactive policies are tried on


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
