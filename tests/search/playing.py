"""Drives a search with made-up rewards."""

from evoemo.policy.cues import Cues, lateness
from evoemo.runs.loop import METHODS
from evoemo.search.record import Record
from evoemo.search.settings import SearchSettings


def new_search(method="genetic", seed=0, **changes):
    settings = SearchSettings(**{"method": method, "population": 8, "generations": 50, **changes})
    return METHODS[method](settings, seed, METHODS[method].first_state(settings, seed))


def step(search, reward, turns=lambda place, slot: 4, slots=5):
    """`reward` takes the policy's place, the slot and the emotions played."""
    records = []
    for place, policy in enumerate(search.ask()):
        for slot in range(slots):
            mood, played = policy.start(search.generation * 10**6 + place * slots + slot), []
            for _ in range(turns(place, slot)):
                played.append(mood.emotion)
                mood.advance()
            score = reward(place, slot, played)
            cues = tuple(Cues(late=lateness(turn)) for turn in range(2, len(played) + 1))
            records.append(Record(policy.id, slot, (*played,), cues, None if score is None else {"reward": score}))
    search.tell(records)
