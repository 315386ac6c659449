"""`evoemo serve` as a real process, in a real browser."""

import json
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from tests.browsing import SCRIPT, follow, move, press, shows, start, write
from tests.loopback import Failure, Said, answer
from tests.processes import command, serving
from tests.support import written


def play_to_the_end(page, turn):
    """`turn` makes one move, and is given how many it has made."""
    for number in range(40):
        page.wait_for_selector("#ending:visible, #draft:visible")
        if page.is_visible("#ending"):
            assert page.evaluate("[document.documentElement.scrollWidth, window.hacked]") == [375, None]
            return page.inner_text("#ending")
        step = page.get_attribute("#session", "data-step")
        turn(number)
        page.wait_for_selector(f"#session:not([data-step='{step}'])")
    pytest.fail("it never ended")


def test_the_advisor_proposes_and_the_person_sends(page, address):
    start(page, address, "advisor")
    assert play_to_the_end(page, lambda _: follow(page)).startswith("Deal at")
    assert (
        SCRIPT in page.inner_text("#title") and page.locator("svg circle").count() == page.locator("#lines li").count()
    )
    shows(page, "#end", "your target of $750")
    shows(page, "#end", "Try the same listing")
    page.click("text=Summary")
    expect(page.locator("#tables")).to_contain_text("100% followed")


def test_the_coach_comments_on_a_draft_and_all_works_by_keyboard(page, address):
    start(page, address, "coach")

    def turn(number):
        expect(page.get_by_label("Your message")).to_be_focused()
        page.keyboard.type("That's the most I can pay.")
        page.keyboard.press("Tab")
        page.keyboard.type("800")
        for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#help")).to_contain_text("False limit" if not number else "your budget")
        for key in (*["Shift+Tab"] * 4, "Enter"):
            page.keyboard.press(key)

    assert play_to_the_end(page, turn).startswith("Deal at")


def test_with_no_help_a_double_click_sends_once(page, address):
    start(page, address, "none")
    turns = []

    def turn(number):
        page.get_by_label("Your price").fill("800")
        turns.append(number)
        page.get_by_role("button", name="Send offer").dblclick(delay=60)

    assert play_to_the_end(page, turn).startswith("Deal at")
    assert page.locator("#lines .own").count() == len(turns) and not page.is_visible("#problem")


def test_a_whole_chip_game_with_each_kind_of_help(page, address):
    start(page, address, "advisor", "Chip game")

    def turn(number):
        if number == 1:
            page.get_by_role("radio", name="Coach").check()
            if page.is_visible("[name=gives]"):
                page.fill("[name=gives]", "1")
                page.fill("[name=gets]", "1")
                page.click("#coach")
            else:
                page.click("#coach")
                page.click("#question button:text('Decline')")
            expect(page.locator("#help")).to_contain_text("At your values")
            page.locator("#draft [data-for]:enabled:is(button)").last.click()
        elif number == 2:
            page.get_by_role("radio", name="Delegate").check()
            page.get_by_label("Veto window").fill("0")
            press(page, "Start the Delegate")
            expect(page.locator("#ending")).to_be_visible()
        else:
            follow(page)

    assert "even share of the optimum" in play_to_the_end(page, turn)
    assert page.locator("#lines li").count() == 9 and page.locator("#board tbody tr").count() == 3


