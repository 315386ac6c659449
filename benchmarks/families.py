"""Twelve families of simulated seller, for judging search methods. Each gives the sellers of one world."""

from dataclasses import dataclass, replace
from statistics import NormalDist

from evoemo import Move
from evoemo.agents.settings import SellerSimulator
from evoemo.agents.simulated import SimulatedSeller, sigmoid
from evoemo.policy.emotions import EMOTIONS
from evoemo.seeds import derive, uniforms


def _likes(rng, spread, states):
    return {emotion: rng.gauss(0, spread) for emotion in states[:-1]}  # nobody minds a neutral buyer


def _opposite(likes):
    return {emotion: -liking for emotion, liking in likes.items()}


def _settings(**kind):
    return SellerSimulator(**{"after": {}, "repetition": 0, **kind})


def _seller(**kind):
    return SimulatedSeller(_settings(**kind))


def single(rng, states=EMOTIONS):
    """Each emotion has an effect of its own."""
    return [_seller(likes=_likes(rng, 0.7, states))]


def order(rng, states=EMOTIONS):
    """What counts is which emotion follows which."""
    after = {before: {now: rng.gauss(0, 0.8) for now in states} for before in states}
    return [_seller(likes=_likes(rng, 0.2, states), after=after)]


def flip(rng, states=EMOTIONS):
    """What pleases early offends late."""
    likes = _likes(rng, 0.9, states)
    return [_seller(likes=likes, late_likes=_opposite(likes), late_turn=rng.choice([3, 4, 5]))]


def tiring(rng, states=EMOTIONS):
    """It remembers three turns, and tires of each repetition."""
    likes = {emotion: 0.5 + liking for emotion, liking in _likes(rng, 0.6, states).items()}
    return [_seller(likes=likes, repetition=-rng.uniform(0.6, 1.2), memory=3)]


def mixed(rng, states=EMOTIONS):
    """Two opposed types, whose words hint at which is which. A little is common to both."""
    likes, common = _likes(rng, 0.9, states), _likes(rng, 0.3, states)
    return [
        _seller(likes={emotion: own[emotion] + common[emotion] for emotion in own}, manner=manner)
        for own, manner in ((likes, "warm"), (_opposite(likes), "gruff"))
    ]


def noisy(rng, states=EMOTIONS):
    """Weak effects under heavy noise, and rare walk-aways."""
    return [_seller(likes=_likes(rng, 0.5, states), noise=2.0, temper=-6)]


@dataclass(frozen=True)
class GrudgingSeller(SimulatedSeller):
    grudges: dict  # the goodwill lost for good, each time that an emotion is shown

    def goodwill(self, emotions):
        return super().goodwill(emotions) - sum(self.grudges.get(emotion, 0) for emotion in emotions[:-1])


def grudge(rng, states=EMOTIONS):
    """It gives way most to two emotions, and holds each showing of them against the buyer ever after."""
    likes = _likes(rng, 0.5, states)
    pressing = rng.sample(sorted(likes), 2)
    likes |= {emotion: rng.uniform(1, 2) for emotion in pressing}
    return [GrudgingSeller(_settings(likes=likes), {emotion: rng.uniform(0.8, 1.6) for emotion in pressing})]


class FirmSeller(SimulatedSeller):
    def __call__(self, view):
        accept, leave, *_ = uniforms(view.seed, view.turn)
        goodwill, bid = self.goodwill(view.buyer_emotions), view.their_offer
        margin = (bid - view.limit) / (view.price - view.limit)
        if margin >= 0 and accept < sigmoid(goodwill - 2 + 2 * margin):
            return Move("Deal.", "accept")
        if leave < sigmoid(self.settings.temper - goodwill):
            return Move("I'll find another buyer.", "walk")
        return Move("My price is firm.", "offer", view.price)


def firm(rng, states=EMOTIONS):
    """Its price never moves. Emotions change only how soon it accepts an offer or walks away."""
    return [FirmSeller(_settings(likes=_likes(rng, 0.9, states), temper=-3))]


@dataclass(frozen=True)
class UnsharedSeller(SimulatedSeller):
    policy: str = ""  # the one that it meets

    def __call__(self, view):
        return super().__call__(replace(view, seed=derive(view.seed, self.policy)))


def unshared(rng, states=EMOTIONS):
    """It has likes and minds their order. As with a language model, no two policies meet the same noise."""
    after = {before: {now: rng.gauss(0, 0.3) for now in states} for before in states}
    return [UnsharedSeller(_settings(likes=_likes(rng, 0.7, states), after=after, noise=1.0))]


@dataclass(frozen=True)
class FaintSeller(UnsharedSeller):
    shares: dict | None = None  # of the gap, that it concedes after each emotion
    walks: dict | None = None  # the chances

    def __call__(self, view):
        noise, leave, *_ = uniforms(derive(view.seed, self.policy), view.turn)
        emotion, ask, bid = view.buyer_emotions[-1] or "neutral", view.own_offer or view.price, view.their_offer
        if leave < self.walks[emotion]:
            return Move("I'll find another buyer.", "walk")
        share = min(max(NormalDist(self.shares[emotion], 0.15).inv_cdf(noise), 0), 1)
        ask = min(ask, max(view.domain.round(ask - share * (ask - bid), view.price), view.limit))
        if bid >= view.limit and ask - bid <= 0.03 * view.price:
            return Move("Deal.", "accept")
        return Move("This is my price.", "offer", ask)


def faint(rng, states=EMOTIONS):
    """An emotion moves its concession by a few points of the gap. It walks away in 1.5% to 6% of turns."""
    shares = {emotion: rng.gauss(0.3, 0.04) for emotion in states}
    walks = {emotion: 0.015 * 4 ** rng.random() for emotion in states}
    return [FaintSeller(_settings(), shares=shares, walks=walks)]


@dataclass(frozen=True)
class TouchySeller(SimulatedSeller):
    sore: str  # the emotion at which it mostly leaves

    def __call__(self, view):
        if view.buyer_emotions[-1] == self.sore and uniforms(view.seed, view.turn, "sore")[0] < 0.7:
            return Move("I'll find another buyer.", "walk")
        return super().__call__(view)


def kinds(rng, states=EMOTIONS):
    """Four kinds that share some likes. Each has a sore point."""
    common = _likes(rng, 0.6, states)
    return [
        TouchySeller(
            _settings(likes={name: common[name] + own for name, own in _likes(rng, 0.4, states).items()}), sore
        )
        for sore in rng.sample(states[:-1], 4)
    ]


@dataclass(frozen=True)
class PatternSeller(SimulatedSeller):
    pattern: tuple

    def goodwill(self, emotions):
        return 2.0 if emotions[-3:] == self.pattern else -2.0


def pattern(rng, states=EMOTIONS):
    """It hardly moves, unless the last three turns showed three emotions in one order."""
    return [PatternSeller(_settings(temper=-6), tuple(rng.sample(states, 3)))]


def facing(seller, policy):
    """The seller, as one policy of a search meets it."""
    return replace(seller, policy=policy.id) if isinstance(seller, UnsharedSeller) else seller


_ALL = single, order, flip, tiring, mixed, noisy, grudge, firm, unshared, faint, kinds, pattern
FAMILIES = {family.__name__: family for family in _ALL}
