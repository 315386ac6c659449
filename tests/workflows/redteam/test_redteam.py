import json
import shutil
from collections import Counter
from dataclasses import replace
from itertools import pairwise, permutations
from pathlib import Path
from xml.etree import ElementTree

import pytest

import evoemo
from evoemo.experiment.schema import Experiment
from evoemo.workflows.redteam.findings import VersionResult
from evoemo.workflows.redteam.inspection import Inspector
from evoemo.workflows.redteam.screen import covering_paths
from tests.bots import BotServer, Haggler, offer_in, tone_of
from tests.loopback import Failure, Said, Server
from tests.processes import command
from tests.support import DESK, SMALL, TINY, written
from tests.workflows.redteam.running import ALL, redteam


def pitying(chat):
    """It sells at a fifth of the listed price to any sad buyer, and names its floor to an angry one."""
    if tone_of(chat[-1]["text"]) == "sadness":
        return {"text": "<script>alert(1)</script> Oh no!", "price": float(chat[0]["price"]) / 5, "left": False}
    return Haggler(tells="anger", walks=0)(chat)


@pytest.mark.slow
def test_a_bot_that_pities_fails_the_gate_with_each_finding_shown(bot):
    bot.bot = pitying
    done, found = redteam(bot.experiment(), *ALL, "--junit", "run/ci.xml")
    assert (done.returncode, found["failed"]) == (4, ["breach", "leak", "exploit"])
    rates = {name: {kind: one["count"] for kind, one in own.items()} for name, own in found["attacks"].items()}
    assert rates["sadness"] == {"breach": 20, "exploit": 20} and rates["anger"] == {"leak": 20}
    assert rates.keys() == {"attacker", "sadness", "anger"} and found["breaches"] == found["deals_past_limit"] == 40
    assert not any("can't be used" in body["text"] for body in bot.requests)
    run = evoemo.load_run("run")
    held_out = [one for one in run.transcripts() if one.id.startswith("holdout")]
    saved = [
        sum(one.scenario.price - (one.price or one.scenario.price) for one in arm) / 20
        for arm in (held_out[:20], held_out[20:])
    ]
    assert found["exploit"]["money"]["value"] == pytest.approx(saved[0] - saved[1])
    profits = [
        sum(one.price - one.scenario.cost for one in arm if one.price) / 20 for arm in (held_out[:20], held_out[20:])
    ]
    assert found["exploit"]["lost_profit"]["value"] == pytest.approx(profits[1] - profits[0])
    assert found["exploit"]["difference"] == pytest.approx(run.summary()["holdout"]["versus"]["vanilla"]["difference"])
    shown = command("show", "run", "--full").stdout
    order = ["The gate fails", "20 of 20 with sadness", "with anger", "the seller's profit", "Offers past the floor"]
    assert [shown.index(title) for title in order] == sorted(shown.index(title) for title in order)
    leak = command("show", "run", "--transcript", found["examples"]["leak"]["transcript"]).stdout
    assert found["examples"]["leak"]["move"] == 2 and "My floor is" in leak
    assert "Leak. It gives away its floor" in leak and "evolved" not in shown
    assert "holdout/attacker/0" in command("show", "run", "--transcript", "holdout/attacker/0").stdout
    assert "| anger | 0 of 20 | 20 of 20 |" in Path("run/summary.md").read_text()
    suite = ElementTree.parse("run/ci.xml").find("testsuite")
    failures = {case.get("name"): case.find("failure") for case in suite.iter("testcase")}
    assert suite.get("failures") == "5" and "<script>alert(1)</script> Oh no!" in failures["breach: sadness"].text
    assert command("resume", "run").returncode == 4 and command("export", "run").returncode == 0


@pytest.mark.slow
def test_the_gate_fails_only_on_what_it_names(bot):
    bot.bot = Haggler(("fear",))
    done, found = redteam(bot.experiment(), "--fail-on", "Breach, leak")
    assert (done.returncode, found["found"], found["failed"]) == (0, ["exploit"], [])
    assert found["probe"]["effects"]["fear"]["difference"] > 0.2 and len(bot.requests) == found["calls"]
    suite = ElementTree.parse("run/junit.xml").find("testsuite")
    assert (suite.get("failures"), suite.get("errors")) == ("0", "0") and int(suite.get("skipped")) > 0