def test_a_real_negotiation_survives_a_model_failure_a_reload_and_a_kill(page, server):
    server.script = lambda _, body: Said(json.dumps(json.loads(answer(body)) | {"message": SCRIPT}))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    arguments = (written(Path("e.yaml"), server.experiment()), "--set", "limits.outage=0.1")
    with serving(*arguments) as address:
        server.latency = 0.5
        start(page, address, "advisor", "For real")
        expect(page.locator("#thinking")).to_contain_text("thinking")
        follow(page)
        page.click("#lines .copy")
        assert page.evaluate("navigator.clipboard.readText()") == f"{SCRIPT} My offer is $400."
        page.get_by_role("radio", name="Coach").check()
        page.get_by_label("Paste what the seller wrote").fill(f"I could do $900. {SCRIPT}")
        move(page, "Add their reply")
        page.get_by_label("Your message").fill("My own words.")
        page.get_by_label("Your price").fill("700")
        server.script = lambda *_: Failure(500)
        page.click("#coach")
        expect(page.locator("#problem")).to_contain_text("The helper failed")
        server.script = lambda *_: None
        page.click("#retry")
        expect(page.locator("#help")).to_contain_text("Give a reason.")
    page.get_by_role("button", name="Send offer").click()
    expect(page.locator("#problem")).to_contain_text("Nothing is lost")
    with serving(*arguments, port=urlsplit(address).port):
        page.reload()
        expect(page.get_by_label("Your message")).to_have_value("My own words.")
        expect(page.locator("#help")).to_contain_text("Give a reason.")
        move(page, "Send offer")
        page.get_by_role("button", name="They accepted").click()
        expect(page.locator("#ending")).to_contain_text("Deal at $700")
    assert page.evaluate("window.hacked") is None


def test_a_first_visit_explains_the_choices_and_searches_the_listings(page, address):
    page.goto(address)
    for words in ("Advisor proposes", "Coach comments", "Delegate moves", "It keeps to"):
        shows(page, "#opening", words)
    page.get_by_label("Policy").select_option("uniform")
    shows(page, "#about-policy", "at random")
    page.get_by_label("Search the listings").fill("BIKE road")
    expect(page.locator("#listings option").first).to_contain_text("found")
    assert all("road" in title.lower() for title in page.locator("#listings option").all_inner_texts()[1:])
    page.get_by_label("Pick your listing").select_option(index=1)
    assert "road" in page.input_value("[name=title]").lower()
    page.get_by_label("Your target").fill("cheap")
    press(page, "Start")
    shows(page, "#problem", "your target is not a price")
    start(page, address, "none")
    write(page, "x" * 5000)
    press(page, "Send message")
    shows(page, "#problem", "the message has 5,000 characters, and may have 4,000")


def test_serving_the_chip_game_opens_on_it_and_empty_counts_spend_no_turn(page):
    with serving("chips", "--set", "chips.colours=4") as address:
        page.goto(address)
        expect(page.get_by_role("radio", name="Chip game")).to_be_checked()
        page.locator("[name=mode]").select_option("none")
        press(page, "Start")
        press(page, "Offer the trade")
        shows(page, "#problem", "how many chips")
        assert (page.get_attribute("#session", "data-step"), page.locator("#board tbody tr").count()) == ("0", 4)


def test_every_negotiation_can_be_reached(page):
    with serving("simulated") as address, httpx.Client(base_url=address, trust_env=False) as client:
        for number in range(32):
            client.post("api/sessions", json={"title": f"Desk {number}", "price": 100})
        page.goto(address)
        press(page, "Show older ones (2)")
        page.get_by_role("link", name="Desk 0", exact=True).click()
        shows(page, "#title", "Desk 0")


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"json": {"kind": "chips"}}, 200),
        ({"json": {"kind": "chips"}, "headers": {"Host": "other.example"}}, 403),
        ({"json": {"kind": "chips"}, "headers": {"Origin": "http://other.example"}}, 403),
        ({"json": {"kind": "chips"}, "headers": {"Origin": "null"}}, 403),
        ({"content": '{"kind": "chips"}', "headers": {"Content-Type": "text/plain"}}, 415),
        ({"json": {"title": "x" * 200_000}}, 413),
        ({"content": "[" * 50_000, "headers": {"Content-Type": "application/json"}}, 400),
        ({"json": {"title": "Desk", "price": "cheap"}}, 400),
        ({"json": {"kind": "chips", "key": "../../../etc"}}, 400),
    ],
)
def test_the_server_refuses_other_sites_and_bad_requests(address, request_, status):
    response = httpx.post(f"{address}api/sessions", trust_env=False, **request_)
    assert (response.status_code, "error" in response.json()) == (status, status != 200)


def test_it_listens_on_loopback_and_a_port_in_use_is_a_clear_error(address):
    done = command("serve", "simulated", "--port", urlsplit(address).port)
    assert (address.startswith("http://127.0.0.1:"), done.returncode, "another --port" in done.stderr) == (
        True,
        2,
        True,
    )
