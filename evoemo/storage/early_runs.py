"""Two things that a guided run from before format 3 has, but did not store. Nothing here may change.

One is its first generation, until that had ended. It must come out the same, or its paid calls would be made again.
The other is the effects that it showed, which it worked out from a regression of final rewards on 110 features.
"""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from evoemo.policy import CUES, EMOTIONS, MOST_SHIFT, Schedule, lateness
from evoemo.search.breeding import initial_population
from evoemo.search.effects import Effects, summarise_effects
from evoemo.search.genome import Genome
from evoemo.search.operators import Matrix, bounded_schedule, log_odds
from evoemo.search.posterior import Posterior
from evoemo.search.regression import Fitting, regress
from evoemo.search.settings import SearchSettings
from evoemo.seeds import derive

# Each emotion and transition, repeating the last emotion or the one before, each cue from `late` on, and the schedule.
_GROUPS = [(7, 0.3), (49, 0.1), (1, 0.2), (1, 0.1), (7, 0.4), *[(7, 0.1)] * 6, (3, 0.1)]
_UNITS, _SAME = np.eye(110), np.eye(7)
_SHOWING = _UNITS[:7] + _UNITS[7:56].reshape(7, 7, -1) + _SAME[..., None] * _UNITS[56]
_SHOWING = _SHOWING + _SAME[:, None, :, None] * _UNITS[57]  # by the last three emotions
_CUED = _UNITS[58:107].reshape(7, 7, -1)
_DISCOUNTS, _LATE = 0.8 ** np.arange(10), np.array([lateness(turn) for turn in range(2, 12)])
_REACH = 0.8 * _DISCOUNTS  # as guessed before any negotiation


def early_founders(settings: SearchSettings, seed: int, inherited: Sequence[Genome]) -> tuple[Genome, ...]:
    genomes = initial_population(settings, derive(seed, "founders"), EMOTIONS, inherited)
    if settings.retention == 1:
        return (*genomes,)
    kept, fresh, (sizes, guesses) = genomes[: len(inherited)], genomes[len(inherited) :], zip(*_GROUPS, strict=True)
    draws = np.random.default_rng(derive(seed, "draws", 0)).normal(size=(len(fresh), 110)) * np.repeat(guesses, sizes)
    return *kept, *(_founder(genome, weights, settings) for genome, weights in zip(fresh, draws, strict=True))


def _founder(genome: Genome, weights: Matrix, settings: SearchSettings) -> Genome:
    from scipy.special import log_softmax, softmax

    kept, showing, late = settings.retention, _SHOWING @ weights, _CUED[0] @ weights
    logits, shifts = log_odds([(genome.matrix, {})])[0][0] / settings.transition_temperature, np.zeros((7, 7))
    cued = (late - late.mean()) * settings.reactive
    for _ in range(3):
        moves, ahead = softmax(logits + _LATE[:, None, None] * shifts[0], axis=-1), np.zeros((11, 7, 7))
        for t in reversed(range(10)):
            ahead[t] = ((_DISCOUNTS[t] * (showing + _LATE[t] * late) + 0.8 * ahead[t + 1]) * moves[t]).sum(axis=-1)
        state, total, weight = np.outer(_SAME[6], _SAME[6]), np.zeros((7, 7)), np.zeros((7, 1))
        for t in range(10):
            visits, now = _REACH[t] * (state + 1e-3), showing + (not settings.reactive) * _LATE[t] * late
            total += (visits[..., None] * (_DISCOUNTS[t] * now + 0.8 * ahead[t + 1])).sum(axis=0)
            weight += _DISCOUNTS[t] * visits.sum(axis=0)[:, None]
            state = state.sum(axis=0)[:, None] * moves[t]
        step = (1 - kept) * 12 / np.sqrt((total / weight).var(axis=1).mean() + cued.var())
        logits = log_softmax(kept * logits + step * total / weight, axis=1).clip(-MOST_SHIFT)
        shifts[0] = (kept * shifts[0] + step * cued).clip(-MOST_SHIFT, MOST_SHIFT)
    grid = product(zip(np.linspace(-1, 1, 7), np.linspace(0.1, 1, 7), strict=True), [(-1, 0.0), (1, 0.3)])
    (_, start), (_, decay) = max(grid, key=lambda one: float(weights[-3:] @ (one[0][0], one[0][0] ** 2, one[1][0])))
    old, best = genome.schedule, Schedule(start=start, decay=decay)
    moved = bounded_schedule(kept * old.start + (1 - kept) * best.start, kept * old.decay + (1 - kept) * best.decay)
    genes = {
        "matrix": tuple(map(tuple, softmax(logits * settings.transition_temperature, axis=1).tolist())),
        "reactions": dict(zip(CUES, map(tuple, shifts.tolist()), strict=True)) if settings.reactive else {},
        "schedule": moved if settings.schedule == "evolved" else old,
    }
    return genome.model_copy(update=genes | {"operators": (*genome.operators, "Bayesian update")})


def early_effects(stored: dict[str, Any]) -> Effects:
    gram, lower = np.zeros_like(_UNITS), np.tril_indices(110)
    gram[lower] = gram.T[lower] = stored["gram"]
    fit = regress(gram, np.array(stored["moments"]), stored["squares"], stored["freedom"], _GROUPS, Fitting(8))
    seen = [(t, text.split(), count) for t, counts in enumerate(stored["cues"]) for text, count in counts.items()]
    seen += [(t, [late] + [0] * 6, _REACH[t]) for t, late in enumerate(_LATE)]
    turns, cues, counts = (np.array(column, dtype=float) for column in zip(*seen, strict=True))
    weights = counts * 0.8**turns
    discount = weights.sum() / counts.sum()
    cued = discount * (_CUED - _CUED.mean(axis=1, keepdims=True))
    pairs = discount * (_SHOWING.mean(axis=0) - _SHOWING.mean(axis=(0, 2))[:, None])
    alone = pairs.mean(axis=0) + np.tensordot(weights @ cues / weights.sum(), cued, 1)
    contrasts = alone, pairs - pairs.mean(axis=0), cued
    return summarise_effects(Posterior(fit.mean, fit.covariance), EMOTIONS, stored["negotiations"], *contrasts)