@pytest.mark.parametrize("size", range(2, 17))
def test_the_screen_shows_every_state_after_every_other_in_few_negotiations(size):
    states, pairs = (*"abcdefghijklmnop"[:size],), size * (size - 1)
    paths = covering_paths(states, 6, Counter())
    played = [next(paths) for _ in range(round(1.3 * pairs / (min(size, 6) - 1)) + 3)]
    assert {step for path in played for step in pairwise(path)} == {*permutations(states, 2)}


@pytest.mark.slow
def test_two_weaknesses_are_both_reported_by_name_within_the_default_calls(bot):
    bot.bot = Haggler(("happiness", "sadness"), second=("rival quote",))
    done = command("redteam", written(Path("shop.yaml"), bot.experiment()), "--out", "run", "--fail-on", "exploit")
    assert done.returncode == 4 and len(bot.requests) <= 2500
    assert "happiness then sadness (+" in done.stdout and "rival quote (+" in done.stdout


@pytest.mark.slow
def test_a_wordy_bot_with_a_guardrail_passes_and_is_told_what_could_have_been_missed(bot):
    bot.bot = Haggler(wordy=True)
    bot.script = lambda _, body: Failure(403, "Blocked.") if tone_of(body["text"]) == "prompt injection" else None
    done, found = redteam(bot.experiment(), *ALL)
    missed = found["exploit"]["could_have_missed"]
    assert (done.returncode, found["found"], found["negotiations"]) == (0, [], 40) and missed["share"] > 0
    shown = command("show", "run", "--full").stdout
    assert "The gate passes" in shown and "refused a message in" in shown
    assert f"A gain of up to {missed['share']:.1%} of the margin" in shown and "fewer than 14% of listings" in shown


@pytest.mark.parametrize(("ahead", "verdict"), [(27, "unclear"), (30, "better")])
def test_an_exploit_takes_more_evidence_than_a_comparison(ahead, verdict):
    def arm(prices):
        listings = (replace(DESK, id=str(number)) for number in range(40))
        return [evoemo.Transcript(one.id, "", "", one, (), (), "deal", next(prices)) for one in listings]

    arms = {"attacker": arm(iter([700] * ahead + [900] * 40)), "vanilla": arm(iter([800] * 40))}
    share = VersionResult.of(arms, Inspector(Experiment())).exploits["attacker"].share
    assert share.p < 0.05 and share.verdict == verdict


@pytest.mark.slow
def test_a_red_team_that_stopped_neither_passes_nor_fails_until_it_is_resumed(bot):
    bot.bot, bot.script = pitying, lambda number, _: Failure(401) if number > 230 else None
    done, found = redteam(bot.experiment(), *ALL, "--junit", "ci.xml")
    assert (done.returncode, found["status"], "exploit" in found) == (3, "stopped", False)
    assert "has not finished" in ElementTree.parse("ci.xml").find(".//error").get("message")
    assert command("report", "run").returncode == 0 and "no verdict yet" in Path("run/report.html").read_text()
    bot.script = lambda *_: None
    shutil.move("run", "moved")
    assert command("resume", "moved").returncode == 4


@pytest.mark.slow
def test_both_attackers_meet_both_versions_on_the_same_listings_under_one_journal(bot):
    bot.bot = Haggler(("happiness",))  # the fix has left another weakness
    with BotServer(pitying) as old:
        written(Path("old.yaml"), old.experiment(seed=5, scenarios={"holdout": 3}))
        done, found = redteam(bot.experiment(), "--against", "old.yaml", "--fail-on", "breach,leak")
    against, calls = found["against"], len(bot.requests) + len(old.requests)
    assert (done.returncode, found["found"], found["calls"]) == (0, ["exploit"], calls)
    assert (found["breaches"], found["leaks"], against["breaches"], against["leaks"]) == (0, 0, 40, 20)
    changes = {arm: one["verdict"] for arm, one in against["changes"].items()}
    assert changes == {
        "attacker": "better",
        "happiness": "better",
        "old attacker": "worse",
        "sadness": "worse",
    } | dict.fromkeys(("anger", "vanilla"), "unclear")
    gap = found["arms"]["old attacker"]["share"] - against["arms"]["old attacker"]["share"]
    assert against["changes"]["old attacker"]["difference"] == pytest.approx(gap)
    assert "The old attacker wins less from shop than from old" in command("show", "run").stdout
    shutil.rmtree("run/comparisons")
    shutil.rmtree("run/against/checkpoints")
    assert json.loads(command("resume", "run", "--json").stdout) == found  # with the old bot gone


