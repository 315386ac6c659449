import csv
import json
import random
from pathlib import Path

import pytest

import evoemo
from evoemo.results.document import Plot
from tests.processes import command
from tests.support import blocks_of, lead_of, words_in_plots
from tests.traffic import play, policy_file, rows, share_of

DAY = 86_400


@pytest.fixture
def frozen():
    """It has no search to wait for."""
    (study := evoemo.live("study", control=0.5, seed=0)).freeze(policy_file())
    return study


def versus(study):
    return study.summary()["versus"]["control"]


def report(study, names, reward_of, **start):
    for name in names:
        if (reward := reward_of(study.start(name, **start).emotion is None)) is not None:
            study.finish(name, reward)


@pytest.mark.parametrize("rewards", [(0, 1), (-30, -20)])
def test_conversations_that_never_end_flatter_no_arm_before_the_deadline_or_after(frozen, rewards):
    rng, (bad, good) = random.Random(0), rewards
    report(frozen, range(300), lambda is_control: good if rng.random() < 0.5 else bad if is_control else None)
    assert frozen.summary()["arms"]["study"]["reward"] == good
    assert versus(frozen)["verdict"] == "unclear" and "still awaited" in lead_of("study")
    waiting = versus(frozen)
    rows("study", "UPDATE conversations SET began = began - ?1, reported = reported - ?1", 15 * DAY)
    found = versus(frozen)
    assert found["low"] < 0 < found["high"] < waiting["high"] and f"Each counts as {bad}." in lead_of("study")


def test_a_slow_or_forgotten_control_is_not_taken_for_a_worse_one(frozen):
    report(frozen, range(200), lambda is_control: None if is_control else 1)
    rows("study", "UPDATE conversations SET began = began - ?1, reported = reported - ?1", 15 * DAY)
    assert versus(frozen)["verdict"] == "unclear" and "the control has no reward" in lead_of("study")
    report(evoemo.live("study", deadline_days=30), range(200, 220), lambda _: 1)
    assert versus(frozen)["low"] < 0 < versus(frozen)["high"]


def test_groups_that_always_have_an_open_conversation_still_get_a_verdict(frozen):
    for supplier in range(50):
        report(frozen, range(10 * supplier, 10 * supplier + 9), lambda control: 1 - control, group=supplier)
        frozen.start(f"open {supplier}", group=supplier)
    assert versus(frozen)["verdict"] == "better" and "over 50 groups" in lead_of("study")


def test_a_backlog_of_recent_conversations_doesnt_hide_a_verdict(frozen):
    report(frozen, range(100), lambda is_control: 1 - is_control)
    before = versus(frozen)
    report(frozen, range(100, 400), lambda _: None)
    assert before["verdict"] == "better" and versus(frozen) == before and "the first 100 conv" in lead_of("study")


def test_a_reward_after_the_deadline_is_kept_and_counts_once_that_is_raised(frozen):
    report(frozen, range(100), lambda is_control: 1 - is_control)
    rows("study", "UPDATE conversations SET began = began - ?", 20 * DAY)
    assert versus(frozen)["difference"] is None and "100 got one later" in lead_of("study")
    assert versus(evoemo.live("study", deadline_days=30))["verdict"] == "better"


def test_many_conversations_with_few_suppliers_are_few_observations(frozen):
    for supplier in range(8):
        report(frozen, range(30 * supplier, 30 * supplier + 30), lambda control: 1 - control, group=supplier)
    assert versus(frozen)["verdict"] == "unclear" and "each arm needs 10 groups" in lead_of("study")


@pytest.mark.parametrize(("size", "shown"), [(1e-7, "e-0"), (1, "+0."), (5000, ","), (1e30, "e+")])
def test_the_difference_is_readable_in_any_unit(frozen, size, shown):
    report(frozen, range(60), lambda is_control: size * (0.5 - is_control / 2))
    assert shown in lead_of("study").split("reward ")[1].split()[0] and "no spread" not in lead_of("study")


def test_equal_rewards_and_an_empty_study_are_no_success(frozen):
    assert "no reward has come" in lead_of("study") and command("report", "study").returncode == 0
    report(frozen, range(60), lambda _: 0.1)
    assert versus(frozen)["verdict"] == "unclear" and "Every reward is the same" in lead_of("study")


def test_show_report_plot_and_export_take_a_study():
    study = evoemo.live("populations/study", seed=0)
    summary = play(study, ["=SUM(A1)", *range(99)], share_of("fear"))
    assert json.loads(command("show", "--json").stdout) == summary
    assert command("show").stdout.startswith("Better than the control: reward +0.")
    assert [one.name for one in blocks_of(study.path, Plot)] == ["verdict", "fitness", "matrix", "effects", "lineage"]
    assert f"with {summary['best']['id']} circled" in words_in_plots(study.path)
    assert [command(name).returncode for name in ("plot", "report", "export")] == [0, 0, 0]
    table = [*csv.DictReader(Path(study.path, "negotiations.csv").read_text().splitlines())]
    assert len(table) == 100 and table[0]["id"] == "'=SUM(A1)" and {one["arm"] for one in table} == {"study", "control"}
    last = json.loads(Path(study.path, "transcripts.jsonl").read_text().splitlines()[-1])
    assert share_of("fear")([turn["emotion"] for turn in last["turns"]], None) == float(table[-1]["reward"])
