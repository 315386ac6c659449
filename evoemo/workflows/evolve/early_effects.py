"""The effects in a checkpoint of format 1 or 2, whose evidence is a regression of final rewards on 110 features."""

from typing import Any

import numpy as np

from evoemo.policy import EMOTIONS, lateness
from evoemo.search.effects.rewards import Effects, summarise_effects
from evoemo.search.learning.posterior import Posterior
from evoemo.search.learning.regression import Fitting, regress

# Each emotion and transition, repeating the last emotion or the one before, each cue from `late` on, and the schedule.
_GROUPS = [(7, 0.3), (49, 0.1), (1, 0.2), (1, 0.1), (7, 0.4), *[(7, 0.1)] * 6, (3, 0.1)]
_UNITS, _SAME = np.eye(110), np.eye(7)
_SHOWING = _UNITS[:7] + _UNITS[7:56].reshape(7, 7, -1) + _SAME[..., None] * _UNITS[56]
_SHOWING = _SHOWING + _SAME[:, None, :, None] * _UNITS[57]  # by the last three emotions
_CUED = _UNITS[58:107].reshape(7, 7, -1)
_DISCOUNTS, _LATE = 0.8 ** np.arange(10), np.array([lateness(turn) for turn in range(2, 12)])
_REACH = 0.8 * _DISCOUNTS  # as guessed before any negotiation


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
