"""Real traffic, simulated: each seller of a world is met once, and its reward comes late."""

import random
import tempfile
from collections import defaultdict
from contextlib import closing, contextmanager
from copy import copy
from dataclasses import replace
from pathlib import Path

import evoemo
from benchmarks.families import facing
from benchmarks.worlds import MAX_TURNS, SCENARIOS
from evoemo.documents import store
from evoemo.negotiation.moves import Candidate, Match
from evoemo.negotiation.protocols.alternating import Alternating
from evoemo.scoring.objectives import ratio_reward
from evoemo.seeds import derive
from evoemo.storage.logs import LOGS

MOST_DELAY = 100  # conversations that begin before a reward comes. Each delay is uniform from none to this.


class Steered:
    """Stands for a policy and its mood in the protocol, while a learner chooses each turn."""

    id, role, reacts = "live", "buyer", True

    def __init__(self, begin, prices):
        self._begin, self._prices = begin, prices

    def start(self, seed, listed_price):
        self._mood = self._begin(listed_price if self._prices else None)
        return self

    def advance(self, seller_price, buyer_price, seller_message):
        self._mood.advance(**{"seller_price": seller_price, "buyer_price": buyer_price} if self._prices else {})

    emotion = property(lambda self: self._mood.emotion)
    instruction = property(lambda self: self._mood.instruction)
    played_temperature = property(lambda self: self._mood.temperature or 0.7)


def converse(world, policy, purpose, number):
    seed, seller = derive(world.seed, purpose, number), world.sellers[number % len(world.sellers)]
    match = Match(f"{purpose}/{number}", Candidate(policy), SCENARIOS[seed % len(SCENARIOS)], seed, "seller")
    return Alternating(MAX_TURNS).negotiate(match, world.buyer, facing(seller, policy))


def traffic(world_at, learner, count, prices=True, reward_of=ratio_reward):
    """Yields each conversation's number and reward as it ends. `learner` has a live study's calls."""
    delays, due = random.Random(world_at(0).seed), defaultdict(list)
    for number in range(count):
        steered = Steered(lambda listed, number=number: learner.start(number, listed_price=listed), prices)
        reward = reward_of(converse(world_at(number), steered, "traffic", number))
        due[number + delays.randint(0, MOST_DELAY)].append((number, reward))
        for report in due.pop(number, ()):
            learner.finish(*report)
        yield number + 1, reward


class Repeatable:
    """A live study that learns at once."""

    def __init__(self, study):
        self.study, self.start = study, study.start

    def finish(self, number, reward):
        self.study.finish(number, reward)
        self.study.learn()

    def best(self):
        return self.study.best


@contextmanager
def new_study(world, logs=None):
    with tempfile.TemporaryDirectory() as folder:
        if logs:
            store(Path(folder, "logs", LOGS), logs)
        with closing(evoemo.live(Path(folder, "study"), seed=world.seed, prior=logs and Path(folder, "logs"))) as study:
            yield Repeatable(study)


def with_reversed_likes(world):
    def opposite(seller):
        likes = {state: -liking for state, liking in seller.settings.likes.items()}
        return replace(seller, settings=seller.settings.model_copy(update={"likes": likes}))

    other = copy(world)
    other.sellers = [*map(opposite, world.sellers)]
    return other
