"""What the posterior says of each emotion, transition and reaction, and what it can't tell apart."""

from itertools import combinations, product

import numpy as np

from evoemo.policy.cues import CUES
from evoemo.policy.emotions import EMOTIONS
from evoemo.search.evidence import Evidence
from evoemo.search.features import CUED, SHOWING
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
    posterior, dynamics = fit_posterior(evidence), evidence.dynamics()
    weights = dynamics.reach * DISCOUNTS
    usual = weights @ dynamics.shares @ dynamics.patterns / weights.sum()
    stake = float(weights.sum() / dynamics.reach.sum())  # of an average decision
    cued = stake * (CUED - CUED.mean(axis=1, keepdims=True))
    pairs = stake * (SHOWING.mean(axis=0) - SHOWING.mean(axis=(0, 2))[:, None])
    alone = pairs.mean(axis=0) + np.tensordot(usual, cued, 1)

    emotions = _estimate(posterior, alone, [(None, emotion) for emotion in EMOTIONS])
    rivals = list(combinations(range(len(EMOTIONS)), 2))
    gaps = np.array([alone[a] - alone[b] for a, b in rivals])
    named = _estimate(posterior, gaps, [(EMOTIONS[a], EMOTIONS[b]) for a, b in rivals])
    unclear = {frozenset((gap.given, gap.emotion)) for gap in named if not gap.clear}
    ranked = sorted(emotions, key=lambda one: -one.effect)
    names = [one.emotion for one in ranked]
    return Effects(
        negotiations=round(evidence.negotiations),
        emotions=(*ranked,),
        alike={name: tuple(other for other in names if {name, other} in unclear) for name in names},
        transitions=_estimate(posterior, pairs - pairs.mean(axis=0), list(product(EMOTIONS, EMOTIONS))),
        reactions=_estimate(posterior, cued, list(product(CUES, EMOTIONS))),
    )


def _estimate(posterior: Posterior, contrasts: Matrix, names: list[tuple[str | None, str]]) -> tuple[Effect, ...]:
    rows = contrasts.reshape(len(names), -1) * posterior.noise
    means, errors = rows @ posterior.mean, np.sqrt(((rows @ posterior.covariance) * rows).sum(axis=1))
    plain, strict = critical_z(ALPHA), critical_z(ALPHA / len(names))
    return tuple(
        Effect(
            given=given,
            emotion=emotion,
            effect=mean,
            low=mean - plain * error,
            high=mean + plain * error,
            clear=abs(mean) > strict * error,
        )
        for (given, emotion), mean, error in zip(names, means.tolist(), errors.tolist(), strict=True)
    )
