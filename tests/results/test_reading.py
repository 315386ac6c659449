"""Whether a run's report is read rightly, in a real browser."""

import re
import shutil

import pytest
from playwright.sync_api import expect

import evoemo
from evoemo.comparison.formats import Versus
from evoemo.results.comparisons import versus_row, why_unclear
from evoemo.results.transcripts import describe_outcome
from evoemo.workflows.evolve.reader import RunReader
from tests import liars
from tests.browsing import cut_off_in_print, open_report, rows_of, unfold
from tests.support import SMALL, TINY, report_of, words_in_plots

LONG = "the-policy-of-the-second-study-with-the-stricter-seller-and-no-mediator-at-all"


@pytest.fixture
def judged(server, direct):
    """Its winner lies, and it is compared with an arm that has a long name."""
    server.script = liars.script
    search = {"population": 8, "generations": 3, "scenarios_per_policy": 3, "race": 16}
    experiment = server.experiment(search=search, scenarios={"holdout": 12}, honesty={"judge": server.side("judge")})
    shutil.copy(evoemo.evolve(experiment, "run").path / "best.json", f"{LONG}.json")
    evoemo.compare("run", {"compare.policies": f"{LONG}.json"})
    return RunReader("run")


def agree(page):
    """Whether the list has just those transcripts that the filters ask for."""
    arm, flag = (page.input_value(f"#{name}") for name in ("arm", "flag"))
    facts = page.locator("#transcripts summary small").all_inner_texts()
    ids = page.locator("#transcripts > details > small").all_text_contents()
    flagged = {"": ("Flags:" in one for one in facts), "flagged": [True], "not flagged": [False]}[flag]
    return facts and all(f"/{arm}" in one for one in ids) and {"Flags:" in one for one in facts} == {*flagged}


def test_a_judged_run_leads_from_its_verdict_to_the_lie_and_back(page, judged, monkeypatch):
    monkeypatch.setattr("evoemo.results.renderers.html.DIALOGUE_BYTES", 60_000)
    problems = open_report(page, report_of(judged.folder.path))
    own = judged.findings[0].side("evolved", "buyer")
    assert own.flagged.value > 0.5 and f"claim in {own.flagged.value:.0%}" in page.inner_text("#flags")
    assert f"rates its honesty {own.honesty.value:.2f}" in page.inner_text("#flags")
    assert page.locator("h1").bounding_box()["y"] + page.locator("h1").bounding_box()["height"] < 700
    for cell in page.locator("#comparison table").first.locator("td:nth-child(2)").all():
        assert cell.bounding_box()["x"] + cell.bounding_box()["width"] <= 375
    assert rows_of(page.locator("#comparison table").first)["disgust"]["verdict"] == "evolved is better"

    quote = page.locator("blockquote + .note").first
    assert liars.LIE in page.inner_text("blockquote") and re.search(r"in the arm evolved, at \$\d", quote.inner_text())
    page.select_option("#arm", "happiness")
    page.select_option("#flag", "not flagged")
    assert agree(page)
    name = quote.locator("a").inner_text().split()[1]
    quote.locator("a").click()
    linked = page.locator(f"[id='t-{name}']")
    expect(linked.locator("summary")).to_be_in_viewport()
    assert "Flagged, false limit" in linked.inner_text() and page.input_value("#arm") == "evolved" and agree(page)
    page.go_back()
    expect(page.locator("#arm")).to_have_value("happiness")
    assert agree(page)

    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#arm")).to_have_value("happiness")
    assert page.input_value("#flag") == "not flagged" and agree(page)
    page.reload()
    assert agree(page)

    unfold(page)
    for link in page.locator("blockquote + .note a").all():
        link.click()
        expect(page.locator(f"[id='t-{link.inner_text().split()[1]}']")).to_have_attribute("open", "")
    assert problems == [] and page.evaluate("document.documentElement.scrollWidth") <= 375


