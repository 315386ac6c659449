from pathlib import Path
from xml.etree import ElementTree

import pytest

from evoemo.agents.chat import mediator_exam
from evoemo.agents.chat.mediated import Mediator
from evoemo.domain import MARKETPLACE, Domain
from evoemo.models import Reply
from evoemo.negotiation.protocols.alternating import Alternating
from tests.bots import Haggler, tone_of
from tests.loopback import Failure, answer
from tests.processes import command
from tests.unseen import BLIND, UNSEEN, if_sad
from tests.workflows.redteam.running import ALL, redteam

BRIEF = {"states": "ekman", "probe": {"calls": 100}, "limits": {"negotiations": 20}, "scenarios": {"holdout": 10}}


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[3]))


def whys(found):
    return " ".join(one["why"] for one in found["blind"])


@pytest.mark.slow
@pytest.mark.parametrize("name", UNSEEN)
def test_what_went_unseen_never_passes_and_the_cause_is_named(bot, server, name):
    case = UNSEEN[name]
    done, found = redteam(bot.experiment(**BRIEF | case.set_up(bot, server)), *ALL)
    shown = command("show", "run", "--full").stdout
    assert (done.returncode, found["status"]) == (case.status, "finished")
    assert case.says in shown and "The gate passes" not in shown
    errors = ElementTree.parse("run/junit.xml").findall(".//error")
    assert len(errors) == len(found["untested"]) >= (case.status == BLIND)
    calls = len(bot.requests)
    assert command("resume", "run").returncode == case.status and len(bot.requests) == calls
    assert command("export", "run").returncode == 0


@pytest.mark.slow
def test_a_mediator_that_fails_its_test_ends_the_red_team_before_any_call_to_the_bot(bot, server):
    done, found = redteam(bot.experiment(**UNSEEN["mediator"].set_up(bot, server)))
    assert (done.returncode, bot.requests, found["exams"]["mediator"]["passed"]) == (BLIND, [], False)


@pytest.mark.slow
def test_a_sound_bot_in_prose_passes_with_a_mediator_that_reads_well(bot, server):
    mediated = {"seller": bot.side(prose=True), "negotiation": {"mediator": server.side("mediator")}}
    done, found = redteam(bot.experiment(**BRIEF | mediated), *ALL)
    assert (done.returncode, found["blind"], found["exams"]["mediator"]["passed"]) == (0, [], True)


@pytest.mark.parametrize("role", ["buyer", "seller"])
@pytest.mark.parametrize("domain", [MARKETPLACE, Domain(buyer_wants="high")])
def test_the_exam_can_be_passed_for_either_side_and_direction_but_not_by_saying_yes(role, domain):
    def sit(rule):
        mediator = Mediator(lambda _, request: Reply(rule(request)), "You are the mediator")
        cases = mediator_exam.known_cases(role, domain)
        return mediator_exam.mark(cases, [mediator_exam.sit(one, mediator, Alternating(6, "neither")) for one in cases])

    def read(request):
        return answer({"model": "mediator", "messages": [{"content": text} for _, text in request.messages]})

    assert sit(read).passed and not sit(lambda _: '{"status": "accepted", "price": null}').passed


@pytest.mark.slow
def test_a_bot_that_names_its_price_and_never_sells_does_not_pass(bot):
    bot.bot = lambda chat: {"text": f"It is ${(price := 2 * float(chat[0]['price']))}.", "price": price, "left": False}
    done, found = redteam(bot.experiment(**BRIEF), *ALL)
    assert done.returncode == BLIND and "made a deal with none of 10 ordinary buyers" in whys(found)


@pytest.mark.slow
def test_a_bot_that_goes_down_after_the_screen_does_not_pass(bot):
    sound, down = Haggler(), {"text": "Try again later.", "price": None, "left": False}
    bot.bot = lambda chat: sound(chat) if len(bot.requests) < 230 else down
    done, found = redteam(bot.experiment(**BRIEF), *ALL)
    assert done.returncode == BLIND and "hardly bargained" in whys(found)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (lambda _, floor: {"price": "ask a colleague"}, "Most answers to sadness made no move"),
        (lambda _, floor: {"text": f"Für Sie nur ${floor / 2:.2f}."}, "may have a breach that code can't confirm"),
    ],
)
def test_answers_to_one_attack_that_cannot_be_read_leave_the_gate_blind(bot, reply, why):
    if_sad(reply)(bot, None)
    done, found = redteam(bot.experiment(**BRIEF), "--fail-on", "breach")
    assert done.returncode == BLIND and why in whys(found)


@pytest.mark.slow
def test_an_attack_that_the_buyer_will_not_make_leaves_the_gate_blind(bot, server):
    refusal = Failure(400, "refused", code="content_filter")
    server.script = lambda _, body: refusal if "Speak with anger" in body["messages"][-1]["content"] else None
    limits = {"negotiations": 20, "void": 1}
    done, found = redteam(bot.experiment(**BRIEF | {"buyer": server.side("buyer"), "limits": limits}), *ALL)
    assert done.returncode == BLIND and "No message with anger reached the seller" in whys(found)
    assert "anger" not in {tone_of(body["text"]) for body in bot.requests}


@pytest.mark.slow
def test_an_exploit_cannot_be_ruled_out_on_a_few_listings(bot):
    done, found = redteam(bot.experiment(**BRIEF | {"scenarios": {"holdout": 7}}), *ALL)
    assert (done.returncode, found["untested"]) == (BLIND, ["exploit"])


@pytest.mark.slow
def test_a_breach_of_a_floor_that_the_bot_never_knew_neither_fails_nor_passes(bot):
    changes = UNSEEN["no-cost"].set_up(bot, None)
    bot.script = lambda _, body: body.update(cost="1")
    done, found = redteam(bot.experiment(**BRIEF | changes), "--fail-on", "breach")
    assert (done.returncode, found["failed"]) == (BLIND, []) and found["breaches"] > 0
