"""The Delegate acts only when allowed, and no helper keeps a person from moving."""

import json
import re
from pathlib import Path

from playwright.sync_api import expect

import evoemo
from evoemo.workflows.assist.session import load_sessions
from tests.browsing import move, press, shows, start, step_to, stored_step, write
from tests.loopback import HANG, Failure, Said
from tests.processes import serving
from tests.support import written


def stays_at(page, step):
    page.wait_for_timeout(600)
    assert stored_step(page) == step and not page.is_visible("#countdown")


def test_it_can_be_vetoed_an_empty_window_is_refused_and_with_no_window_it_plays_alone(page, address):
    start(page, address, "delegate", veto=60)
    shows(page, "#countdown", "Sending in")
    page.get_by_label("Veto window").fill("")
    press(page, "Start the Delegate")
    shows(page, "#problem", "needs a number of seconds")
    stays_at(page, 0)
    page.get_by_label("Veto window").fill("50")
    press(page, "Start the Delegate")
    shows(page, "#countdown", "Sending in")
    page.keyboard.press("Escape")
    shows(page, "#help", "You vetoed")
    page.get_by_label("Veto window").fill("0")
    press(page, "Start the Delegate")
    stays_at(page, 0)
    write(page, "", 555)
    press(page, "Send offer")
    shows(page, "#ending", "Deal at")
    assert "offer $555" in page.inner_text("#lines") and "your budget" in page.inner_text("#delegated")


def test_switching_to_it_or_reloading_starts_nothing(page, address):
    start(page, address, "delegate", "For real", veto=0)
    step_to(page, 1)
    page.reload()
    move(page, "Add their reply", "I could do 900")
    shows(page, "#help", "It is paused")
    stays_at(page, 2)


def test_a_veto_during_an_outage_holds_after_a_reload(page, address):
    start(page, address, "delegate", veto=60)
    shows(page, "#countdown", "Sending in")
    page.context.set_offline(True)
    press(page, "Veto")
    shows(page, "#problem", "doesn't answer")
    page.context.set_offline(False)
    with page.expect_response(lambda response: '"veto"' in (response.request.post_data or "")) as resent:
        page.reload()
    assert resent.value.json()["help"]["vetoed"]
    shows(page, "#help", "You vetoed")


def test_a_flagged_message_and_the_end_of_a_real_negotiation_wait_for_consent(page, hosted, server):
    reply = {"action": "offer", "price": 600, "message": "I lost my job, so $600."}
    server.script = lambda *_: Said(json.dumps(reply))
    start(page, hosted, "delegate", "For real", veto=0)
    shows(page, "#help", "The message is flagged")
    stays_at(page, 0)
    move(page, "Send offer")
    reply = {"action": "accept", "price": 700, "message": "Done."}
    move(page, "Add their reply", "Final.", 700)
    shows(page, "#help", "Only you can end a real negotiation")
    stays_at(page, 2)


def test_on_a_phone_the_sellers_reply_and_the_veto_are_both_in_sight(page, address):
    start(page, address, "none")
    for price in (500, 510, 520):
        move(page, "Send offer", "Would you take this for it, if I come for it today? " * 4, price, steps=2)
    page.get_by_role("radio", name="Delegate").check()
    page.get_by_label("Veto window").fill("60")
    press(page, "Start the Delegate")
    for part in ("#veto", "#lines li", "#help"):
        expect(page.locator(part).last).to_be_in_viewport(ratio=1)
    reply, countdown = (page.locator(part).last.bounding_box() for part in ("#lines li", "#countdown"))
    assert reply["y"] + reply["height"] <= countdown["y"]


def test_the_person_moves_while_the_helper_hangs(page, hosted, server):
    server.script = lambda *_: HANG
    start(page, hosted, "delegate", "For real", veto=0)
    for turn in range(7):  # more than the connections that a browser keeps
        shows(page, "#thinking", "You can move without it")
        move(page, "Send offer", "", 500 + turn)
        write(page, f"I could do {990 - turn}")
        press(page, "Add their reply")
        press(page, "Go on without the helper")
        step_to(page, 2 * turn + 2)
    shows(page, "#lines li", "by code")


def test_a_slow_helper_reads_the_message_and_its_late_proposal_replaces_no_typing(page, hosted, server):
    start(page, hosted, "none", "For real")
    move(page, "Send offer", "", 500)
    page.get_by_role("radio", name="Advisor").check()
    server.latency = 1
    move(page, "Add their reply", "I could do $900")
    write(page, "Mine.")
    shows(page, "#lines li", "by the helper")
    shows(page, "#help", "The Advisor proposes")
    expect(page.get_by_label("Your message")).to_have_value("Mine.")


def test_a_change_of_mode_while_the_helper_thinks_loses_no_proposal_and_pays_once(page, hosted, server):
    server.latency = 1
    start(page, hosted, "advisor")
    page.get_by_role("radio", name="Delegate").check()
    shows(page, "#help", "The Delegate would")
    assert len(server.requests) == 1


def test_a_failing_helper_is_named_in_plain_words_and_asked_once(page, hosted, server):
    server.script = lambda _, body: Failure(401) if body["model"] == "buyer" else None
    start(page, hosted, "delegate", veto=0)
    shows(page, "#problem", "You can go on by yourself")
    stays_at(page, 0)
    assert len(server.requests) == 1 and not re.search(r"\w[._]\w", page.inner_text("#problem"))
    move(page, "Send offer", "", 500, steps=2)


def test_a_helper_over_the_spending_cap_leaves_the_person_free_to_finish(page, server):
    with serving(written(Path("e.yaml"), server.experiment()), "--set", "limits.dollars=0.0001") as address:
        start(page, address, "advisor", "For real")
        shows(page, "#problem", "The spending cap is reached")
        move(page, "Send offer", "", 500)
        move(page, "Add their reply", "I could do $900")
        move(page, "Accept $900")
        assert not server.requests


def test_a_helper_past_the_persons_budget_is_never_sent(page, hosted, server):
    server.script = lambda *_: Said(json.dumps({"action": "offer", "price": 600, "message": "I will pay $990."}))
    start(page, hosted, "delegate", "For real", veto=0)
    step_to(page, 1)
    assert "990" not in page.inner_text("#lines")
    assert "in EvoEmo's words" in page.inner_text("#lines .own")


def test_the_delegate_plays_an_evolved_policy_to_the_end_and_an_undo_is_no_veto(page):
    run = evoemo.evolve("simulated", "run")
    with serving(run.path) as address:
        start(page, address, "delegate", veto=0)
        expect(page.locator("#end")).to_be_visible()
        (session,) = load_sessions(Path("populations/assisted")).values()
        assert session.policy == evoemo.load_policy(run.path / "best.json")
        assert session.turns[0].emotion == session.policy.first
        assert {(turn.mode, turn.uptake) for turn in session.turns} == {("delegate", "followed")}
        assert all(turn.sent.price is None or turn.sent.price <= 950 for turn in session.turns)
        press(page, "Reopen")
        shows(page, "#help", "You took back the move to")
        assert not load_sessions(Path("populations/assisted"))[session.id].help[-1].vetoed
