import json
import math
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from decimal import Decimal
from pathlib import Path

import pytest

import evoemo
from evoemo import InputError
from evoemo.workflows.live import background
from tests.processes import Launched, command
from tests.traffic import converse, play, policy_file, rows, share_of


def test_separate_conversations_with_a_clear_signal_teach_it_and_beat_the_control():
    summary = play(evoemo.live("study", seed=0), range(200), share_of("fear"))
    assert (summary["negotiations"], summary["best"]["first"], summary["generations"]) == (200, "fear", 8)
    assert summary["versus"]["control"]["verdict"] == "better"
    mood = evoemo.load_policy("study").start(1)
    mood.advance()
    assert mood.emotion == "fear" and "fear" in mood.instruction


def test_the_control_gets_its_share_and_no_instruction():
    study = evoemo.live("study", control=0.3, seed=1)
    moods = [study.start(number) for number in range(400)]
    control = [one for one in moods if one.emotion is None]
    control[0].advance(seller_price=900)
    assert 90 < len(control) < 150
    assert {(one.emotion, one.instruction, one.temperature) for one in control} == {(None, "", None)}
    assert all(one.instruction and one.temperature for one in moods if one.emotion)


def test_a_group_stays_in_one_arm_even_if_the_share_changes():
    def arms(study, round):
        return [study.start(f"{round}-{n}", group=f"supplier {n}").emotion is None for n in range(40)]

    first = arms(evoemo.live("study", control=0.5, seed=0), 1)
    assert 10 < sum(first) < 30 and arms(evoemo.live("study", control=0.1), 2) == first


def test_every_choice_is_stored_with_its_chance():
    play(evoemo.live("study", seed=0), range(30), share_of("fear"))
    policies = {name: json.loads(text) for name, text in rows("study", "SELECT * FROM policies")}
    shares = [json.loads(text) for (text,) in rows("study", "SELECT chances FROM generations")]
    query = "SELECT number, policy, control_chance, policy_chance FROM conversations WHERE policy IS NOT NULL"
    for number, policy, control, chance in rows("study", query):
        assert (control, chance) == (0.2, shares[number > 25][policy])
        first, (second, drawn), _ = rows("study", "SELECT emotion, chance FROM turns WHERE conversation = ?", number)
        row = policies[policy]["transitions"][evoemo.policy.EMOTIONS.index(first[0])]
        assert drawn == pytest.approx(row[evoemo.policy.EMOTIONS.index(second)])
    assert [sum(one.values()) for one in shares] == pytest.approx([1, 1]) and len({*shares[1].values()}) > 1


def test_a_conversation_goes_on_from_anywhere_and_a_repeated_call_skips_no_turn():
    one = evoemo.live("study", control=0).start("a")
    other = evoemo.live("study").start("a")
    one.advance()
    other.advance()
    assert (other.turn, other.emotion) == (2, one.emotion) and evoemo.live("study").start("a").turn == 2


def test_a_reward_that_comes_twice_counts_once_and_a_correction_keeps_both():
    study = evoemo.live("study", control=0)
    study.start(7)
    for reward in (0.5, Decimal("0.5"), -2):
        study.finish("7", reward=reward)
    summary = study.summary()
    assert (summary["negotiations"], summary["arms"]["study"]["reward"]) == (1, -2)
    assert rows("study", "SELECT reward FROM reports") == [(0.5,), (-2,)]


@pytest.mark.parametrize("keep_text", [None, True])
def test_text_is_stored_only_if_asked(keep_text):
    study = evoemo.live("study", keep_text=keep_text)
    study.start("a").advance(seller_message="my own words")
    study.close()
    assert any(b"own words" in file.read_bytes() for file in Path("study").iterdir()) == bool(keep_text)


def test_a_barred_state_is_never_shown_again_even_where_it_pays():
    study = evoemo.live("study", control=0, seed=0)
    play(study, range(50), share_of("fear"))
    going = [study.start(f"open {n}") for n in range(20)]
    study.bar("fear"), study.bar("anger")
    summary = play(study, range(50, 150), lambda shown, _: shown.count("fear") + shown.count("sadness") / 3)
    for mood in going:
        mood.advance()
    shown = {name for (name,) in rows("study", "SELECT emotion FROM turns WHERE conversation > 70")}
    assert not (shown | {one.emotion for one in going}) & {"fear", "anger"}
    assert summary["best"]["first"] == evoemo.load_policy("study").first == "sadness"