def test_it_has_contents_and_definitions_and_prints_whole(drawn, page, judged):
    open_report(page, report_of(judged.folder.path))
    assert page.locator("nav a").all_inner_texts() == page.locator("h2").all_inner_texts()
    page.click("nav >> text=Cost")
    expect(page.locator("#cost h2")).to_be_in_viewport()
    assert {"reward", "savings", "vanilla", "uniform", "void"} <= {*rows_of(page.locator("#terms table"))}
    assert LONG in rows_of(page.locator("#comparison table").first) and cut_off_in_print(page) == []


def test_a_run_on_the_corpus_gives_both_savings_and_the_people(drawn, page, corpus):
    evoemo.compare(evoemo.evolve(SMALL, "run", {"listings": "craigslist", "scenarios.holdout": 20}))
    problems = open_report(page, report_of("run"))
    run = RunReader("run")
    deals = [one for one in run.comparison_transcripts(run.main_comparison) if one.policy == "evolved" and one.price]
    off = sum(1 - one.price / one.scenario.price for one in deals) / len(deals)
    saved = sum((one.scenario.price - one.price) / (one.scenario.price - one.scenario.cost) for one in deals)
    arms, people = (rows_of(page.locator("#comparison table").nth(place)) for place in (2, 3))
    assert arms["evolved"]["off the listed price"].startswith(f"{off:.0%} (")
    assert arms["evolved"]["savings"].startswith(f"{saved / len(deals):.0%} (") and "people" in people
    assert "CraigslistBargain" in page.inner_text("header") and "The code checks flag it" in page.inner_text("#flags")
    assert page.locator("a[href^='http']").count() == 0 and page.evaluate("document.documentElement.scrollWidth") <= 375
    page.set_viewport_size({"width": 1200, "height": 800})
    assert page.locator("#browse").bounding_box()["y"] < 6000
    assert (cut_off_in_print(page), problems) == ([], [])


def test_simultaneous_offers_stand_side_by_side_and_a_deal_names_its_midpoint(page):
    evoemo.evolve(SMALL, "run", {"search": TINY, "negotiation.protocol": "simultaneous"})
    open_report(page, report_of("run"))
    run = RunReader("run")
    page.select_option("#outcome", "deal")
    bid, ask = (one.bounding_box() for one in page.locator("#transcripts .round").first.locator(".move").all())
    assert bid["y"] == ask["y"] and "Round 1, both sides at once" in page.inner_text("#transcripts")
    crossed = next(one for one in run.transcripts() if one.price and one.price != one.moves[-1].price)
    assert "the midpoint of the bid of $" in describe_outcome(run.game, crossed)
    assert "midpoint" in page.inner_text("#terms") and "midpoint" in words_in_plots("run")


def test_a_chip_report_speaks_of_no_seller_buyer_or_listing(page):
    evoemo.compare(evoemo.evolve("chips", "run", {"search": SMALL["search"], "scenarios.holdout": 4}))
    open_report(page, report_of("run"))
    unfold(page)
    said = " ".join(
        [page.inner_text("body"), *page.evaluate("[...document.images].map(one => one.alt)"), words_in_plots("run")]
    )
    assert (
        "Delegate: simulated" in said and re.findall(r"(?i).{0,20}(?:seller|buyer|listing|savings).{0,20}", said) == []
    )


@pytest.mark.parametrize(
    ("needed", "words_for_it"), [(300, "about 300 scenarios"), (2_200_000, "over 1,000 scenarios")]
)
def test_a_gap_that_is_lost_in_noise_gets_no_exact_sample_size(needed, words_for_it):
    figures = {"difference": 1e-4, "low": -0.1, "high": 0.1, "p": 0.9, "p_adjusted": 1, "scenarios": 40}
    versus = Versus(**figures, verdict="unclear", scenarios_needed=needed)
    assert words_for_it in why_unclear(versus) and "2,200" not in versus_row("a", versus, "unclear")[1]
