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


def change_limits(page, old_budget, target, budget):
    page.click("text=Change target or budget")
    expect(page.get_by_label("New budget")).to_have_value(str(old_budget))  # filled in once the form is open
    page.get_by_label("New target").fill(str(target))
    page.get_by_label("New budget").fill(str(budget))
    press(page, "Save")
    shows(page, "#facts", f"${budget}")


def follow(page):
    page.wait_for_selector("#help:visible")
    page.click("#draft .primary:enabled")


def stored_step(page):
    """What the server has, whatever the page shows."""
    address, name = page.url.split("#")
    return page.request.get(f"{address}api/sessions/{name}").json()["step"]


def open_report(page, path):
    """Returns a list that collects errors, and any request for the network."""
    problems = []
    page.context.set_offline(True)
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or problems.append(request.url))
    page.goto(path.resolve().as_uri())
    return problems


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")


def rows_of(table):
    """By their first cells, each as a mapping from the header."""
    header, *rows = table.evaluate("table => [...table.rows].map(row => [...row.cells].map(cell => cell.textContent))")
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


def cut_off_in_print(page):
    """The tables and images that pass the edge of an A4 page."""
    page.set_viewport_size({"width": 718, "height": 1000})
    page.emulate_media(media="print")
    beyond = "one => !one.checkVisibility() || one.getBoundingClientRect().right > 719"
    return page.evaluate(f"[...document.querySelectorAll('table, img')].filter({beyond}).map(one => one.innerText)")
