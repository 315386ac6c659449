"""What the posterior says of each emotion, transition and reaction, and what it can't tell apart."""

from itertools import combinations, product

import numpy as np

from evoemo.policy import CUES
from evoemo.search.evidence import Evidence
from evoemo.search.operators import Matrix
from evoemo.search.policy_values import DISCOUNTS
from evoemo.search.posterior import Posterior, fit_posterior
from evoemo.settings import Settings
from evoemo.stats.significance import ALPHA, critical_z


class Effect(Settings):
    """In reward, for one turn, with a plain 95% credible interval."""

    emotion: str
    given: str | None = None  # the emotion before it, or a cue
    effect: float
    low: float
    high: float
    clear: bool  # whether it differs from zero, allowing for how many of its kind there are


class Effects(Settings):
    negotiations: int
    emotions: tuple[Effect, ...]  # against a random emotion, best first
    alike: dict[str, tuple[str, ...]]  # for each emotion, those that the data can't tell it from
    transitions: tuple[Effect, ...]  # on top of the emotion's own effect, like the next
    reactions: tuple[Effect, ...]


def estimate_effects(evidence: Evidence) -> Effects:
    posterior, dynamics, states = fit_posterior(evidence), evidence.dynamics(), evidence.states
    showing, by_cue = evidence.features.showing, evidence.features.cued
    weights = dynamics.reach * DISCOUNTS
    usual = weights @ dynamics.shares @ dynamics.patterns / weights.sum()
    discount = float(weights.sum() / dynamics.reach.sum())  # of an average decision
    cued = discount * (by_cue - by_cue.mean(axis=1, keepdims=True))
    pairs = discount * (showing.mean(axis=0) - showing.mean(axis=(0, 2))[:, None])
    alone = pairs.mean(axis=0) + np.tensordot(usual, cued, 1)

    emotions = _estimate(posterior, alone, [(None, emotion) for emotion in states])
    rivals = list(combinations(range(len(states)), 2))
    gaps = np.array([alone[a] - alone[b] for a, b in rivals])
    named = _estimate(posterior, gaps, [(states[a], states[b]) for a, b in rivals])
    unclear = {frozenset((gap.given, gap.emotion)) for gap in named if not gap.clear}
    ranked = sorted(emotions, key=lambda one: -one.effect)
    names = [one.emotion for one in ranked]
    return Effects(
        negotiations=round(evidence.negotiations),
        emotions=(*ranked,),
        alike={name: tuple(other for other in names if {name, other} in unclear) for name in names},
        transitions=_estimate(posterior, pairs - pairs.mean(axis=0), list(product(states, states))),
        reactions=_estimate(posterior, cued, list(product(CUES, states))),
    )


def _estimate(posterior: Posterior, contrasts: Matrix, names: list[tuple[str | None, str]]) -> tuple[Effect, ...]:
    rows = contrasts.reshape(len(names), -1) * posterior.noise
    means, errors = rows @ posterior.mean, np.sqrt(((rows @ posterior.covariance) * rows).sum(axis=1))
    figures = np.column_stack([means, critical_z(ALPHA) * errors, critical_z(ALPHA / len(names)) * errors]).tolist()
    return tuple(
        Effect(given=given, emotion=emotion, effect=mean, low=mean - margin, high=mean + margin, clear=abs(mean) > bar)
        for (given, emotion), (mean, margin, bar) in zip(names, figures, strict=True)
    )
