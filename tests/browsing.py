"""Using the page as a person does."""

from playwright.sync_api import expect

SCRIPT = "<img src=x onerror=window.hacked=1>"


def start(page, address, mode, kind="Practice", price="$1,000", budget="950", veto=None):
    page.goto(address)
    page.get_by_role("radio", name=kind).check()
    if kind != "Chip game":
        page.get_by_role("textbox", name="Title").fill(f"Oak desk {SCRIPT}")
        page.get_by_label("Listed price").fill(price)
        page.get_by_label("Your budget").fill(budget)
    page.locator("[name=mode]").select_option(mode)
    if veto is not None:
        page.get_by_label("Seconds to veto").fill(str(veto))
    press(page, "Start")
    expect(page.locator("#session")).to_be_visible()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def write(page, words=None, price=None):
    for name, value in (("message", words), ("price", price)):
        if value is not None:
            page.locator(f"#draft [name={name}]").fill(str(value))


def step_to(page, step):
    expect(page.locator("#session")).to_have_attribute("data-step", str(step))


def move(page, button, words=None, price=None, steps=1):
    step = int(page.locator("#session[data-step]").get_attribute("data-step"))
    write(page, words, price)
    press(page, button)
    step_to(page, step + steps)


def shows(page, selector, words):
    expect(page.locator(selector).last).to_be_visible()
    expect(page.locator(selector).last).to_contain_text(words)


def follow(page):
    page.wait_for_selector("#help:visible")
    page.click("#draft .primary:enabled")


def stored_step(page):
    """What the server has, whatever the page shows."""
    address, name = page.url.split("#")
    return page.request.get(f"{address}api/sittings/{name}").json()["step"]
