"""Drives a search with made-up rewards."""

from evoemo.evolution.loop import SEARCHES
from evoemo.policy.cues import Cues, lateness
from evoemo.search.record import Record
from evoemo.search.settings import SearchSettings


def new_search(method="genetic", seed=0, **changes):
    settings = SearchSettings(**{"method": method, "population": 8, "generations": 50, **changes})
    return SEARCHES[method](settings, seed, SEARCHES[method].first_state(settings, seed))


def step(search, reward, turns=lambda place, case: 4, cases=5):
    """`reward` takes the policy's place, the case and the emotions played."""
    records = []
    for place, policy in enumerate(search.ask()):
        for case in range(cases):
            mood, played = policy.start(search.generation * 10**6 + place * cases + case), []
            for _ in range(turns(place, case)):
                played.append(mood.emotion)
                mood.advance()
            score = reward(place, case, played)
            cues = tuple(Cues(late=lateness(turn)) for turn in range(2, len(played) + 1))
            records.append(Record(policy.id, case, (*played,), cues, None if score is None else {"reward": score}))
    search.tell(records)
