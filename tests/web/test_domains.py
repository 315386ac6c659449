import re

from tests.browsing import move, press, shows, write
from tests.processes import serving

SETTINGS = ("domain=salary", "currency=EUR", "language=de", "states=tactics")


def test_the_page_speaks_of_a_salary_in_euros_with_its_own_states(page):
    def left_over():
        return re.findall(r"(?i)\$|seller|listing|listed|\bpric|budget|emotion|\bbuy", page.inner_text("body"))

    with serving("simulated", *(part for one in SETTINGS for part in ("--set", one))) as address:
        page.goto(address)
        page.get_by_label("Pick your job").select_option(label="Head chef (47.000 €)")
        page.get_by_label("Your limit").fill("49.500")
        page.get_by_role("radio", name="For real").check()
        page.select_option("#policies", "hold firm")
        assert left_over() == []
        press(page, "Start")
        shows(page, "#facts", "49.500 €")
        shows(page, "#help", "above the employer's 47.000 €")
        assert page.locator("#facts .emotion").evaluate("(tag) => tag.style.getPropertyValue('--hue')").startswith("#")
        move(page, "Send offer", "Ich denke an 58.000 €.", "58.000")
        write(page, "Nein, 58.000 € ist zu viel. Mein Angebot: 51.500 €.")
        press(page, "Add their reply")
        shows(page, "#question", "What is their amount now?")
        assert left_over() == []
        press(page, "They offer 51.500 €")
        shows(page, "#lines li", "Employer · offer 51.500 €")
