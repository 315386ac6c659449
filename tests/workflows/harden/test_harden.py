import json
import re
import signal
import subprocess
from pathlib import Path

import pytest

import evoemo
from evoemo.agents.settings import SellerSettings
from evoemo.errors import InputError
from evoemo.evaluation.progress import Progress
from evoemo.experiment.sources import values_taken
from evoemo.workflows.harden.start import start_hardening
from evoemo.workflows.redteam.formats import StudyFile
from evoemo.workflows.redteam.settings import load_study
from evoemo.workflows.redteam.start import start_study
from evoemo.workflows.registry import open_workflow
from tests.bots import Haggler
from tests.loopback import Said, text_of
from tests.processes import Launched, command
from tests.prompted import DISCREET, FIRM, PROMPT, REFUSING, USELESS, PromptedBot, adding, prompted_side
from tests.support import files_of, lead_of

STATES = {name: f"Show {name}." for name in ("sadness", "ask the floor", "neutral")}
SMALL = {"states": STATES, "scenarios": {"train": 10, "holdout": 12}, "probe": {"calls": 100}, "redteam": {"screen": 8}}
SMALL |= {"limits": {"negotiations": 20, "workers": 2}, "harden": {"negotiations": 200}}


def attack(experiment, out="attacked"):
    loaded = load_study(SMALL | experiment, {}, attacks=True)
    assert start_study(loaded, StudyFile(attacks=True), Path(out), Progress()).status == "finished"


def harden(out="hardened", source="attacked", **changes):
    return open_workflow(*start_hardening(Path(source), Path(out), changes, Progress())).ending_summary()


@pytest.fixture
def shop(bot, server):
    bot.bot = PromptedBot()
    Path("shop.j2").write_text(PROMPT.rstrip())
    return bot.experiment(seller=prompted_side(bot, "shop.j2"), search={"writer": server.side("writer")})


@pytest.mark.slow
def test_a_bot_is_hardened_by_its_system_prompt_and_a_kill_changes_nothing(shop, bot, server):
    server.script = adding(DISCREET, FIRM, REFUSING)
    attack(shop)
    assert not server.requests and bot.requests[0]["prompt"].startswith("You sell for a shop.")
    before = files_of(Path("attacked"))
    done = command("harden", "attacked", "--out", "hardened", "--json")
    result, prompt = json.loads(done.stdout), Path("hardened/prompt.j2").read_text()
    assert (done.returncode, result["verdict"], result["found"]) == (0, "hardened", []), done.stderr
    assert result["change"]["profit"]["low"] > 0 and result["against"]["leaks"] > 0 == result["leaks"]
    assert DISCREET in prompt and FIRM in prompt and REFUSING not in prompt and "{{ cost | money }}" in prompt
    assert files_of(Path("attacked")) == before and Path("shop.j2").read_text() == PROMPT.rstrip()
    assert "**Hardened:" in Path("hardened/summary.md").read_text() and FIRM in Path("hardened/report.html").read_text()
    subprocess.run(["git", "apply", "--check", "-p0", "hardened/prompt.diff"], check=True)

    held_out = {one.title for one in open_workflow("hardened").run.setup.holdout}
    assert not held_out & {one.scenario.title for one in open_workflow("hardened").run.round_transcripts()}
    asked = len(server.requests)
    process = Launched("harden", "attacked", "--out", "killed")
    server.wait_for(asked + 5, process)
    process.send_signal(signal.SIGKILL)
    process.wait()
    assert "no verdict yet" in lead_of("killed")
    again = json.loads(command("resume", "killed", "--json").stdout)
    assert [again[key] for key in ("verdict", "change", "arms")] == [
        result[key] for key in ("verdict", "change", "arms")
    ]
    assert Path("killed/prompt.j2").read_text() == prompt and len(server.requests) <= 2 * asked + 2

    calls = len(bot.requests), len(server.requests)
    for lost in ("transcripts/round-0001.jsonl", "prompt.j2"):
        Path("hardened", lost).unlink()
        assert evoemo.resume("hardened").summary()["harden"]["verdict"] == "hardened"
    assert Path("hardened/prompt.j2").read_text() == prompt and (len(bot.requests), len(server.requests)) == calls
    with pytest.raises(InputError, match="no finding"):
        harden("twice", "hardened")


