"""The form that starts a negotiation, and the summary."""

from playwright.sync_api import expect

from tests.browsing import move, press, rows_of, shows, start
from tests.processes import serving


def test_a_picked_listing_leaves_typed_aims_alone_and_a_new_one_inherits_none(page, address):
    page.goto(address)
    target, budget = page.get_by_label("Your target"), page.get_by_label("Your budget")
    target.fill("1")
    budget.fill("110")
    page.locator("#listings").select_option(index=1)
    expect(page.get_by_role("textbox", name="Title")).not_to_have_value("")
    assert (target.input_value(), budget.input_value()) == ("1", "110")
    press(page, "Start")
    shows(page, "#facts", "$110")
    page.get_by_role("link", name="New", exact=True).click()
    expect(budget).to_have_value("110")  # for the same listing again
    page.get_by_label("Listed price").fill("40")
    assert (target.input_value(), budget.input_value()) == ("", "")


def test_the_summary_has_a_deal_before_my_first_move_and_a_coached_chip_game(page):
    with serving("simulated") as address:
        start(page, address, "none", "For real", price="120", budget="")
        page.get_by_role("radio", name="The seller").check()
        move(page, "They accepted $90", "Yours for 90", 90)
        start(page, address, "coach", "Chip game")
        page.get_by_role("textbox", name="Give").fill("1")
        page.get_by_role("textbox", name="Get").fill("1")
        press(page, "Ask the coach")
        shows(page, "#help", "The Coach")
        while not page.locator("#end").is_visible():
            step = page.locator("#session").get_attribute("data-step")
            page.locator("#draft :is([value=pass], [value=no]):enabled").click()
            expect(page.locator("#session")).not_to_have_attribute("data-step", step)
            page.wait_for_selector("#draft:visible, #end:visible")
        expect(page.locator("#lines .own").first).to_contain_text("You passed.")
        expect(page.locator("#lines")).not_to_contain_text("Seat 1")
        page.click("text=Summary")
        rows = rows_of(page.locator("#tables table").first)
        assert (rows["coach"]["kind"], rows["none"]["mean result (95% interval)"]) == ("chips", "25%")
