"""What the form shows is what is sent."""

import json

from playwright.sync_api import expect

from tests.browsing import change_limits, move, press, shows, start, step_to, stored_step, write
from tests.loopback import Said


def proposed(page):
    expect(page.get_by_label("Your price")).not_to_have_value("")
    return page.input_value("#draft [name=message]"), page.input_value("#draft [name=price]")


def test_words_and_a_price_that_disagree_are_not_sent_until_the_person_picks(page, address):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    start(page, address, "advisor", "For real")
    proposed(page)
    write(page, "I can do $400, plus $50 for delivery")
    page.get_by_label("Your price").clear()
    page.get_by_label("Your price").press_sequentially("500")
    expect(page.get_by_label("Your message")).to_have_value("I can do $400, plus $50 for delivery")
    press(page, "Send offer")
    shows(page, "#question", "Your words say $400, but your price is $500")
    page.get_by_role("button", name="Offer $500").first.click()
    shows(page, "#question", "two prices")
    assert stored_step(page) == 0
    press(page, "Offer $500 all the same")
    page.click("#lines .copy")
    assert page.evaluate("navigator.clipboard.readText()") == "I can do $500, plus $50 for delivery"


def test_an_advised_accept_that_is_edited_is_an_offer(page, hosted, server):
    server.script = lambda *_: Said(json.dumps({"action": "accept", "message": "Deal, at $675.", "price": 675}))
    start(page, hosted, "advisor", "For real", price="675", budget="")
    proposed(page)
    shows(page, "#draft .primary", "Accept $675")
    write(page, "Deal, at $655.", 655)
    press(page, "Accept $675")
    shows(page, "#question", "your draft says $655")
    page.get_by_label("Your price").press("Enter")
    shows(page, "#lines li", "You · offer $655")


def test_a_slip_needs_a_confirmation_and_the_coach_reads_the_offer_in_the_words(page, address):
    start(page, address, "coach", price="120", budget="")
    write(page, "Would you take $65?")
    press(page, "Ask the coach")
    shows(page, "#help", "on your draft to offer $65")
    write(page, "", 800)
    for _ in range(2):
        page.keyboard.press("Enter")
        shows(page, "#question", "accept their $120?")
    assert stored_step(page) == 0
    press(page, "Yes, accept $120")
    shows(page, "#ending", "Deal at $120")


def test_typing_keeps_the_draft_and_the_proposal_can_still_be_loaded(page, address):
    start(page, address, "advisor")
    words, price = proposed(page)
    write(page, "x", 1)
    page.reload()
    expect(page.get_by_label("Your message")).to_have_value("x")
    press(page, "Use this proposal")
    assert proposed(page) == (words, price)


def test_retry_sends_the_draft_as_it_now_is(page, address):
    start(page, address, "none", "For real")
    page.context.set_offline(True)
    write(page, "Old.", 500)
    press(page, "Send offer")
    shows(page, "#problem", "doesn't answer")
    write(page, "New.", 510)
    page.context.set_offline(False)
    press(page, "Retry")
    shows(page, "#lines li", "New. My offer is $510.")


def test_a_send_from_an_older_tab_is_refused_aloud_and_keeps_its_draft(page, address):
    start(page, address, "none")
    older = page.context.new_page()
    older.goto(page.url)
    write(older, "From the older tab.", 550)
    move(page, "Send offer", "First.", 500, steps=2)
    press(older, "Send offer")
    shows(older, "#problem", "Your draft is kept")
    step_to(older, 2)
    older.reload()
    expect(older.get_by_label("Your message")).to_have_value("From the older tab.")


def test_a_second_ctrl_enter_sends_nothing_unread(page, address):
    start(page, address, "advisor")
    proposed(page)
    page.get_by_label("Your message").press("Control+Enter")
    step_to(page, 2)
    proposed(page)
    page.keyboard.press("Control+Enter")
    page.wait_for_timeout(300)
    assert stored_step(page) == 2


def test_words_alone_never_send_an_offer_again_that_the_budget_no_longer_covers(page, hosted, server):
    server.script = lambda *_: Said(json.dumps({"action": "offer", "message": "No.", "price": 190}))
    start(page, hosted, "none", price="200", budget="180")
    move(page, "Send offer", "", 165, steps=2)
    change_limits(page, 180, target=130, budget=140)
    server.script = lambda *_: Said(json.dumps({"action": "accept", "message": "Fine."}))
    write(page, "Please think it over")
    press(page, "Send message")
    shows(page, "#question", "Your offer of $165 still stands")
    press(page, "Offer $140 instead")
    shows(page, "#ending", "Deal at $140")


def test_no_choice_makes_a_lie_of_the_words_or_leads_with_a_refused_price(page, address):
    start(page, address, "none", price="250", budget="")
    write(page, "I saw the same desk for $120", 135)
    press(page, "Send offer")
    expect(page.locator("#question button").first).to_have_text("Offer $135, and keep the words")
    expect(page.locator("#question")).not_to_contain_text("desk for $135")
    write(page, "I can't pay $200", "")
    press(page, "Send message")
    expect(page.locator("#question button").first).to_have_text("Send the words, with no offer")


def test_the_coachs_comment_goes_when_the_draft_changes(page, address):
    start(page, address, "coach")
    write(page, "It is a little worn.", 500)
    press(page, "Ask the coach")
    shows(page, "#help", "on your draft to offer $500")
    page.reload()
    shows(page, "#help", "on your draft to offer $500")
    write(page, price=600)
    expect(page.locator("#help")).to_be_hidden()
    press(page, "Ask the coach")
    shows(page, "#help", "on your draft to offer $600")
