from statistics import fmean

from evoemo.agents.settings import BuyerSimulator, SellerSimulator
from evoemo.agents.simulated import SimulatedBuyer, SimulatedSeller
from evoemo.negotiation.moves import Candidate, Match
from evoemo.negotiation.protocols.alternating import Alternating
from evoemo.policy import baselines
from evoemo.policy.emotions import Emotion
from evoemo.scoring.objectives import ratio_reward
from tests.support import DESK


def played(emotion, **settings):
    agents = SimulatedBuyer(BuyerSimulator(noise=0)), SimulatedSeller(SellerSimulator(**settings))
    return [
        Alternating(30).negotiate(Match("s/p/0", Candidate(baselines()[emotion]), DESK, seed, "s"), *agents)
        for seed in range(300)
    ]


def test_the_seller_concedes_and_walks_in_response_to_emotion():
    sad, disgusted = played("sadness"), played("disgust")
    assert fmean(map(ratio_reward, sad)) > fmean(map(ratio_reward, disgusted)) + 0.05
    assert sum(t.outcome == "walk-away" for t in sad) < sum(t.outcome == "walk-away" for t in disgusted) / 2
    assert len({transcript.price for transcript in sad}) > 10


def test_order_matters_to_the_seller():
    seller, (anger, happiness) = (
        SimulatedSeller(SellerSimulator()),
        (baselines()[e].first for e in ("anger", "happiness")),
    )
    assert seller.goodwill((anger, happiness)) > seller.goodwill((happiness,)) > seller.goodwill((happiness, happiness))


def test_the_seller_can_ignore_emotion():
    sad, disgusted = (played(emotion, ignore_emotion=True) for emotion in ("sadness", "disgust"))
    assert [(t.price, t.turns) for t in sad] == [(t.price, t.turns) for t in disgusted]


def test_the_seller_can_change_its_mind_late_and_remember_several_turns():
    fear, anger = Emotion.FEAR, Emotion.ANGER
    settings = SellerSimulator(likes={fear: 1}, late_likes={fear: -2}, late_turn=5, repetition=-0.25, memory=2)
    played = (fear, anger, fear, fear, fear)
    assert [SimulatedSeller(settings).goodwill(played[:turn]) for turn in (1, 3, 4, 5)] == [1, 0.75, 0.75, -2.5]
