"""Six families of simulated seller, for judging search methods.

A world is one draw from a family. Seeds below `PUBLISHED` are for tuning, and the others for published figures.
"""

import random
from statistics import fmean

from evoemo.agents.settings import BuyerSimulator, SellerSimulator
from evoemo.agents.simulated import SimulatedBuyer, SimulatedSeller
from evoemo.market.scenarios import ScenarioSettings, make_scenarios
from evoemo.market.sources import load_source
from evoemo.negotiation.moves import Candidate, Match
from evoemo.negotiation.protocols.alternating import Alternating
from evoemo.negotiation.state import cues_in
from evoemo.policy.emotions import EMOTIONS
from evoemo.scoring.objectives import ratio_reward
from evoemo.search.record import record_of
from evoemo.seeds import derive

PUBLISHED = 1000
MAX_TURNS = 30
BUYER = SimulatedBuyer(BuyerSimulator())
SCENARIOS = make_scenarios(load_source("sample"), ScenarioSettings())


def _likes(rng, spread):
    return {emotion: rng.gauss(0, spread) for emotion in EMOTIONS[:-1]}  # nobody minds a neutral buyer


def _opposite(likes):
    return {emotion: -liking for emotion, liking in likes.items()}


def single(rng):
    """Each emotion has an effect of its own."""
    return [{"likes": _likes(rng, 0.7)}]


def order(rng):
    """What counts is which emotion follows which."""
    after = {before: {now: rng.gauss(0, 0.8) for now in EMOTIONS} for before in EMOTIONS}
    return [{"likes": _likes(rng, 0.2), "after": after}]


def flip(rng):
    """What pleases early offends late."""
    likes = _likes(rng, 0.9)
    return [{"likes": likes, "late_likes": _opposite(likes), "late_turn": rng.choice([3, 4, 5])}]


def tiring(rng):
    """It remembers three turns, and tires of each repetition."""
    likes = {emotion: 0.5 + liking for emotion, liking in _likes(rng, 0.6).items()}
    return [{"likes": likes, "repetition": -rng.uniform(0.6, 1.2), "memory": 3}]


def mixed(rng):
    """Two opposed types, whose words hint at which is which. A little is common to both."""
    likes, common = _likes(rng, 0.9), _likes(rng, 0.3)
    return [
        {"likes": {emotion: own[emotion] + common[emotion] for emotion in own}, "manner": manner}
        for own, manner in ((likes, "warm"), (_opposite(likes), "gruff"))
    ]


def noisy(rng):
    """Weak effects under heavy noise, and rare walk-aways."""
    return [{"likes": _likes(rng, 0.5), "noise": 2.0, "temper": -6}]


FAMILIES = {family.__name__: family for family in (single, order, flip, tiring, mixed, noisy)}


class World:
    def __init__(self, family, seed):
        self.seed = derive(seed, family)
        kinds = FAMILIES[family](random.Random(self.seed))
        self.sellers = [SimulatedSeller(SellerSimulator(**{"after": {}, "repetition": 0, **kind})) for kind in kinds]

    def play(self, policy, purpose, case):
        """Every policy meets the same scenario, seller and noise in one case."""
        seed = derive(self.seed, purpose, case)
        match = Match(
            f"{purpose}/{policy.id}/{case}", Candidate(policy), SCENARIOS[seed % len(SCENARIOS)], seed, "simulated"
        )
        return Alternating(MAX_TURNS).negotiate(match, BUYER, self.sellers[case % len(self.sellers)])

    def record(self, policy, case):
        transcript = self.play(policy, "search", case)
        return record_of(transcript, cues_in(transcript, "buyer"), {"reward": ratio_reward(transcript)})

    def reward(self, policy, purpose, cases):
        return fmean(ratio_reward(self.play(policy, purpose, case)) for case in cases)
