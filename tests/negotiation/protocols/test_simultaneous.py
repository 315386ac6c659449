import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoemo import Move
from evoemo.agents.chat.json_agent import ChatAgent
from evoemo.agents.menu.agent import MenuAgent
from evoemo.agents.prompts.templates import SystemPrompt, builtin_templates
from evoemo.models.calls import Reply
from evoemo.negotiation.moves import Candidate, Match, Rejection
from evoemo.negotiation.protocols.simultaneous import Simultaneous
from evoemo.policy import baselines
from tests.support import DESK, Scripted

RANGED = replace(DESK, cost_range=(500, 700), budget_range=(800, 1000))
GARBAGE, PROMPTS = Rejection("hm", "no JSON"), builtin_templates()


def play(buyer, seller, informed="neither", scenario=RANGED, rounds=3):
    match = Match("s/p/0", Candidate(baselines()["uniform"]), scenario, 0, "seller")
    return Simultaneous(rounds, informed).negotiate(match, buyer, seller)


def moves(*steps):
    return Scripted(
        *(s if s is GARBAGE else Move("", s) if isinstance(s, str) else Move("", "offer", s) for s in steps)
    )


@pytest.mark.parametrize(
    ("buyer", "seller", "outcome", "price", "turns"),
    [
        ((700, 900), (950, 800), "deal", 850, 2),
        ((800,), (800,), "deal", 800, 1),
        ((1100,), (1000,), "deal", 1050, 1),  # past the budget, which this protocol allows
        ((700, "accept"), (900, 860), "deal", 880, 2),
        ((700, "accept", 700), (900, 910), "out-of-turns", None, 3),
        ((900,), ("walk",), "walk-away", None, 1),
        ((GARBAGE, 900), (800,), "deal", 850, 2),
        ((900,), ("accept", 800), "deal", 850, 2),  # there is nothing to accept in the first round
        ((GARBAGE,), (800,), "void", None, 2),
    ],
)
def test_offers_that_cross_meet_at_the_midpoint_and_an_invalid_reply_wastes_the_round(
    buyer, seller, outcome, price, turns
):
    transcript = play(moves(*buyer), moves(*seller))
    assert (transcript.outcome, transcript.price, transcript.turns) == (outcome, price, turns)


def requests_of(kind, informed, scenario, salt):
    """Every request of a negotiation, by side and round. Each side's words carry its `salt` for that round."""
    seen = {}

    def agent(role, price):
        def ask(address, request):
            if address == "calibration":
                return Reply(scores=(0.0,) * len(request.options))
            turn = (int(address.rpartition("/")[2].partition("#")[0]) + 1) // 2
            seen.setdefault((role, turn), []).append(request)
            words = f" {role}{salt.get((role, turn), '')}."
            move = {"message": words, "action": "offer", "price": price + turn + len(words)}
            return Reply(words if request.remark else json.dumps(move), scores=(0.0,) * len(request.options))

        return kind(ask, SystemPrompt(PROMPTS[role if kind is ChatAgent else f"menu_{role}"], PROMPTS))

    play(agent("buyer", 100), agent("seller", 1100), informed, scenario)
    return seen


KINDS, SIDES = st.sampled_from([ChatAgent, MenuAgent]), st.sampled_from(["buyer", "seller"])
INFORMED = st.sampled_from(["both", "buyer", "seller", "neither"])


@given(KINDS, INFORMED, SIDES, st.integers(1, 2))
def test_no_request_depends_on_the_others_move_of_the_same_round(kind, informed, role, turn):
    other = "seller" if role == "buyer" else "buyer"
    plain, changed = (requests_of(kind, informed, RANGED, salt) for salt in ({}, {(other, turn): "xyz"}))
    assert plain[role, turn] == changed[role, turn]
    assert (role, turn + 1) not in plain or plain[role, turn + 1] != changed[role, turn + 1]


@given(KINDS, INFORMED, SIDES, st.integers(1, 45))
def test_a_request_depends_on_the_others_limit_exactly_when_its_side_is_informed(kind, informed, role, shift):
    hidden = {"cost": RANGED.cost + shift} if role == "buyer" else {"budget": RANGED.budget + shift, "target": 700}
    plain, changed = (requests_of(kind, informed, scenario, {}) for scenario in (RANGED, replace(RANGED, **hidden)))
    rounds = (1, 2, 3) if kind is ChatAgent else (1,)  # later, a menu's own moves rightly depend on its limit
    assert all((plain[role, turn] != changed[role, turn]) == (informed in ("both", role)) for turn in rounds)
    if kind is ChatAgent and informed == "neither":
        assert f"between {'$500 and $700' if role == 'buyer' else '$800 and $1000'}" in plain[role, 1][0].messages[0][1]
