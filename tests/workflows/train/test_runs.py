"""A training run is a run like any other: it survives, keeps to its cap, and runs nothing that it was sent."""

import json
import shutil
import signal
import time
from collections import Counter
from pathlib import Path

import pytest

import evoemo
from evoemo.models import adapters
from tests.processes import Launched, command
from tests.support import BRIEF, SMALL, written

pytestmark = pytest.mark.model


@pytest.fixture
def hosted(small, tuned, server):
    """GRPO against a seller that is paid for."""
    buyer, train = {"model": tuned.summary()["model"]}, {"method": "grpo", "steps": 4, "learning_rate": 0.01}
    return small(buyer=buyer, seller=server.side("seller"), train=train, limits={"workers": 1})


def outcome(run):
    summary = evoemo.load_run(run).summary()
    assert summary["status"] == "finished", summary["reason"]
    return adapters.digest(Path(run, "adapter")), [summary[key] for key in ("steps", "before", "after", "dollars")]


def test_a_killed_run_ends_with_the_weights_of_an_unbroken_one_and_pays_once(hosted, server):
    evoemo.train(hosted, "whole")
    calls = len(server.requests)
    process = Launched("train", written(Path("e.yaml"), hosted), "--out", "killed")
    while not Path("killed/checkpoints/0002").exists() and process.poll() is None:
        time.sleep(0.005)
    server.wait_for(len(server.requests) + 2, process)
    process.send_signal(signal.SIGKILL)
    assert process.wait().returncode == -signal.SIGKILL and evoemo.load_run("killed").status == "interrupted"
    Path("killed").rename("moved")
    evoemo.resume("moved")
    assert outcome("moved") == outcome("whole") and len(server.requests) <= 2 * calls + 1


def test_the_cap_stops_it_and_a_resume_goes_on(hosted, server):
    stopped = evoemo.train(hosted, "run", {"limits.dollars": 0.018})
    assert stopped.status == "stopped" and 0 < server.dollars <= 0.018 and stopped.summary()["model"] is None
    run = evoemo.resume("run", {"limits.dollars": 1})
    assert run.status == "finished" and run.summary()["dollars"] == pytest.approx(server.dollars)
    with pytest.raises(evoemo.InputError, match=r"can't change train\.method"):
        evoemo.resume(run, {"train.method": "cispo"})
    paid = len(server.requests)
    shutil.rmtree("run/adapter")
    assert evoemo.load_run("run").status == "interrupted" and evoemo.resume("run").summary() == run.summary()
    assert len(server.requests) == paid
    assert [evoemo.resume(run, {"train.steps": 5}).summary()[key] for key in ("looks", "negotiations")] == [2, 26]


def test_no_step_and_no_later_run_trains_on_a_held_out_listing(small, tuned):
    model, sizes = {"model": tuned.summary()["model"]}, {"train": 2, "holdout": 6}
    run = evoemo.train(small(buyer=model, scenarios=sizes, train={"method": "cispo"}), "run")
    held_out = {one.scenario.id for one in run.transcripts() if one.id.startswith("holdout")}
    trained = {one.scenario.id for one in run.transcripts()} - held_out
    inherited, met = (set(adapters.trained_on(one.path / "adapter")) for one in (tuned, run))
    assert len(held_out) == 6 and len(inherited) == 8 and met == inherited | trained and not met & held_out
    assert Counter(one.policy for one in run.transcripts()) == {"0": 4, "1": 4, "before": 6, "after": 6}
    ended = command("export", "run", "--format", "sft")
    rows = [*map(json.loads, Path("run/sft.jsonl").read_text().splitlines())]
    assert ended.returncode == 0 and rows and all(row["exact"] and row["id"].startswith("step") for row in rows)


def test_retrained_weights_never_replay_old_replies(tuned):
    shutil.copytree(tuned.path / "adapter", "mine")
    run = evoemo.evolve(SMALL | BRIEF | {"seller": {"model": "local/mine"}}, "run", {"scenarios.holdout": 2})
    first = evoemo.compare(run)
    calls = evoemo.load_run("run").summary()["calls"]
    assert evoemo.compare(run)["arms"] == first["arms"] and evoemo.load_run("run").summary()["calls"] == calls
    shutil.copy(tuned.path / "checkpoints/0000" / adapters.WEIGHTS, "mine")
    with pytest.raises(evoemo.InputError, match="weights"):
        evoemo.resume(run, {"search.generations": 2})
    assert evoemo.compare(run)["arms"] != first["arms"] and evoemo.load_run("run").summary()["calls"] > calls


class Planted:
    def __reduce__(self):
        return Path.touch, (Path("ran").resolve(),)


@pytest.mark.parametrize("trap", ["weights", "optimizer", "config", "objective"])
def test_a_folder_that_someone_sent_runs_no_code(tuned, trap):
    import torch

    last = Path(shutil.copytree(tuned.path, "sent"), "checkpoints", "0040")
    Path("planted.py").write_text("open('ran', 'w')")
    if trap in ("weights", "optimizer"):
        name = {"weights": "adapter_model", "optimizer": "optimizer"}[trap]
        for suffix in ("bin", "pt", "safetensors"):
            torch.save(Planted(), last / f"{name}.{suffix}")
    elif trap == "config":
        config = json.loads((path := last / adapters.CONFIG).read_text())
        path.write_text(json.dumps(config | {"megatron_config": {"a": 1}, "megatron_core": "planted"}))
    else:
        (path := Path("sent/experiment.json")).write_text(path.read_text().replace('"utility"', '"planted:reward"'))
        assert "planted" in path.read_text()
    assert [command(name, "sent").returncode for name in ("show", "report")] == [0, 0]
    with pytest.raises(evoemo.InputError):
        evoemo.resume("sent", {"train.steps": 41})
    assert not Path("ran").exists()


def test_the_report_shows_the_verdict_the_plot_and_transcripts_on_a_phone(drawn, hosted, page):
    evoemo.train(hosted, "run")
    assert command("report", "run").returncode == 0
    errors = []
    page.on("pageerror", errors.append)
    page.goto(Path("run/report.html").resolve().as_uri())
    assert "the same in every scenario" in page.inner_text("#verdict")
    assert "against openai/seller" in page.inner_text("header")
    assert all(name in page.inner_text("main") for name in ("total welfare", "deals past a limit", "I could do"))
    assert page.eval_on_selector("img", "image => image.naturalWidth") > 500
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth") and not errors


def test_an_adapter_helps_a_person_and_plays_their_seller(tuned):
    sides = (f"--set={role}.model={tuned.summary()['model']}" for role in ("buyer", "seller"))
    ended = command("negotiate", "simulated", "--kind", "watch", "--out", "watched", *sides)
    # In a long session this toy may name three senseless prices in a row.
    assert ended.returncode == 0 or (ended.returncode == 3 and "no sensible price" in ended.stderr), ended.stderr
    entries = [*map(json.loads, Path("watched/journal.jsonl").read_text().splitlines())]
    assert entries and all(one["reply"]["text"].startswith(("offer ", "accept:", "walk:")) for one in entries)
