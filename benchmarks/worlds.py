"""A world is one draw from a family of sellers. Seeds below `PUBLISHED` are for tuning, and the others for figures."""

import random
from statistics import fmean

from benchmarks.families import FAMILIES, facing
from evoemo.agents.settings import BuyerSimulator
from evoemo.agents.simulated import BUYER_REMARKS, SimulatedBuyer, remarks_of
from evoemo.domain import MARKETPLACE
from evoemo.market.scenarios import ScenarioSettings, make_scenarios
from evoemo.market.sources import load_source
from evoemo.negotiation.moves import Candidate, Match
from evoemo.negotiation.protocols.alternating import Alternating
from evoemo.negotiation.state import cues_in
from evoemo.policy import EMOTIONS
from evoemo.policy.states import KNOWN_STATES
from evoemo.scoring.objectives import ratio_reward
from evoemo.search.record import record_of
from evoemo.seeds import derive

PUBLISHED = 2000
MAX_TURNS = 30
SCENARIOS = [*make_scenarios(load_source("sample"), ScenarioSettings())]


def recorded(transcript):
    return record_of(transcript, cues_in(transcript, "buyer"), {"reward": ratio_reward(transcript)})


class World:
    def __init__(self, family, seed, states=EMOTIONS):
        """The last of `states` is the neutral one."""
        self.seed, self.states = derive(seed, family), states
        self.sellers = FAMILIES[family](random.Random(self.seed), states)
        remarks = remarks_of({name: KNOWN_STATES[name] for name in states}, MARKETPLACE, BUYER_REMARKS)
        self.buyer = SimulatedBuyer(BuyerSimulator(), remarks=remarks)

    def play(self, policy, purpose, case):
        """Every policy meets the same scenario and seller in one case. To measure true rewards, all share noise."""
        seed, seller = derive(self.seed, purpose, case), self.sellers[number := case % len(self.sellers)]
        match = Match(
            f"{purpose}/{policy.id}/{case}",
            Candidate(policy),
            SCENARIOS[seed % len(SCENARIOS)],
            seed,
            f"seller {number}",
        )
        seller = facing(seller, policy) if purpose in ("search", "race") else seller
        return Alternating(MAX_TURNS).negotiate(match, self.buyer, self.as_agent(seller))

    def as_agent(self, seller):
        return seller

    def record(self, policy, case):
        return recorded(self.play(policy, "search", case))

    def reward(self, policy, purpose, cases):
        return fmean(ratio_reward(self.play(policy, purpose, case)) for case in cases)