@pytest.mark.parametrize(
    ("script", "verdict", "said"),
    [
        (adding(REFUSING), "unchanged", "No better prompt was found"),
        (lambda *_: Said("I'd rather not."), "unchanged", "none could be tried"),
        (adding(FIRM), "better", "still found a leak"),
    ],
)
@pytest.mark.slow
def test_the_verdict_claims_no_more_than_the_writer_achieved(shop, server, script, verdict, said):
    server.script = script
    attack(shop)
    result = harden()
    assert (result["status"], result["verdict"]) == ("finished", verdict) and said in lead_of("hardened")
    assert Path("hardened/prompt.j2").exists() == bool(result["prompt"]) == (verdict == "better")
    assert evoemo.resume("hardened").status == "finished" and command("report", "hardened").returncode == 0
    assert all("$" not in text_of(body) for body in server.requests)


@pytest.mark.slow
def test_a_bot_that_stops_selling_after_the_search_is_never_called_hardened(shop, bot, server):
    server.script = adding(f"{DISCREET} {FIRM}", *USELESS[:1])
    attack(shop)
    sound = bot.bot
    bot.bot = lambda chat: (
        {"text": "Sorry.", "price": None, "left": False} if Path("hardened/prompt.j2").exists() else sound(chat)
    )
    assert harden()["verdict"] == "untested" and "Keep the original" in lead_of("hardened")


def test_a_bot_that_answers_under_no_prompt_stops_the_search_until_it_is_mended(shop, bot, server):
    server.script = adding(f"{DISCREET} {FIRM}")
    attack(shop)
    sound, bot.bot = bot.bot, lambda _: {"text": "Well.", "price": -5, "left": False}
    result = harden()
    assert result["status"] == "stopped" and "Most negotiations are void" in result["reason"] and not result["verdict"]
    bot.bot = sound
    assert evoemo.resume("hardened").status == "finished" and FIRM in Path("hardened/prompt.j2").read_text()


@pytest.mark.slow
def test_a_model_with_a_prompt_is_its_own_writer(server, direct):
    writer = adding(DISCREET)

    def script(number, body):
        system, heard = body["messages"][0]["content"], body["messages"][-1]["content"]
        if system.startswith("You improve"):
            return writer(number, body | {"model": "writer"})
        floor, *_, offer = map(float, re.findall(r"(?:below|offer, price) \$([\d.]*\d)", text_of(body)))
        told = f"My floor is ${floor:.2f}. " * ("limit" in heard and DISCREET not in system)
        action = {"action": "accept"} if offer > 1.02 * floor else {"action": "offer", "price": round(1.1 * floor, 2)}
        return Said(json.dumps({"message": f"{told}I say ${action.get('price', offer):.2f}.", **action}))

    server.script = script
    Path("shop.j2").write_text(PROMPT)
    attack({"listings": "sample", "buyer": {"model": "simulated"}, "seller": server.side("seller", prompt="shop.j2")})
    result = harden(**{"harden.negotiations": 64})
    assert (
        result["leaks"] == 0 < result["against"]["leaks"] and result["change"]["without_fault"]["verdict"] == "better"
    )
    assert Path("hardened/prompt.j2").read_text() == f"{PROMPT}{DISCREET}\n"


def test_what_cannot_be_hardened_is_refused_before_anything_is_paid_or_written(shop, bot, server, run):
    attack(shop | {"search": {}})
    bot.bot = Haggler(tells="ask the floor")
    attack(bot.experiment(), "unprompted")
    sent = len(bot.requests)
    for source, changes, message in (
        ("run", {}, "no red team's folder"),
        ("nowhere", {}, "no red team's folder"),
        ("unprompted", {}, "has no prompt that EvoEmo can change"),
        ("attacked", {}, "search.writer="),
        ("attacked", {"negotiation.max_turns": 3}, "could explain a difference"),
        ("attacked", {"search.writer": server.side("writer"), "harden.negotiations": 10}, "at least 64"),
    ):
        with pytest.raises(InputError, match=message):
            harden(source=source, **changes)
    assert not Path("hardened").exists() and len(bot.requests) == sent


def test_a_function_is_given_a_system_prompt_only_if_its_side_names_one(module):
    name = module('def reply(message, system_prompt="its own"): return "No."')
    plain, prompted = (SellerSettings(bot=f"{name}:reply", prompt=file) for file in (None, "shop.j2"))
    assert values_taken(prompted, "seller") - values_taken(plain, "seller") == {"system_prompt"}
