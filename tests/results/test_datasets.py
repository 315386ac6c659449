"""The exports for fine-tuning, set against what a server was really sent."""

import json
import shutil
from pathlib import Path

import pytest

import evoemo
from tests.loopback import SHORT, Said, answer
from tests.processes import command
from tests.support import BRIEF, SMALL


def exported(layout, run="run"):
    ended = command("export", run, "--format", layout, "--out", "out")
    assert ended.returncode == 0, ended.stderr
    return ([*map(json.loads, Path(name).read_text().splitlines())] for name in ended.stdout.split())


@pytest.mark.slow
def test_sft_has_each_prompt_and_reply_as_they_went_over_the_wire_with_the_reward(server):
    run = evoemo.evolve(server.experiment(), "run")
    asked = [(body["messages"], answer(body, SHORT)) for body in server.requests if body["model"] == "buyer"]
    rows, hosted = exported("SFT")
    searched = {one.id: one for one in run.transcripts() if not one.id.startswith("holdout")}
    assert len(rows) == sum(one.turns for one in searched.values())
    for row, same in zip(rows, hosted, strict=True):
        assert row["exact"] and (row["prompt"], row["completion"][0]["content"]) in asked
        assert [one["content"] for one in same["messages"]] == [m["content"] for m in row["prompt"] + row["completion"]]
        assert [one.get("weight") for one in same["messages"] if one["role"] == "assistant"][-1:] == [None]
        assert (row["reward"] > 0) == (searched[row["id"].rpartition("/")[0]].outcome == "deal")


def test_a_reply_that_had_to_be_asked_for_again_is_not_taught(server):
    server.script = lambda number, _: Said("nonsense") if number == 0 else None
    run = evoemo.evolve(server.experiment(**BRIEF, limits={"workers": 1}), "run")
    rows, _ = exported("sft")
    assert len(rows) == sum(one.turns for one in run.transcripts()) - 1 and "nonsense" not in json.dumps(rows)


@pytest.mark.slow
def test_dpo_pairs_replies_to_one_position_by_reward(server):
    evoemo.evolve(server.experiment(search={"population": 8}), "run")
    rows, hosted = exported("dpo")
    assert rows
    for row, same in zip(rows, hosted, strict=True):
        assert row["chosen_reward"] > row["rejected_reward"] and row["chosen"] != row["rejected"]
        assert [same["input"]["messages"], same["preferred_output"]] == [row["prompt"], row["chosen"]]
        assert not row["exact"] or row["prompt"] in [body["messages"] for body in server.requests]


def test_a_side_that_did_not_chat_is_marked_as_such():
    evoemo.evolve(SMALL | BRIEF, "run")
    rows, _ = exported("sft")
    assert rows and not any(row["exact"] for row in rows)
    assert json.loads(rows[0]["completion"][0]["content"])["action"] == "offer"


@pytest.mark.parametrize(
    "name", sorted(path.parent.name for path in Path(__file__).parents[1].glob("released/format-1/*/best.json"))
)
def test_a_released_run_is_exported(name):
    shutil.copytree(Path(__file__).parents[1] / "released" / "format-1" / name, "run")
    if name.startswith("chips"):
        assert "Only haggling" in command("export", "run", "--format", "sft").stderr
    else:
        assert next(exported("sft"))


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--format", "xml"], "csv, latex, sft or dpo"), (["--format", "sft", "--point", "g1-1"], "Leave out --format")],
)
def test_a_wrong_format_gets_a_message(run, options, message):
    ended = command("export", "run", *options)
    assert ended.returncode == 2 and message in ended.stderr