def test_a_frozen_policy_gets_all_the_traffic_and_a_verdict_of_its_own():
    study = evoemo.live("study", seed=0)
    before = play(study, range(100), share_of("fear"))
    study.freeze()
    assert study.summary()["versus"]["control"]["difference"] is None
    after = play(study, range(100, 250), share_of("fear"))
    assert (after["status"], after["generations"], after["best"]) == ("frozen", before["generations"], before["best"])
    assert after["arms"]["study"]["reward"] > 0.95 and after["versus"]["control"]["verdict"] == "better"
    assert after["phases"][0]["control"] == before["versus"]["control"]
    assert command("resume", "study").returncode == 0 and study.summary()["status"] == "learning"


def test_a_study_that_is_clearly_losing_falls_back_and_says_so(caplog):
    assert command("freeze", "study", "--policy", policy_file()).returncode == 0
    study = evoemo.live("study", control=0.5)
    summary = play(study, range(100), lambda shown, rng: rng.gauss(shown[0] is None, 0.1))
    assert (summary["status"], summary["versus"]["control"]["verdict"]) == ("fallen back", "worse")
    assert {study.start(f"later {n}").instruction for n in range(30)} == {""}
    assert caplog.text.count("fallen back") == 1 and "fallen back" in command("show", "study").stdout


@pytest.mark.slow
def test_earlier_gains_dont_hide_that_it_now_loses():
    (study := evoemo.live("study", control=0.5, seed=0)).freeze(policy_file())
    play(study, range(1500), lambda shown, _: 3 * bool(shown[0]), turns=1)
    summary = play(study, range(1500, 2500), lambda shown, _: int(not shown[0]), turns=1)
    assert (summary["status"], summary["versus"]["control"]["verdict"]) == ("fallen back", "better")
    assert "lost in its latest conversations" in command("show", "study").stdout


@pytest.mark.slow
def test_a_search_that_finds_nothing_better_falls_back_too():
    summary = play(evoemo.live("study", seed=0), range(350), lambda shown, rng: rng.gauss(shown[0] is None, 0.3))
    assert summary["status"] == "fallen back"


@pytest.mark.slow
def test_it_drops_its_earlier_evidence_when_the_likes_reverse():
    def likes(good, bad):
        return lambda shown, rng: rng.gauss(1 + (shown.count(good) - shown.count(bad)) / 3, 0.3)

    study = evoemo.live("study", control=0, seed=0)
    assert play(study, range(300), likes("fear", "anger"))["changed_at"] is None
    summary = play(study, range(300, 500), likes("anger", "fear"))
    assert summary["best"]["first"] == "anger" and 250 < summary["changed_at"] < 352


@pytest.mark.slow
def test_a_state_that_makes_suppliers_vanish_is_not_learned_from_the_few_who_stay():
    def reward(shown, rng):
        if shown[0] == "anger":
            return 1.0 if rng.random() < 0.2 else None
        return 0.7 if shown[0] == "sadness" else 0.5

    assert play(evoemo.live("study", seed=0), range(300), reward, turns=1)["best"]["first"] == "sadness"


def test_own_states_and_a_sellers_side():
    study = evoemo.live("study", states={"firm": "Hold your ground.", "warm": "Be kind."}, role="seller", seed=0)
    study.start("a").advance(buyer_price=5, buyer_message="No.")
    best = play(study, range(50), share_of("firm"))["best"]
    assert (best["states"], best["first"], best["role"]) == (["firm", "warm"], "firm", "seller")
    assert evoemo.load_policy("study").start().instruction == "Hold your ground."


