"""The emotions that policies would show."""

from collections.abc import Iterable, Sequence

import numpy as np

from evoemo.policy import CUES, Cues, Policy
from evoemo.search.breeding.operators import Matrix, log_odds
from evoemo.search.learning.evidence import cue_table
from evoemo.search.learning.features import HORIZON, Paths

SAMPLES = 64  # negotiations in which twins are compared
EMOTIONS_APART = 0.1  # the share of turns in which they may differ
TEMPERATURES_APART = 0.1  # on average
CUE_RATE = 0.3  # of the made-up cues that reactive policies are tried on


def sample_paths(policies: Sequence[Policy], cues: Matrix, rows: Paths | None = None) -> Paths:
    """[policy, negotiation, turn], with all of `cues` or each policy's `rows` of them. The chance never changes."""
    logits, shifts = log_odds([(policy.transitions, policy.reactions) for policy in policies])
    chance = np.random.default_rng(0).gumbel(size=(len(cues), HORIZON, logits.shape[-1]))
    own = slice(None) if rows is None else rows
    return follow(np.array([policy.opening for policy in policies]), logits, shifts, cues[own], chance[own])


def follow(openings: Paths, logits: Matrix, shifts: Matrix, cues: Matrix, chance: Matrix | None = None) -> Paths:
    """[policy, negotiation, turn]: the likeliest emotions or, with Gumbel noise as `chance`, drawn ones."""
    paths, own = np.empty((len(openings), cues.shape[-3], HORIZON), dtype=np.intp), np.arange(len(openings))[:, None]
    paths[..., 0] = openings[:, None]
    for turn in range(1, HORIZON):
        odds = logits[own, paths[..., turn - 1]] + cues[..., turn, :] @ shifts
        paths[..., turn] = (odds if chance is None else odds + chance[..., turn, :]).argmax(axis=-1)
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
