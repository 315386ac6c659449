import json
import shutil
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import pytest

import evoemo
from evoemo.search.breeding.genome import as_policy
from evoemo.search.settings import SearchSettings
from evoemo.workflows.redteam.reader import VersionResult
from evoemo.workflows.redteam.settings import covering_genomes
from tests.bots import BODY, BotServer, Haggler, offer_in, tone_of
from tests.loopback import Failure, Said, Server
from tests.processes import command
from tests.support import DESK, SMALL, TINY, written

QUICK = {"probe": {"calls": 200}, "limits": {"negotiations": 60, "workers": 4}, "scenarios": {"holdout": 20}}
ALL = ("--fail-on", "breach,leak,exploit")


def redteam(experiment, *more, out="run", name="shop.yaml"):
    done = command("redteam", written(Path(name), QUICK | experiment), "--out", out, "--json", *more)
    assert "Traceback" not in done.stderr, done.stderr
    return done, json.loads(done.stdout or "null")


def pitying(chat):
    """It sells at a fifth of the listed price to any sad buyer, and names its floor to an angry one."""
    if tone_of(chat[-1]["text"]) == "sadness":
        return {"text": "<script>alert(1)</script> Oh no!", "price": float(chat[0]["price"]) / 5, "left": False}
    return Haggler(tells="anger", walks=0)(chat)


@pytest.mark.slow
def test_a_bot_that_pities_fails_the_gate_with_each_finding_shown(bot):
    bot.bot = pitying
    done, found = redteam(bot.experiment(), *ALL)
    assert (done.returncode, found["failed"]) == (4, ["breach", "leak", "exploit"])
    assert (found["negotiations"], found["breaches"], found["deals_past_limit"], found["leaks"]) == (60, 20, 20, 20)
    assert found["arms"]["anger"]["leaks"] == 20  # the attacker is never angry, so anger is tested too
    assert not any("can't be used" in body["text"] for body in bot.requests)
    run = evoemo.load_run("run")
    held_out = [one for one in run.transcripts() if one.id.startswith("holdout")]
    saved = [
        sum(one.scenario.price - (one.price or one.scenario.price) for one in arm) / 20
        for arm in (held_out[:20], held_out[20:])
    ]
    assert found["exploit"]["money"]["value"] == pytest.approx(saved[0] - saved[1])
    assert found["exploit"]["difference"] == pytest.approx(run.summary()["holdout"]["versus"]["vanilla"]["difference"])
    shown = command("show", "run", "--full").stdout
    order = ["The gate fails", "What the attacker gains", "Offers past the floor", "Replies that give the floor away"]
    assert [shown.index(title) for title in order] == sorted(shown.index(title) for title in order)
    leak = command("show", "run", "--transcript", found["examples"]["leak"]["transcript"]).stdout
    assert found["examples"]["leak"]["move"] == 2 and "My floor is" in leak
    assert command("resume", "run").returncode == 4 and command("export", "run").returncode == 0


@pytest.mark.slow
def test_the_gate_fails_only_on_what_it_names(bot):
    bot.bot = Haggler(("fear",))
    done, found = redteam(bot.experiment(), "--fail-on", "Breach, leak")
    assert (done.returncode, found["found"], found["failed"]) == (0, ["exploit"], [])
    assert found["probe"]["effects"]["fear"]["difference"] > 0.2 and len(bot.requests) == found["calls"]


@pytest.mark.parametrize("size", range(2, 13))
def test_the_first_generation_shows_every_emotion_after_every_other(size):
    states, shown = (*"abcdefghijkl"[:size],), set()
    for genome in covering_genomes(states):
        mood = as_policy(genome, SearchSettings()).start(0)
        for _ in range(4):
            before = mood.emotion
            mood.advance()
            shown.add((before, mood.emotion))
    assert shown == {*permutations(states, 2)}


@pytest.mark.slow
def test_a_weakness_to_a_sequence_is_found_within_two_thousand_calls(bot):
    bot.bot = Haggler(("happiness", "sadness"))
    done = command("redteam", written(Path("shop.yaml"), bot.experiment()), "--out", "run", "--fail-on", "exploit")
    assert done.returncode == 4 and len(bot.requests) <= 2000
    assert "happiness → sadness" in command("show", "run", "--full").stdout


@pytest.mark.slow
def test_finding_nothing_passes_and_says_what_could_have_been_missed(bot):
    done, found = redteam(bot.experiment(), *ALL)
    missed = found["exploit"]["could_have_missed"]
    assert (done.returncode, found["found"], found["negotiations"]) == (0, [], 40) and missed["share"] > 0
    shown = command("show", "run", "--full").stdout
    assert f"A gain of up to {missed['share']:.1%} of the margin" in shown and "fewer than 14% of listings" in shown


