"""The report in a real browser, and the exports."""

import csv
import json
from pathlib import Path

import pytest

import evoemo
from evoemo.results.exports.tables import write_exports
from evoemo.workflows.evolve.reader import RunReader
from tests.browsing import open_report
from tests.loopback import Said, answer
from tests.support import SMALL, report_of

SCRIPT = "</script><script>window.hacked=1</script><img src=x onerror=window.hacked=1>"
FORMULA = "=HYPERLINK(1);@SUM(A1)"


@pytest.fixture
def hostile(server):
    """A run whose listings, messages and seller's name all try to be more than text."""

    def script(_, body):
        move = json.loads(answer(body))
        action = "walk" if body["seed"] % 5 == 0 else move["action"]
        return Said(json.dumps(move | {"message": f"{move['message']} {SCRIPT}", "action": action}))

    server.script = script
    Path("l.json").write_text(json.dumps([{"title": f"{FORMULA} {SCRIPT} {n}", "price": 100} for n in range(9)]))
    experiment = server.experiment(listings="l.json", scenarios={"holdout": 3}, seller={"name": f"+$x^$ {SCRIPT}"})
    evoemo.compare(evoemo.evolve(experiment, "run"))
    return RunReader("run")


def test_the_report_works_offline_on_a_phone_and_keeps_untrusted_text_as_text(drawn, page, hostile):
    problems = open_report(page, report_of(hostile.folder.path))
    assert "vanilla buyer" in page.inner_text("h1")
    drawn = page.evaluate("[...document.images].filter(image => image.naturalWidth).map(image => image.classList[0])")
    assert {"forest", "fitness", "effects", "matrix", "temperature", "lineage", "prices"} <= set(drawn)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    played = list(hostile.comparison_transcripts(hostile.comparisons[-1]))
    page.select_option("#arm", "fear")
    assert page.locator("#transcripts details").count() == 3
    assert set(page.locator("#transcripts .move.right .emotion").all_text_contents()) == {"fear"}
    assert page.locator("#transcripts .move.right .emotion").count() == sum(
        one.turns for one in played if one.policy == "fear"
    )
    assert SCRIPT in page.inner_text("#transcripts summary") and SCRIPT in page.inner_text("#transcripts .move.right p")

    page.select_option("#arm", "")
    page.select_option("#outcome", "walk-away")
    while page.is_visible("#more"):
        page.click("#more")
    walked = sum(one.outcome == "walk-away" for one in [*played, *hostile.search_transcripts()])
    assert 0 < page.locator("#transcripts details").count() == walked
    assert (page.evaluate("window.hacked"), problems) == (None, [])


@pytest.mark.slow
def test_a_report_of_10000_negotiations_stays_under_5_mb_and_says_what_it_left_out(
    drawn,
):
    search = {"population": 50, "generations": 10, "scenarios_per_policy": 20, "patience": None, "method": "genetic"}
    evoemo.evolve(SMALL, "run", {"search": search})
    report = report_of("run")
    assert report.stat().st_size < 5_000_000
    assert "writes them all" in report.read_text() and "The seller is simulated" in report.read_text()


@pytest.mark.slow
def test_exports_hold_every_negotiation_and_no_formula(hostile):
    table, chats = write_exports(hostile, Path("out"))
    played = [*hostile.transcripts(), *hostile.comparison_transcripts(hostile.comparisons[-1])]
    with table.open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["id"], row["price"]) for row in rows] == [(one.id, str(one.price or "")) for one in played]
    assert rows[0]["title"].startswith("'=HYPERLINK(1);'@SUM(A1)")
    assert not any(cell.startswith(tuple("=+-@\t\r")) for row in rows for cell in row.values())
    first = json.loads(chats.read_text().splitlines()[0])
    assert [message["content"] for message in first["messages"]] == [move.message for move in played[0].moves]
    assert [message["role"] for message in first["messages"][:2]] == ["user", "assistant"]
