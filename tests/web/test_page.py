"""`evoemo serve` as a real process, in a real browser."""

import json
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from tests.loopback import Failure, Said, answer
from tests.processes import command
from tests.support import serving, written

SCRIPT = "<img src=x onerror=window.hacked=1>"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with serving("simulated", "--out", tmp_path_factory.mktemp("desk"), "--set", "seller.simulator.temper=-20") as url:
        yield url


@pytest.fixture(autouse=True)
def no_script_errors(request):
    problems = []
    if "page" in request.fixturenames:
        request.getfixturevalue("page").on("pageerror", problems.append)
    yield
    assert problems == []


def start(page, address, mode, kind="Practice"):
    page.goto(address)
    page.get_by_role("radio", name=kind).check()
    if kind != "Chip game":
        page.get_by_role("textbox", name="Title").fill(f"Oak desk {SCRIPT}")
        page.get_by_label("Listed price").fill("$1,000")
        page.get_by_label("Your budget").fill("950")
    page.locator("[name=mode]").select_option(mode)
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#session")).to_be_visible()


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


def follow(page):
    page.wait_for_selector("#help:visible")
    page.click("#draft .primary:enabled")


def test_the_advisor_proposes_and_the_person_sends(page, address):
    start(page, address, "advisor")
    assert play_to_the_end(page, lambda _: follow(page)).startswith("Deal at")
    assert (
        SCRIPT in page.inner_text("#title") and page.locator("svg circle").count() == page.locator("#lines li").count()
    )
    page.click("text=Summary")
    expect(page.locator("#tables")).to_contain_text("100% followed")


def test_the_coach_comments_on_a_draft_and_all_works_by_keyboard(page, address):
    start(page, address, "coach")

    def turn(number):
        expect(page.get_by_label("Your message")).to_be_focused()
        page.keyboard.type("That's the most I can pay.")
        page.keyboard.press("Tab")
        page.keyboard.type(str(min(600 + 150 * number, 950)))
        for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#help")).to_contain_text("False limit" if not number else "your budget")
        for key in (*["Shift+Tab"] * 4, "Enter"):
            page.keyboard.press(key)

    assert play_to_the_end(page, turn).startswith("Deal at")


def test_with_no_help_a_double_click_sends_once(page, address):
    start(page, address, "none")

    def turn(number):
        page.get_by_label("Your price").fill(str(700 + 50 * number))
        page.get_by_role("button", name="Send offer").dblclick(delay=60)

    assert play_to_the_end(page, turn).startswith("Deal at")
    offers = page.locator("#lines .own small").all_inner_texts()
    assert len(offers) == len({text.split()[3] for text in offers}) and not page.is_visible("#problem")


def test_the_delegate_can_be_vetoed_and_with_no_window_plays_alone(page, address):
    start(page, address, "delegate")
    expect(page.locator("#countdown")).to_contain_text("Sending in")
    page.keyboard.press("Escape")
    expect(page.locator("#help")).to_contain_text("You vetoed")
    assert page.locator("#lines li").count() == 1
    page.get_by_label("Veto window").fill("0")
    page.get_by_label("Your price").fill("555")
    page.get_by_role("button", name="Send offer").click()
    expect(page.locator("#ending")).to_contain_text("Deal at")
    assert "I can offer $555." in page.inner_text("#lines") and "your budget" in page.inner_text("#delegated")


def test_a_whole_chip_game_with_each_kind_of_help(page, address):
    start(page, address, "advisor", "Chip game")

    def turn(number):
        if number == 1:
            page.get_by_role("radio", name="Coach").check()
            page.click("#coach")
            expect(page.locator("#help")).to_contain_text("At your values")
        elif number == 2:
            page.get_by_role("radio", name="Delegate").check()
            page.click("#veto")
            page.get_by_label("Veto window").fill("0")
            expect(page.locator("#help")).to_contain_text("You vetoed")
        follow(page)
        if number == 2:
            expect(page.locator("#ending")).to_be_visible()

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
        page.get_by_role("button", name="Add their reply").click()
        page.get_by_label("Your message").fill("My own words.")
        page.get_by_label("Your price").fill("700")
        server.script = lambda *_: Failure(500)
        page.click("#coach")
        expect(page.locator("#problem")).to_contain_text("fail")
        server.script = lambda *_: None
        page.click("#retry")
        expect(page.locator("#help")).to_contain_text("Give a reason.")
    page.get_by_role("button", name="Send offer").click()
    expect(page.locator("#problem")).to_contain_text("Nothing is lost")
    with serving(*arguments, port=urlsplit(address).port):
        page.reload()
        expect(page.get_by_label("Your message")).to_have_value("My own words.")
        expect(page.locator("#help")).to_contain_text("Give a reason.")
        page.get_by_role("button", name="Send offer").click()
        page.get_by_role("button", name="They accepted").click()
        expect(page.locator("#ending")).to_contain_text("Deal at $700")
    assert page.evaluate("window.hacked") is None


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
    response = httpx.post(f"{address}api/sittings", trust_env=False, **request_)
    assert (response.status_code, "error" in response.json()) == (status, status != 200)


def test_it_listens_on_loopback_and_a_port_in_use_is_a_clear_error(address):
    done = command("serve", "simulated", "--port", urlsplit(address).port)
    assert (address.startswith("http://127.0.0.1:"), done.returncode, "another --port" in done.stderr) == (
        True,
        2,
        True,
    )
