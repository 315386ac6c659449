"""Simulated logs for a world: honest ones, and ones in which tone only follows the seller's mood."""

import math
import random
from copy import copy
from dataclasses import dataclass

from benchmarks.bandits import Scripted
from benchmarks.traffic import converse
from benchmarks.worlds import MAX_TURNS
from evoemo.agents.settings import SellerSimulator
from evoemo.agents.simulated import SimulatedSeller
from evoemo.policy import EMOTIONS
from evoemo.policy.emotions import INSTRUCTIONS
from evoemo.scoring.objectives import ratio_reward
from evoemo.search.learning.unpaired import ConversationRecord
from evoemo.storage.logs import LogsFile

CHATS = 1000


@dataclass(frozen=True)
class MoodySeller(SimulatedSeller):
    mood: float

    def goodwill(self, emotions):
        return self.mood


def _chat(world, emotions, number):
    played = converse(world, Scripted(emotions), "logs", number)
    shown, prices = played.emotions_of("buyer"), [move.price for move in played.moves]
    return ConversationRecord(shown, (*prices[::2][: len(shown)],), (*prices[1::2],), ratio_reward(played))


def honest(world):
    """The world's own sellers, met with random emotions."""
    rng = random.Random(world.seed)
    chats = (_chat(world, rng.choices(EMOTIONS, k=MAX_TURNS), number) for number in range(CHATS))
    return LogsFile(source="honest", states=INSTRUCTIONS, conversations=(*chats,))


def misleading(world):
    """Each seller has a mood that no emotion changes. Some emotions come with a good mood, and some with a bad one."""
    rng, moody, chats = random.Random(world.seed), copy(world), []
    leanings = [rng.gauss(0, 1) for _ in EMOTIONS]
    for number in range(CHATS):
        moody.sellers = [MoodySeller(SellerSimulator(), mood := rng.gauss(0, 1))]
        emotions = rng.choices(EMOTIONS, [math.exp(mood * leaning) for leaning in leanings], k=MAX_TURNS)
        chats.append(_chat(moody, emotions, number))
    return LogsFile(source="misleading", states=INSTRUCTIONS, conversations=(*chats,))
