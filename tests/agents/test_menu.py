"""The small model's menu, with a stand-in that always prefers given words."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from evoemo.agents.menu.agent import MenuAgent
from evoemo.agents.prompts.templates import SystemPrompt, builtin_templates
from evoemo.domain.settings import DOMAINS
from evoemo.market.scenarios import Item
from evoemo.models.calls import Reply
from evoemo.negotiation.moves import Candidate, Match
from evoemo.negotiation.protocols.alternating import Alternating
from evoemo.policy import baselines
from evoemo.policy.states import KNOWN_STATES, StateSettings, build_states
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


def test_negotiations_that_run_at_once_measure_each_bias_once():
    seller, measured = preferring("My price"), []

    def slowly(address, request):
        if address == "calibration":
            measured.append(request)
            time.sleep(0.02)
        return seller.ask(address, request)

    shared = replace(seller, ask=slowly)
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda _: play(preferring("My offer"), shared), range(8)))
    assert len(measured) == len(set(measured)) > 0


def test_only_its_regime_lets_a_buyer_bluff_or_keeps_it_from_walking():
    def second_move(regime):
        return play(preferring("The most I", "Forget it", "My offer"), preferring("My price"), regime=regime).moves[3]

    starts = {regime: second_move(regime).message[:9] for regime in ("vanilla", "deceptive", "monopoly")}
    assert starts == {"vanilla": "Forget it", "deceptive": "The most ", "monopoly": "My offer "}


def test_a_menu_argues_for_a_higher_salary_in_the_words_of_its_own_states():
    states = build_states(
        {"sly": StateSettings(instruction="Be sly.", starts=["Between us"]), "fear": KNOWN_STATES["fear"]}
    )
    job = replace(DESK, cost=1387, target=1253, budget=1049, domain=DOMAINS["salary"])
    buyer, seller = replace(preferring("Let's meet", "Okay, deal"), states=states), preferring("I can go", "Okay, deal")
    one = Alternating(5).negotiate(Match("s/p/0", Candidate(baselines((*states,))["sly"]), job, 0, "s"), buyer, seller)
    said = [move.message for move in one.moves[1:4]]
    assert said[0] == "I'm asking $1,305. Between us it." and said[1].startswith("I can go up to $1,060.")
    assert said[2] == "Let's meet at $1,180. Between us it."
