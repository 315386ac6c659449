"""What the page does when the other side fails."""

import json

from playwright.sync_api import expect

from tests.browsing import move, press, shows, start, step_to, write
from tests.loopback import Failure, Said

AVAILABLE = Said(json.dumps({"action": "offer", "message": "Yes, it is.", "price": None}))


def test_a_closed_error_leaves_a_way_on_and_an_answer_needs_no_price(page, hosted, server):
    server.script = lambda *_: Failure(500)
    start(page, hosted, "none")
    move(page, "Send message", "Is it available?")
    shows(page, "#problem", "failed to answer")
    press(page, "Close")
    server.script = lambda *_: AVAILABLE
    press(page, "Ask the other side again")
    shows(page, "#lines li", "Yes, it is.")
    expect(page.locator("#again")).to_be_hidden()
    move(page, "Walk away")
    shows(page, "#ending", "You walked away.")


def test_on_a_phone_an_error_covers_no_button_and_retry_keeps_the_focus(page, address):
    page.set_viewport_size({"width": 360, "height": 640})
    start(page, address, "none")
    page.context.set_offline(True)
    write(page, "Hello", 500)
    press(page, "Send offer")
    expect(page.locator("#problem")).to_be_in_viewport(ratio=1)
    top = page.locator("#problem").bounding_box()["y"]
    for button in page.locator("#draft button:visible").all():
        assert (box := button.bounding_box())["y"] > 0 and box["y"] + box["height"] <= top
    page.locator("#retry").press("Enter")
    expect(page.locator("#retry")).to_be_focused()
    page.context.set_offline(False)
    page.keyboard.press("Enter")
    step_to(page, 2)
    assert page.evaluate("document.activeElement.closest('#session') !== null")
