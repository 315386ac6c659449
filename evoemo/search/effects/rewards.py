"""What the posterior says of each emotion, transition and reaction, and what it can't tell apart."""

from itertools import combinations, product

import numpy as np

from evoemo.policy import CUES
from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.evidence import Evidence
from evoemo.search.learning.features import HORIZON, STAGES
from evoemo.search.learning.paths import Dynamics
from evoemo.search.learning.posterior import Posterior, fit_posterior
from evoemo.settings import Settings
from evoemo.stats.significance import ALPHA, critical_z

# The chance of a false "clear" is shared: half for the effects on moves, and a sixth for each of the three kinds here.
EACH_KIND = ALPHA / 6


class Effect(Settings):
    """For one turn, with a plain 95% interval."""

    emotion: str
    given: str | None = None  # the emotion before it, or a cue
    effect: float
    low: float
    high: float
    clear: bool  # whether it differs from zero, allowing for how many effects are shown


class Effects(Settings):
    """In reward."""

    negotiations: int
    emotions: tuple[Effect, ...]  # against a random emotion, best first
    alike: dict[str, tuple[str, ...]]  # for each emotion, those that the data can't tell it from
    transitions: tuple[Effect, ...]  # on top of the emotion's own effect, like the next
    reactions: tuple[Effect, ...]


def estimate_effects(evidence: Evidence) -> Effects:
    """Of a turn picked at random, in a negotiation whose other emotions are random too."""
    dynamics, n = Dynamics.of(evidence), len(evidence.states)
    unit = {name: evidence.features.units[group] for name, group in evidence.features.groups.items()}
    turns, stages = dynamics.reach / dynamics.reach.sum(), np.minimum(np.arange(HORIZON), STAGES)
    staged = np.concatenate([unit["emotion"], unit["stage"]]).reshape(STAGES + 1, n, -1).cumsum(axis=0)
    cued = np.array([staged[-1] - staged[1], *(unit[cue] for cue in CUES[1:])])
    pairs = unit["transition"].reshape(n, n, -1) + np.eye(n)[..., None] * (unit["repeat"][0] + unit["repeated emotion"])

    now = np.tensordot(turns, staged[stages], 1) + np.tensordot(turns @ dynamics.cues.mean(axis=0)[:, 1:], cued[1:], 1)
    later = turns[1:].sum() * (pairs.mean(axis=0) + pairs.mean(axis=1) + unit["previous"])
    later += turns @ np.arange(HORIZON) * unit["earlier"]
    pairs = _centre(pairs) - _centre(pairs).mean(axis=0)
    return summarise_effects(
        fit_posterior(evidence), evidence.states, evidence.negotiations, _centre(now + later), pairs, _centre(cued)
    )


def _centre(features: Matrix) -> Matrix:
    """Against a random emotion."""
    return np.asarray(features - features.mean(axis=-2, keepdims=True))


def summarise_effects(
    posterior: Posterior, states: tuple[str, ...], negotiations: float, alone: Matrix, pairs: Matrix, cued: Matrix
) -> Effects:
    """From the features of each emotion, [before, emotion] and [cue, emotion]."""
    emotions = _estimate(posterior, alone, [(None, emotion) for emotion in states])
    rivals = list(combinations(range(len(states)), 2))
    gaps = np.array([alone[a] - alone[b] for a, b in rivals])
    named = _estimate(posterior, gaps, [(states[a], states[b]) for a, b in rivals])
    unclear = {frozenset((gap.given, gap.emotion)) for gap in named if not gap.clear}
    ranked = sorted(emotions, key=lambda one: -one.effect)
    names = [one.emotion for one in ranked]
    return Effects(
        negotiations=round(negotiations),
        emotions=(*ranked,),
        alike={name: tuple(other for other in names if {name, other} in unclear) for name in names},
        transitions=_estimate(posterior, pairs, list(product(states, states))),
        reactions=_estimate(posterior, cued, list(product(CUES, states))),
    )


def _estimate(posterior: Posterior, contrasts: Matrix, names: list[tuple[str | None, str]]) -> tuple[Effect, ...]:
    means, errors = posterior.of(contrasts.reshape(len(names), -1))
    figures = np.column_stack([means, critical_z(ALPHA) * errors, critical_z(EACH_KIND / len(names)) * errors]).tolist()
    return tuple(
        Effect(given=given, emotion=emotion, effect=mean, low=mean - margin, high=mean + margin, clear=abs(mean) > bar)
        for (given, emotion), (mean, margin, bar) in zip(names, figures, strict=True)
    )
