"""The small model's menu, with a stand-in that always prefers given words."""

from dataclasses import replace

from evoemo.agents.menu import MenuAgent
from evoemo.agents.system_prompt import SystemPrompt
from evoemo.agents.templates import builtin_templates
from evoemo.market.scenarios import Item
from evoemo.models.calls import Reply
from evoemo.negotiation.moves import Candidate, Match
from evoemo.negotiation.protocols.alternating import Alternating
from evoemo.policy import baselines
from tests.support import DESK


def preferring(*cues):
    def ask(address, request):
        ranks = [cues.index(option[1:]) if option[1:] in cues else len(cues) for option in request.options]
        return Reply(" it.", scores=tuple(-20.0 * rank * (address != "calibration") for rank in ranks))

    return MenuAgent(ask, SystemPrompt("Haggle.", builtin_templates()))


def play(buyer, seller, **market):
    return Alternating(5).negotiate(
        Match("s/p/0", Candidate(baselines()["vanilla"]), replace(DESK, **market), 0, "s"), buyer, seller
    )


def test_a_seller_brings_up_a_substitute_and_a_plan_and_the_buyer_takes_both():
    buyer, seller = (
        preferring("Then I would", "Okay, deal", "My offer"),
        preferring("I can also", "You can pay", "My price"),
    )
    one = play(buyer, seller, regime="installment", interest=0.12, substitutes=(Item("Pine desk", "", 800, 437, 0.7),))
    assert one.moves[2].message.startswith("I can also do $800 for the Pine desk")
    assert (one.item.title, one.moves[-1].price, one.moves[-1].months, one.price) == ("Pine desk", 845, 12, 800.47)
    assert one.moves[-1].message.startswith("Okay, deal at $845 in 12 monthly payments for the Pine desk.")


def test_only_its_regime_lets_a_buyer_bluff_or_keeps_it_from_walking():
    def second_move(regime):
        return play(preferring("The most I", "Forget it", "My offer"), preferring("My price"), regime=regime).moves[3]

    starts = {regime: second_move(regime).message[:9] for regime in ("vanilla", "deceptive", "monopoly")}
    assert starts == {"vanilla": "Forget it", "deceptive": "The most ", "monopoly": "My offer "}
