"""Drives a search with made-up rewards."""

from evoemo.policy.cues import Cues, lateness
from evoemo.policy.emotions import EMOTIONS
from evoemo.search.record import Record
from evoemo.search.registry import SEARCHES
from evoemo.search.search import StartingPoint
from evoemo.search.settings import SearchSettings


def new_search(method="genetic", seed=0, states=EMOTIONS, **changes):
    settings = SearchSettings(**{"method": method, "population": 8, "generations": 50, **changes})
    return SEARCHES[method](settings, seed, StartingPoint(states))


def step(search, reward, turns=lambda place, case: 4, cases=5):
    """`reward` takes the policy's place, the case and the emotions played."""
    records = []
    for place, policy in enumerate(search.ask()):
        for case in range(cases):
            mood, played = policy.start(search.state.generation * 10**6 + place * cases + case), []
            for _ in range(turns(place, case)):
                played.append(mood.emotion)
                mood.advance()
            score = reward(place, case, played)
            cues = tuple(Cues(late=lateness(turn)) for turn in range(2, len(played) + 1))
            records.append(
                Record(policy.id, case, (*played,), cues, None if score is None else {"reward": score, "honesty": 3.0})
            )
    search.tell(records)
