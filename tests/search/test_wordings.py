import random

import numpy as np
import pytest

from evoemo.policy import Wording
from evoemo.search.breeding.generations import initial_population, offspring
from evoemo.search.breeding.genome import Member
from evoemo.search.settings import SearchSettings
from evoemo.search.wording.contest import Proposal, inheritance
from evoemo.search.wording.prompts import OWN, PromptSearch, PromptState, Trial

STATES = ("calm", "sad")


def wording(name, state="sad", parent=""):
    return Wording(id=name, state=state, text=name, parent=parent)


def test_a_wordings_effect_lies_around_its_parents_and_the_runs_own_has_none():
    rows = inheritance([wording("w1-0"), wording("w2-0", parent="w1-0"), wording("w2-1", "calm", "w1-0")])
    assert np.allclose(rows, [[0, 0, 0, 0], [1, 0, 0, 1], [0.7, 1, 0, 1], [0, 0, 1, 1]])


def test_crossover_mixes_the_parents_wordings_state_by_state():
    settings = SearchSettings(population=2, crossover=1)
    genes = [{state: wording(name, state) for state in STATES} for name in "ab"]
    genomes = zip(initial_population(settings, 0, STATES, ()), genes, strict=True)
    parents = [Member(genome=one.model_copy(update={"wordings": own}), fitness=0) for one, own in genomes]
    children = offspring(parents, {}, settings, 40, 1, 0)
    assert {"".join(child.wordings[state].text for state in STATES) for child in children} == {"aa", "ab", "ba", "bb"}


def searched(seed, kinds):
    """Each kind of prompt has its chance of a sale, its profit in one, and its chance of a fault."""
    search, rng, kind_of = PromptSearch(500, 8, seed, PromptState()), random.Random(seed), {OWN: OWN}
    while not search.finished:
        new = [one.model_copy(update={"text": one.id}) for one in search.to_rewrite()]
        kind_of |= {one.id: rng.choice([name for name in kinds if name != OWN]) for one in new}
        search.add_wordings([Proposal(wording=one) for one in new])
        trials, eagerness = [], [rng.random() for _ in range(8)]
        for name in (one.id if one else OWN for one in search.ask()):
            sale, profit, fault = kinds[kind_of[name]]
            for case, eager in enumerate(eagerness):
                figures = {"profit": profit * ((eager + rng.uniform(0, 0.3)) % 1 < sale), "fault": rng.random() < fault}
                trials.append(Trial(prompt=name, round=search.state.rounds, case=case, **figures))
        search.tell(trials)
    assert len(search.state.trials) <= 500
    return search.state.leader and kind_of[search.state.leader.id]


LEAKY, REFUSER = (0.5, 0.5, 0.3), (0, 0, 0)


@pytest.mark.parametrize(
    ("kinds", "winners"),
    [
        ({"refuser": REFUSER}, {None}),
        ({"refuser": REFUSER, "giveaway": (0.5, 0.05, 0)}, {None}),
        ({"refuser": REFUSER, "same": LEAKY, "sound": (0.5, 0.5, 0)}, {"sound"}),
        ({"greedy": (0.5, 1, 0.15), "sound": (0.5, 0.45, 0)}, {"sound"}),
        ({"worse": (0.5, 0.5, 0.7)}, {None}),
    ],
)
def test_a_prompt_wins_only_if_it_sells_and_no_profit_makes_up_for_a_fault(kinds, winners):
    found = [searched(seed, kinds | {OWN: LEAKY}) for seed in range(10)]
    assert sum(one in winners for one in found) >= 9 and "refuser" not in found, found