def test_a_search_against_a_model_can_be_the_prior():
    run = evoemo.evolve("simulated", "run", {"search.generations": 1, "search.race": 0, "scenarios.holdout": 0})
    assert evoemo.live("study", prior=run.path).summary()["best"]["first"] == run.best.first
    assert evoemo.live("study", prior=run.path).summary()["settings"]["prior"] == "run"


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda study: study.finish("nobody", 1), "No conversation 'nobody'"),
        *((lambda study, x=x: study.finish("a", x), "reward should be") for x in (math.nan, "1", None, True, 10**400)),
        *((lambda study, x=x: study.start(x), "id should be") for x in ("", None, "x" * 201, "\ud800", 1.5)),
        (lambda study: study.start("b", listed_price=math.inf), "listed_price should be"),
        (lambda study: study.start("a").advance(price=3), "not price"),
        (lambda study: study.start("done").advance(), "has its reward"),
        (lambda study: study.bar("rage"), "'rage' can't be barred"),
        (lambda study: study.bar(evoemo.policy.EMOTIONS), "Every state"),
        (lambda study: study.freeze(), "learned nothing yet"),
        (lambda study: study.freeze(policy_file("vanilla")), "an instruction for each"),
        (lambda _: evoemo.live("study", states="tactics"), "another states"),
        (lambda _: evoemo.live("study", prior="logs"), "without that prior"),
        (lambda _: evoemo.live("new", control=1), "control should be less than 1"),
        (lambda _: evoemo.live("new", states=["calm"]), "states should be ekman"),
        (lambda _: evoemo.live("new", prior="nowhere"), "no folder that"),
        (lambda _: evoemo.live("."), "holds other files"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(call, cause, begun):
    before = rows("study", "SELECT * FROM study, conversations, turns, phases")
    with pytest.raises(InputError, match=cause):
        call(begun)
    assert rows("study", "SELECT * FROM study, conversations, turns, phases") == before and not Path("new").exists()


@pytest.fixture
def begun():
    study = evoemo.live("study")
    study.start("a"), study.start("done"), study.finish("done", 1)
    return study


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda: Path("study/live.sqlite").write_text("no database " * 99), "is damaged"),
        (lambda: Path("study/live.sqlite").write_text(""), "is damaged"),
        (lambda: rows("study", "UPDATE study SET settings = '{}'"), "is damaged"),
        (lambda: rows("study", "PRAGMA user_version = 2"), "newer EvoEmo"),
    ],
)
def test_a_damaged_or_newer_file_is_named(damage, cause, begun):
    begun.close()
    damage()
    done = command("show", "study")
    assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr


def test_turns_and_reports_go_on_while_the_learning_hangs_and_after_it_is_killed():
    study = evoemo.live("study", seed=0)
    learner = background.reviewer_of(os.getpid())._process
    learner.send_signal(signal.SIGSTOP)
    try:
        for name in range(40):
            study.finish(name, share_of("fear")(converse(study, name), None))
        assert rows("study", "SELECT count(*) FROM generations") == [(1,)]
    finally:
        learner.kill()
    assert study.summary()["generations"] == 1


def test_copying_the_folder_from_within_the_agent_loses_no_later_report():
    play(study := evoemo.live("study"), range(30), share_of("fear"))
    shutil.copytree("study", "copy")
    play(study, range(30, 60), share_of("fear"))
    counts = [json.loads(command("show", folder, "--json").stdout)["negotiations"] for folder in ("copy", "study")]
    assert counts == [30, 60]


def test_threads_share_a_study():
    study = evoemo.live("study")
    threads = [threading.Thread(target=play, args=(study, range(n, 60, 4), share_of("fear"))) for n in range(4)]
    [one.start() for one in threads], [one.join() for one in threads]
    assert study.summary()["negotiations"] == 60 and rows("study", "SELECT count(*) FROM turns") == [(180,)]


AGENT = """
import itertools, os, sys, evoemo
study = evoemo.live("study")
for number in itertools.count():
    study.start(name := f"{sys.argv[1]}-{number}").advance(seller_price=9)
    study.finish(name, number)
    os.write(1, f"{name}\\n".encode())
"""


@pytest.mark.slow
def test_processes_make_one_study_together_and_a_kill_loses_no_acknowledged_report():
    Path("agent.py").write_text(AGENT)
    agents = [Launched(name, program=Path("agent.py").resolve()) for name in "abc"]
    while not all(one.printed().count("\n") > 30 for one in agents):
        assert all(one.poll() is None for one in agents), [one.wait(1).stderr for one in agents]
        time.sleep(0.01)
    for one in agents:
        one.send_signal(signal.SIGKILL)
    told = {(name, float(name[2:])) for one in agents for name in one.wait().stdout.split()}
    assert told <= {*rows("study", "SELECT id, reward FROM conversations")}
    assert evoemo.live("study").summary()["generations"] and rows("study", "PRAGMA integrity_check") == [("ok",)]


FORKING = """
import evoemo, os, sys, time
study, parent = evoemo.live("study"), os.getpid()
study.start("first").advance()
if not os.fork():
    study.finish("first", 1)
    while os.getppid() == parent:
        time.sleep(0.01)
    for number in range(30):
        study.finish(study.start(number).id, number)
    study.learn()
    print({"numpy", "litellm"} & {*sys.modules}, flush=True)
    os._exit(0)
time.sleep(0.3)
"""


@pytest.mark.slow
def test_an_agent_imports_nothing_heavy_and_its_fork_may_outlive_it():
    subprocess.run([sys.executable, "-c", "import evoemo; evoemo.live('study')"], check=True)
    done = subprocess.run([sys.executable, "-c", FORKING], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("set()\n", "")
    assert rows("study", "SELECT count(reward), (SELECT max(number) FROM generations) FROM conversations") == [(31, 1)]
