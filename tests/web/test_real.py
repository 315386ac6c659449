"""A real negotiation in the browser, with no hosted helper."""

from playwright.sync_api import expect

from tests.browsing import change_limits, move, press, shows, start, step_to, stored_step, write


def after_an_offer(page, address, mode="none"):
    start(page, address, mode, "For real", price="120", budget="")
    move(page, "Send offer", "", 80)


def test_no_pasted_message_makes_a_deal(page, address):
    after_an_offer(page, address)
    for words, question, choice, terms in (
        ("Price is firm. Can you come at 5:30?", None, None, "the ask stays at $120"),
        ("I can take $10 off", "What is their price", "They ask $110", "offer $110"),
        ("I paid $400 new, lowest is 100", None, None, "offer $100"),
        ("a hundred and it's yours", "What is their price", "They ask $100", "offer $100"),
        ("ok deal, when can you pick up?", "Did they accept", "Their price stays $120", "the ask stays at $120"),
    ):
        write(page, words)
        press(page, "Add their reply")
        if question:
            shows(page, "#question", question)
            assert stored_step(page) == 1
            press(page, choice)
        shows(page, "#lines li", f"Seller · {terms}")
        expect(page.locator("#end")).to_be_hidden()
        press(page, "Undo")
        step_to(page, 1)
        expect(page.get_by_label("Paste what the seller wrote")).to_have_value(words)
    move(page, "They accepted $90", "ok deal, $90 and it's yours", 90)
    shows(page, "#end", "You pay $90, which is at your target")
    shows(page, "#end", "check the item before you pay")


def test_the_seller_writes_first_and_twice_and_a_reading_is_corrected(page, address):
    start(page, address, "advisor", "For real", price="120", budget="")
    for words in ("I could do 110", "Cash only."):
        page.get_by_role("radio", name="The seller").check()
        move(page, "Add their reply", words)
    page.get_by_text("Read from their words by code.").first.click()
    page.get_by_label("The right price").first.fill("105")
    page.get_by_role("button", name="Correct").first.click()
    shows(page, "#lines li", "the ask stays at $105")
    shows(page, "#help", "the seller's $105")
    move(page, "Send message", "Is it still available?", "")
    shows(page, "#lines li", "make no offer")
    page.get_by_role("radio", name="Me", exact=True).check()
    move(page, "Send offer", "", 80)
    shows(page, "#lines li", "My offer is $80.")


def test_the_summary_follows_a_deal_that_is_reopened_changed_and_deleted(page, address):
    def finished():
        page.click("text=Summary")
        expect(page.locator("#tables h2").first).to_be_visible()
        counts = page.locator("#tables tr:has-text('a real seller') td:nth-child(3)").all_inner_texts()
        page.go_back()
        return sum(map(int, counts))

    after_an_offer(page, address, "coach")
    before = finished()
    move(page, "They accepted $66", "Sure, $66.", 66)
    assert finished() == before + 1
    press(page, "Reopen")
    shows(page, "#lines li", "Seller · offer $66")
    assert finished() == before
    change_limits(page, 120, target=50, budget=60)
    press(page, "Accept $66")
    shows(page, "#problem", "above your budget of $60")
    name = page.url
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Delete")
    expect(page.locator("#home")).to_be_visible()
    page.goto(name)
    shows(page, "#problem", "may have been deleted")


def test_a_message_that_code_does_not_understand_is_settled_in_one_tap(page, address):
    after_an_offer(page, address)
    for before, words, choice, shown in (
        ("", "Deal! Come by at 6, I'm at 104 Maple Street", "They accepted $80", "accept $80"),
        ("", "I paid 300 and already turned down 100", "Their price stays $120", "the ask stays at $120"),
        ("", "The matching chair is $90 if you want it too", "Their price stays $120", "the ask stays at $120"),
        ("", "No thanks. Shipping alone would be $85", "Their price stays $120", "the ask stays at $120"),
        ("could do 100", "Sorry, forget the 100, my wife says the price is $120", "They ask $120", "offer $120"),
        ("", "alright ill take your offer", "They accepted $80", "accept $80"),
        ("", "never mind, it's taken", "They left", "walk away"),
    ):
        if before:
            move(page, "Add their reply", before)
            page.get_by_role("radio", name="The seller").check()
        step = stored_step(page)
        write(page, words)
        press(page, "Add their reply")
        page.locator("#question").get_by_role("button", name=choice, exact=True).click()
        shows(page, "#lines li", f"Seller · {shown}")
        press(page, "Undo")
        step_to(page, step)
        expect(page.get_by_label("Paste what the seller wrote")).to_have_value(words)


def test_they_accepted_shows_its_price_and_asks_once_theirs_is_the_newer(page, address):
    after_an_offer(page, address)
    shows(page, "#accepted", "They accepted $80")
    move(page, "Add their reply", "100 is my lowest")
    move(page, "Send message", "Sounds good")
    press(page, "They accepted $100 or $80")
    shows(page, "#question", "At what price is the deal?")
    assert stored_step(page) == 3
    press(page, "Deal at $100")
    shows(page, "#ending", "Deal at $100")


def test_reopening_a_mistaken_deal_does_not_make_my_offer_their_ask(page, address):
    after_an_offer(page, address, "advisor")
    move(page, "They accepted $80", "Let me think")
    press(page, "Reopen")
    shows(page, "#lines li", "the ask stays at $120")
    shows(page, "#help", "proposes to offer")
