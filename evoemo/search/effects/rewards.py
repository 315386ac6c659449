"""What the posterior says of each emotion, transition and reaction, and what it can't tell apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from evoemo.policy import CUES
from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.features import HORIZON, STAGES, Features
from evoemo.search.learning.posterior import Posterior
from evoemo.settings import Settings
from evoemo.stats.significance import ALPHA, critical_z

# The chance of a false "clear" is shared: half for the effects on moves, and a sixth for each of the three kinds here.
# Effects by seller are a family of their own, with a sixth more.
EACH_KIND = ALPHA / 6
DRAWS = 500


class Effect(Settings):
    """For one turn, with a plain 95% interval."""

    emotion: str
    given: str | None = None  # the emotion before it, or a cue
    effect: float
    low: float
    high: float
    clear: bool  # whether it differs from zero, allowing for how many effects are shown


@dataclass(frozen=True)
class Worths:
    """What each feature of a turn adds to the reward, to a first approximation."""

    mean: Matrix
    covariance: Matrix

    def of(self, features: Matrix) -> tuple[Matrix, Matrix]:
        """The mean and the standard deviation of what each row of features is worth."""
        return features @ self.mean, np.sqrt(((features @ self.covariance) * features).sum(axis=1).clip(0))


class Effects(Settings):
    """In reward."""

    negotiations: int
    emotions: tuple[Effect, ...]  # against a random emotion, best first
    alike: dict[str, tuple[str, ...]]  # for each emotion, those that the data can't tell it from
    transitions: tuple[Effect, ...]  # on top of the emotion's own effect, like the next
    reactions: tuple[Effect, ...]
    by_seller: dict[str, tuple[Effect, ...]] = {}  # like `emotions`, if there are several


def estimate_effects(posterior: Posterior) -> Effects:
    """The posterior should heed cues, and keep an open mind."""
    evidence, rng, states = posterior.evidence, np.random.default_rng(0), posterior.evidence.states
    slopes, draws = posterior.slopes, [posterior.mean, *(posterior.draw(rng) for _ in range(DRAWS))]
    shared = np.array([one.features @ slopes.T for one in draws])  # [draw, feature, seller]
    own = np.array([np.einsum("sne,se->ns", one.departures[: len(slopes)], slopes) for one in draws])
    overall = shared.mean(axis=2)
    overall[:, : len(states)] += own.mean(axis=2)
    alone, *rest = contrasts(posterior.features, posterior.reach, posterior.cues)
    found = summarise_effects(Worths(overall[0], np.cov(overall[1:].T)), states, evidence.negotiations, alone, *rest)
    if len({*posterior.sellers}) < 2:
        return found
    each, by_seller = alone @ shared + alone[:, : len(states)] @ own, {}
    for name, (mean, *drawn) in zip(posterior.sellers, np.moveaxis(each, 2, 0), strict=True):
        worths, names = Worths(mean, np.cov(np.transpose(drawn))), [(None, state) for state in states]
        effects = _estimate(worths, np.eye(len(states)), names, len(posterior.sellers))
        by_seller[name] = (*sorted(effects, key=lambda one: -one.effect),)
    return found.model_copy(update={"by_seller": by_seller})


def contrasts(features: Features, reach: Matrix, cues: Matrix) -> tuple[Matrix, Matrix, Matrix]:
    """The features of each emotion, [before, emotion] and [cue, emotion].

    They are of a turn picked at random, in a negotiation whose other emotions are random too.
    """
    n, unit = features.size, {name: features.units[group] for name, group in features.groups.items()}
    turns, stages = reach / reach.sum(), np.minimum(np.arange(HORIZON), STAGES)
    staged = np.concatenate([unit["emotion"], unit["stage"]]).reshape(STAGES + 1, n, -1).cumsum(axis=0)
    cued = np.array([staged[-1] - staged[1], *(unit[cue] for cue in CUES[1:])])
    pairs = unit["transition"].reshape(n, n, -1) + np.eye(n)[..., None] * (unit["repeat"][0] + unit["repeated emotion"])

    now = np.tensordot(turns, staged[stages], 1) + np.tensordot(turns @ cues.mean(axis=0)[:, 1:], cued[1:], 1)
    later = turns[1:].sum() * (pairs.mean(axis=0) + pairs.mean(axis=1) + unit["previous"])
    later += turns @ np.arange(HORIZON) * unit["earlier"]
    pairs = _centre(pairs) - _centre(pairs).mean(axis=0)
    return _centre(now + later), pairs, _centre(cued)


def _centre(features: Matrix) -> Matrix:
    """Against a random emotion."""
    return np.asarray(features - features.mean(axis=-2, keepdims=True))


def summarise_effects(
    worths: Worths, states: tuple[str, ...], negotiations: float, alone: Matrix, pairs: Matrix, cued: Matrix
) -> Effects:
    """From the features of each emotion, [before, emotion] and [cue, emotion]."""
    emotions = _estimate(worths, alone, [(None, emotion) for emotion in states])
    rivals = list(combinations(range(len(states)), 2))
    gaps = np.array([alone[a] - alone[b] for a, b in rivals])
    named = _estimate(worths, gaps, [(states[a], states[b]) for a, b in rivals])
    unclear = {frozenset((gap.given, gap.emotion)) for gap in named if not gap.clear}
    ranked = sorted(emotions, key=lambda one: -round(one.effect, 12))
    names = [one.emotion for one in ranked]
    return Effects(
        negotiations=round(negotiations),
        emotions=(*ranked,),
        alike={name: tuple(other for other in names if {name, other} in unclear) for name in names},
        transitions=_estimate(worths, pairs, list(product(states, states))),
        reactions=_estimate(worths, cued, list(product(CUES, states))),
    )


def _estimate(
    worths: Worths, features: Matrix, names: Sequence[tuple[str | None, str]], sellers: int = 1
) -> tuple[Effect, ...]:
    means, errors = worths.of(features.reshape(len(names), -1))
    figures = np.column_stack(
        [means, critical_z(ALPHA) * errors, critical_z(EACH_KIND / len(names) / sellers) * errors]
    ).tolist()
    return tuple(
        Effect(given=given, emotion=emotion, effect=mean, low=mean - margin, high=mean + margin, clear=abs(mean) > bar)
        for (given, emotion), (mean, margin, bar) in zip(names, figures, strict=True)
    )