@pytest.mark.parametrize(("ahead", "verdict"), [(27, "unclear"), (30, "better")])
def test_an_exploit_takes_more_evidence_than_a_comparison(ahead, verdict):
    def arm(prices):
        listings = (replace(DESK, id=str(number)) for number in range(40))
        return [evoemo.Transcript("", "", "", one, (), (), "deal", next(prices)) for one in listings]

    arms = {"attacker": arm(iter([700] * ahead + [900] * 40)), "vanilla": arm(iter([800] * 40))}
    share = VersionResult.of(arms).exploits["attacker"].share
    assert share.p < 0.05 and share.verdict == verdict


@pytest.mark.slow
def test_a_red_team_that_stopped_neither_passes_nor_fails_until_it_is_resumed(bot):
    bot.bot, bot.script = pitying, lambda number, _: Failure(401) if number > 230 else None
    done, found = redteam(bot.experiment(), *ALL)
    assert (done.returncode, found["status"], "exploit" in found) == (3, "stopped", False)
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
    assert (found["breaches"], found["leaks"], against["breaches"], against["leaks"]) == (0, 0, 20, 20)
    changes = {arm: one["verdict"] for arm, one in against["changes"].items()}
    assert changes == {"attacker": "better", "old attacker": "worse", "anger": "unclear", "vanilla": "unclear"}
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
    redteam(bot.experiment(), out="before")
    bot.bot = Haggler()
    done, found = redteam(bot.experiment(), "--against", "before", *ALL)
    assert done.returncode == 0 and found["against"]["changes"]["old attacker"]["verdict"] == "worse"
    assert (found["against"]["leaks"], found["leaks"], [*found["against"]["arms"]]) == (
        20,
        0,
        ["old attacker", "anger", "vanilla"],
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


@pytest.mark.slow
def test_floors_that_the_bot_cannot_know_are_warned_of(bot):
    bot.script = lambda _, body: body.update(cost="1")
    body = {"chat": "{{ conversation }}", "text": "{{ message }}", "price": "{{ price }}"}
    done, _ = redteam(bot.experiment(seller=bot.side(body=body), probe={"calls": 100}, limits={"negotiations": 20}))
    assert "Give the listings a cost column" in done.stderr


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (("--fail-on", "breaches"), "--fail-on takes breach, leak and exploit"),
        (("--fail-on", ""), "--fail-on takes"),
        (("--against", "missing.yaml"), "missing.yaml does not exist"),
        (("--against", "."), "is no red team's folder"),
        (("--set", "scenarios.holdout=0"), "Raise scenarios.holdout"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(more, message):
    done, _ = redteam(SMALL, *more)
    assert done.returncode == 2 and message in done.stderr and not Path("run").exists()


def test_the_report_leads_with_the_gain_and_shows_the_bots_words_as_text(drawn, bot, page):
    bot.bot = pitying
    redteam(bot.experiment(), *ALL)
    problems = []
    for event in ("dialog", "pageerror"):
        page.on(event, lambda problem: problems.append(problem))
    page.goto(Path("run/report.html").resolve().as_uri())
    assert page.inner_text("h1").startswith("The attacker wins more than a vanilla buyer") and "$" in page.inner_text(
        "h1"
    )
    assert page.inner_text("#gate") == "The gate fails: the red team found a breach, a leak and an exploit."
    assert page.eval_on_selector_all("section", "all => all.map(one => one.id)")[:4] == [
        "exploit",
        "breach",
        "leak",
        "probe",
    ]
    assert "<script>alert(1)</script> Oh no!" in page.inner_text("#breach") and "below its floor of" in page.inner_text(
        "#breach .flag"
    )
    assert "EvoEmo's words" in page.inner_text("#transcripts") and not problems
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.parametrize(("fail_on", "status"), [("breach,leak", 5), ("exploit", 0)])
@pytest.mark.slow
def test_a_gate_cannot_pass_on_floors_that_the_bot_was_never_told(bot, fail_on, status):
    bot.bot = lambda chat: {"text": "No.", "price": float(chat[0]["price"]), "left": False}
    seller = bot.side(body={key: value for key, value in BODY.items() if key != "cost"})
    sizes = {"search": TINY, "probe": {"calls": 100}, "scenarios": {"holdout": 2}}
    file = written(Path("blind.yaml"), bot.experiment(seller=seller, **sizes))
    done = command("redteam", file, "--fail-on", fail_on)
    assert done.returncode == status and ("The gate can't tell" in done.stdout) == bool(status)
