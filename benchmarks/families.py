"""Nine families of simulated seller, for judging search methods. Each gives the sellers of one world."""

from dataclasses import dataclass, replace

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


def facing(seller, policy):
    """The seller, as one policy of a search meets it."""
    return replace(seller, policy=policy.id) if isinstance(seller, UnsharedSeller) else seller


FAMILIES = {family.__name__: family for family in (single, order, flip, tiring, mixed, noisy, grudge, firm, unshared)}
