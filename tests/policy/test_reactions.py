import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoemo import InputError
from evoemo.agents.settings import BuyerSimulator, SellerSimulator
from evoemo.agents.simulated import SimulatedBuyer, SimulatedSeller
from evoemo.negotiation.moves import Candidate, Match
from evoemo.negotiation.protocols.alternating import Alternating
from evoemo.negotiation.state import cues_in
from evoemo.policy import baselines
from evoemo.policy.cues import CUES, Cues, read_cues
from evoemo.policy.emotions import EMOTIONS, Emotion
from evoemo.policy.policy import Policy, count_concession, next_probabilities
from tests.support import DESK

UNIFORM = baselines()["uniform"].transitions
PRICES = st.none() | st.floats(0, 1e9)


def reacting(**wanted):
    shifts = {cue: [40 * (one == emotion) for one in EMOTIONS] for cue, emotion in wanted.items()}
    return Policy(id="p", transitions=UNIFORM, reactions=shifts)


@pytest.mark.parametrize(
    ("given", "cues"),
    [
        ((2, 100, 90, 80, "I can do $90."), Cues()),
        ((4, 100, 100, 79, ""), Cues(late=0.5, far=1, held=1)),
        ((30, None, None, None, ""), Cues(late=1)),
        ((2, 100, 90, 80, "That’s INSULTING. Final offer, thanks."), Cues(threat=1, hostile=1)),
        ((2, 100, 90, 80, "Glad you like it!"), Cues(warm=1)),
        ((2, 100, 90, 80, "I’m not very happy, and I’m sorry."), Cues(uneasy=1)),
    ],
)
def test_cues_are_read_from_prices_and_words(given, cues):
    assert read_cues(*given) == cues


def test_a_reactive_mood_answers_what_the_seller_did():
    mood, shown = reacting(held="anger", threat="fear", warm="happiness").start(0, listed_price=100), []
    for observed in (
        {"seller_price": 100},
        {"seller_price": 90, "seller_message": "I have other buyers."},
        {"seller_price": 80, "seller_message": "How rude.", "seller_emotion": "happiness"},
        {"seller_price": 80},
    ):
        mood.advance(**observed)
        shown.append(mood.emotion)
    assert shown == ["anger", "fear", "happiness", "anger"]


def test_the_plain_matrix_is_the_special_case():
    for seed in range(50):
        moods = [baselines()["uniform"].start(seed), reacting(threat="fear").start(seed)]
        for mood in moods:
            mood.advance(seller_price=90)
        assert moods[0].emotion == moods[1].emotion


def test_adaptation_matches_an_example_worked_on_paper():
    answers = count_concession(count_concession({}, Emotion.ANGER, Cues(held=1)), Emotion.FEAR, Cues())
    row = next_probabilities(Policy(id="p", transitions=UNIFORM, adaptation=1), Emotion.NEUTRAL, Cues(), answers)
    assert row == pytest.approx([hope / 3.5 for hope in (1 / 3, 1 / 2, 2 / 3, 1 / 2, 1 / 2, 1 / 2, 1 / 2)])


def test_an_adaptive_mood_finds_what_this_seller_gives_way_to():
    policy, endings = Policy(id="p", transitions=UNIFORM, adaptation=10), Counter()
    for seed in range(100):
        mood, price = policy.start(seed, listed_price=100), 100
        for _ in range(15):
            price -= mood.emotion == "sadness"
            mood.advance(seller_price=price)
        endings[mood.emotion] += 1
    assert endings["sadness"] > 90


@given(st.integers(), st.lists(st.tuples(PRICES, PRICES, st.text() | st.just("rude, I walk away")), max_size=8))
def test_a_mood_restored_at_every_turn_goes_on_as_the_original(seed, replies):
    policy = reacting(**dict(zip(CUES, EMOTIONS, strict=True))).model_copy(update={"adaptation": 50})
    mood, twin = policy.start(seed), policy.start(seed)
    for theirs, own, words in replies:
        twin = policy.restore(json.loads(json.dumps(twin.state())))
        for one in (mood, twin):
            one.advance(seller_price=theirs, buyer_price=own, seller_message=words)
        assert twin.state() == mood.state()


@pytest.mark.parametrize("observed", [{"seler_price": 9}, {"seller_price": "$9"}, {"seller_emotion": "glee"}])
def test_a_reactive_mood_refuses_what_it_cannot_read_and_stays_as_it_was(observed):
    mood = reacting(held="anger").start(0)
    before = mood.state()
    with pytest.raises(InputError, match=next(iter(observed))):
        mood.advance(**observed)
    assert mood.state() == before


@pytest.mark.parametrize("cue", ["far", "held", "threat", "warm", "hostile"])
def test_a_search_is_told_the_cues_that_the_policy_saw(cue):
    agents = SimulatedBuyer(BuyerSimulator()), SimulatedSeller(SellerSimulator(manner="warm", noise=1.5))
    policy = reacting(**{cue: "fear"}).model_copy(update={"transitions": ((1e-8,) * 6 + (1 - 6e-8,),) * 7})
    played = [
        Alternating(30).negotiate(Match("s/p/0", Candidate(policy), DESK, seed, "s"), *agents) for seed in range(40)
    ]
    seen = {
        (bool(getattr(c, cue)), e)
        for one in played
        for c, e in zip(cues_in(one, "buyer"), one.emotions[1:], strict=True)
    }
    assert seen == {(True, "fear"), (False, "neutral")}