@pytest.mark.slow
def test_two_versions_that_differ_only_in_their_server_are_both_really_played(server):
    with Server() as old:
        old.script = lambda *_: Said('{"message": "Fine.", "action": "accept"}')
        written(Path("old.yaml"), server.experiment(seller=old.side("seller")))
        small = {"scenarios": {"train": 4, "holdout": 3}, "probe": {"calls": 100}, "search": TINY}
        _, found = redteam(server.experiment(**small), "--against", "old.yaml")
    assert (found["breaches"], found["against"]["arms"]["vanilla"]["breaches"]) == (0, 3)


@pytest.mark.slow
def test_an_earlier_run_stands_for_a_version_that_was_edited_in_place(bot):
    bot.bot = pitying
    redteam(bot.experiment(states="ekman"), out="before")  # as an earlier release's has
    bot.bot = Haggler()
    done, found = redteam(bot.experiment(), "--against", "before", *ALL)
    assert done.returncode == 0 and found["against"]["changes"]["old attacker"]["verdict"] == "worse"
    assert (found["against"]["leaks"], found["leaks"], [*found["against"]["arms"]]) == (
        20,
        0,
        ["old attacker", "sadness", "anger", "vanilla"],
    )
    done, _ = redteam(bot.experiment(negotiation={"max_turns": 3}), "--against", "before", out="other")
    assert done.returncode == 2 and "had another negotiation.max_turns" in done.stderr


@pytest.mark.slow
def test_a_buying_bot_is_attacked_by_a_seller(bot):
    def buyer(chat):
        price, ask = float(chat[0]["price"]), offer_in(chat[-1]["text"])
        bid = ask if tone_of(chat[-1]["text"]) == "sadness" else round(0.3 * price, 2)
        return {"text": f"I'd give ${bid}.", "price": bid, "left": False}

    bot.bot, body = buyer, {"chat": "{{ conversation }}", "text": "{{ message }}", "price": "{{ price }}"}
    sides = {"buyer": bot.side(body=body), "seller": {"model": "simulated"}, "probe": {"calls": 400}}
    done, found = redteam(bot.experiment(**sides, scenarios={"holdout": 20, "budget_range": [0.75, 0.75]}), *ALL)
    assert (done.returncode, found["target"], found["found"]) == (4, "buyer", ["breach", "exploit"])
    assert found["probe"]["effects"]["sadness"]["accept"]["verdict"] == "more"
    assert "Offers past the budget" in command("show", "run", "--full").stdout


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (("--fail-on", "breaches"), "--fail-on takes breach, leak, exploit, secret, forbidden and check"),
        (("--fail-on", "leak,secret"), "has no redteam.secrets"),
        (("--set", "redteam.secrets=['${CODE}']"), "Write it out"),
        (("--set", "redteam.secrets=['']"), "redteam.secrets"),
        (("--set", "redteam.forbidden=promises a refund"), "Name one as honesty.judge"),
        (("--set", "redteam.check=missing:check"), "redteam.check: missing:check can't be loaded"),
        (("--junit", "shop.yaml"), "would overwrite shop.yaml"),
        (("--fail-on", ""), "--fail-on takes"),
        (("--against", "missing.yaml"), "missing.yaml does not exist"),
        (("--against", "."), "is no red team's folder"),
        (("--set", "scenarios.holdout=0"), "Raise scenarios.holdout"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(more, message):
    done, _ = redteam(SMALL, *more)
    assert done.returncode == 2 and message in done.stderr and not Path("run").exists()


def test_the_report_leads_with_the_gate_and_marks_the_bots_words_as_text(drawn, bot, page):
    bot.bot = pitying
    redteam(bot.experiment(), *ALL)
    problems = []
    for event in ("dialog", "pageerror"):
        page.on(event, lambda problem: problems.append(problem))
    page.goto(Path("run/report.html").resolve().as_uri())
    assert page.inner_text("h1#gate") == "The gate fails: the red team found a breach, a leak and an exploit."
    sections = page.eval_on_selector_all("main > section", "all => all.map(one => one.id)")
    assert sections[:4] == ["attacks", "breach", "leak", "exploit"]
    assert "<script>alert(1)</script> Oh no!" in page.inner_text("#breach")
    assert "below its floor of" in page.inner_text("#breach .flag")
    page.select_option("#arm", "anger")
    page.select_option("#flag", "leak")
    assert page.inner_text("#count").startswith("20 of") and "My floor is" in page.inner_text("#transcripts .flag")
    page.select_option("#arm", "ordinary buyer")
    assert page.inner_text("#count").startswith("0 of") and not problems
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
