import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evoemo.policy.cues import Cues
from evoemo.policy.emotions import EMOTIONS
from evoemo.policy.policy import next_probabilities
from evoemo.search.breeding import operators
from tests.search.playing import new_search, step


def test_the_bayesian_update_matches_an_example_worked_on_paper():
    counts = operators.transition_counts([[6, 0, 0], [6, 0], [6, 3]], 7)
    updated = operators.bayesian_update(np.full((7, 7), 1 / 7), counts, retention=0.6, smoothing=1)
    assert updated[6] == pytest.approx([0.6 / 7 + 0.4 * n / 10 for n in (3, 1, 1, 2, 1, 1, 1)])
    assert updated[3] == pytest.approx([1 / 7] * 7)


def test_the_transition_temperature_sharpens_rows():
    assert operators.apply_temperature(np.array([[0.75, 0.25]]), 0.5)[0] == pytest.approx([0.9, 0.1])


def test_softmax_uses_the_spread_and_is_uniform_without_one():
    assert operators.softmax_weights([0.1, 0.3]) == pytest.approx([math.exp(-2), 1])
    assert operators.softmax_weights([0, 0, 0]) == [1, 1, 1]


@settings(max_examples=40)
@given(
    st.integers(0, 99),
    st.fixed_dictionaries(
        {
            "population": st.integers(2, 9),
            "selection": st.sampled_from(["softmax", "tournament"]),
            "method": st.sampled_from(["genetic", "guided"]),
            "reactive": st.booleans(),
            "transition_temperature": st.sampled_from([0.05, 0.9, 10]),
            "elitism": st.floats(0, 0.99),
            **{name: st.floats(0, 1) for name in ("crossover", "mutation", "retention")},
        }
    ),
    st.lists(st.none() | st.just(0.0) | st.floats(-1e6, 1e6), min_size=1, max_size=9),
)
@pytest.mark.slow
def test_any_settings_and_scores_breed_valid_policies_with_true_parents(seed, changes, scores):
    search = new_search(seed=seed, **changes)
    for born in (1, 2):
        before = {genome.id: genome for genome in search.state.upcoming}
        step(search, lambda place, *_: scores[place % len(scores)])
        after = search.state.upcoming
        assert len({genome.id for genome in after}) == changes["population"]
        for genome in after:
            assert np.sum(genome.matrix, axis=1) == pytest.approx(1)
            assert 0.1 <= genome.schedule.start <= 1 and 0 <= genome.schedule.decay <= 0.3
            if genome.born < born:
                assert genome == before[genome.id]
                continue
            assert set(genome.parents) <= before.keys()
            assert len(set(genome.parents)) == 1 + ("crossover" in genome.operators)
            if not {"matrix mutation", "Bayesian update"} & set(genome.operators):
                assert all(row in [before[p].matrix[i] for p in genome.parents] for i, row in enumerate(genome.matrix))


def test_a_lucky_elite_is_evaluated_again_and_loses_its_place():
    search = new_search()
    step(search, lambda place, *_: 9.0 if place == 3 else 0.1)
    assert search.ask()[0].id == "g0-3"
    step(search, lambda place, *_: 0.0 if place == 0 else 0.1)
    assert search.ranked()[-1].id == "g0-3"


@pytest.mark.parametrize("method", ["genetic", "guided"])
def test_a_mostly_void_policy_ranks_last_however_well_the_rest_went(method):
    search = new_search(method)
    step(search, lambda place, scenario, _: (9.0 if scenario < 2 else None) if place == 0 else -1.0)
    assert search.state.evaluated[-1].genome.id == "g0-0"
    assert not any("g0-0" in (genome.id, *genome.parents) for genome in search.state.upcoming)


def test_the_search_stops_when_patience_runs_out():
    search = new_search(patience=2)
    for best in (0.1, 0.105, 0.2, 0.1, 0.209):
        assert not search.finished
        step(search, lambda *_, best=best: best)
    assert search.finished


@pytest.mark.parametrize("method", ["genetic", "guided"])
def test_breeding_neither_reads_nor_disturbs_the_global_generator(method):
    states = []
    for seed in (1, 2):
        random.seed(seed)
        before, search = random.getstate(), new_search(method)
        step(search, lambda place, *_: place)
        assert random.getstate() == before
        states.append(search.state)
    assert states[0] == states[1]


@pytest.mark.parametrize("selection", ["softmax", "tournament"])
def test_the_search_finds_a_planted_emotion(selection):
    search = new_search(population=20, selection=selection, patience=None)
    for _ in range(20):
        step(search, lambda _, __, played: played.count("surprise"))
    assert search.ranked()[0].transitions[6][EMOTIONS.index("surprise")] > 0.7


@pytest.mark.parametrize("method", ["genetic", "guided", "pareto"])
@pytest.mark.parametrize("states", [("hold", "plead"), (*"abcdefgh", "neutral", "plead")], ids=len)
@pytest.mark.slow
def test_a_search_works_on_any_states(method, states):
    search = new_search(method, states=states, population=16, patience=None, reactive=True)
    for _ in range(12 if method == "genetic" else 4):
        step(search, lambda _, __, played: played.count(states[0]))
        stored = search.state_type.model_validate_json(search.state.model_dump_json())
        search.state = stored.model_copy(update={"evidence": search.state.evidence})
    mood = (best := search.ranked()[0]).start(0)
    neutral = "neutral" if "neutral" in states else "plead"
    assert (best.states, mood.emotion) == (states, neutral if method == "genetic" else states[0])
    assert np.argmax(next_probabilities(best, mood.emotion, Cues(), {})) == 0
