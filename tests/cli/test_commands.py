import json
import subprocess
import sys
from pathlib import Path

import pytest

import evoemo
from evoemo.documents import bundled
from evoemo.experiment.loading import load_experiment
from tests.processes import command
from tests.support import EVOEMO, SMALL, written

PLOTS = {f"{name}.png" for name in ("effects", "moves", "fitness", "fitness-raw", "matrix", "temperature", "lineage")}
PLOTS |= {"forest.png", "prices.png", "honesty.png"}


def as_json(*arguments):
    done = command(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.slow
def test_evolve_ends_with_a_verdict_the_policy_and_plots(
    drawn,
):
    done = command("evolve", "simulated", "--set", "search.generations=2", "--set", "scenarios.holdout=2")
    assert done.returncode == 0, done.stderr
    assert "than a vanilla buyer" in done.stdout.splitlines()[0]
    assert all(words in done.stdout for words in ("Seller: simulated", "model-written", "The policy opens with"))
    assert all(words in command("show", "--full").stdout for words in ("The seller's next move", "Transcript holdout/"))
    assert "Generation 1: best" in done.stderr and "\x1b" not in done.stderr + done.stdout
    (folder,) = Path("populations").iterdir()
    assert {file.name for file in folder.glob("*.png")} - {"reactions.png"} == PLOTS
    assert len(as_json("resume", "--set", "search.generations=3")["generations"]) == 3


@pytest.mark.slow
def test_show_prints_a_run_and_any_transcript(run):
    assert as_json("show", "run") == json.loads(json.dumps(run.summary()))
    seventh = run.transcripts()[6]
    assert seventh.id in command("show", "run", "--transcripts").stdout.splitlines()[6]
    for name in (7, seventh.id):
        assert seventh.moves[-1].message in command("show", "run", "--transcript", name).stdout


@pytest.mark.slow
def test_several_runs_are_overlaid(drawn, run):
    evoemo.evolve(SMALL, "other", {"seed": 1})
    assert {Path(line).name for line in command("plot", "run", "other").stdout.split()} == PLOTS | {
        "fitness-overlay.png",
        "fitness-raw-overlay.png",
    }
    assert Path("run/fitness-overlay.png").read_bytes() != Path("run/fitness.png").read_bytes()


@pytest.mark.slow
def test_the_baselines_can_be_compared_alone_and_reported():
    result = as_json("compare", "simulated", "--out", "alone")
    assert (result["reference"], len(result["arms"]), result["versus"]["disgust"]["verdict"]) == ("vanilla", 9, "worse")
    assert as_json("compare", "alone") == result
    assert command("report", "alone").returncode == command("export", "alone").returncode == 0
    assert "disgust" in command("show", "alone").stdout


@pytest.mark.slow
def test_a_sweep_writes_its_table_and_plot():
    file = written(Path("e.yaml"), SMALL | {"sweep": {"seeds": [0, 1]}})
    assert "Seller: simulated" in command("sweep", file, "--out", "out").stdout
    assert Path("out/sweep.png").exists() and len(Path("out/sweep.csv").read_text().splitlines()) == 11
    assert as_json("estimate", file)["negotiations"] == 2 * (3 * 18 + 18 + 10 * 6)


def test_listings_stay_text_in_the_terminal():
    Path("l.json").write_text(json.dumps([{"title": "[red]Desk\x1b[2J\x9b\u202e :smile:", "price": "$1,875"}]))
    assert "$1,875" in (text := command("listings", "l.json").stdout) and "[red]Desk[2J :smile:" in text
    assert as_json("listings", "l.json")[0]["price"] == 1875


@pytest.mark.parametrize(
    "arguments",
    [
        ["evolve", "missing.yaml"],
        ["evolve", "simulated", "--set", "search.populaton=3"],
        ["evolve", "simulated", "--set", "nonsense"],
        ["evolve", "simulated", "--set", "objective=joy"],
        ["evolve", "simulated", "--set", "listings=missing.csv"],
        ["evolve", "paper-reward"],
        ["resume"],
        ["compare", "no/such/run"],
        ["plot", "."],
    ],
    ids=" ".join,
)
def test_bad_input_gets_one_line_and_starts_nothing(arguments):
    done = command(*arguments)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert list(Path().iterdir()) == []


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "evoemo", "--help"], capture_output=True, text=True
    )
    assert "evolve" in done.stdout
    assert not any(f" {name}\n" in done.stderr for name in ("numpy", "pydantic", "litellm", "torch", "matplotlib"))


@pytest.mark.slow
def test_a_terminal_that_lacks_our_signs_gets_plain_ones_and_its_plots(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    file = written(Path("e.yaml"), SMALL)
    done = subprocess.run([*EVOEMO, "evolve", file, "--out", "run→"], capture_output=True, encoding="cp1252")
    assert done.returncode == 0 and "->" in done.stdout, done.stderr
    assert {path.name for path in Path("run→").rglob("*.png")} >= PLOTS


def test_transcripts_are_printed_one_by_one_as_one_json_list(run):
    text = command("show", "run", "--transcripts", "--json").stdout
    assert [one["id"] for one in json.loads(text)] == [one.id for one in run.transcripts()]
    assert text == json.dumps(json.loads(text), indent=2) + "\n"


@pytest.mark.parametrize("name", sorted(file.stem for file in bundled("experiments").glob("*.yaml")))
def test_init_writes_a_ready_experiment_that_means_the_same(name):
    assert command("init", name).stdout == f"{name}.yaml\n"
    assert load_experiment(f"{name}.yaml").experiment == load_experiment(name).experiment


def test_init_overwrites_nothing_and_names_the_nearest_experiment():
    Path("simulated.yaml").write_text("seed: 7")
    assert "already exists" in command("init", "simulated").stderr and Path("simulated.yaml").read_text() == "seed: 7"
    assert "Did you mean agora?" in command("init", "agorra").stderr
    assert "evoemo sweep mine/a.yaml" in command("init", "agora", "--out", "mine/a.yaml").stderr


def test_an_estimate_of_a_sweep_is_split_by_cell():
    seller = {"model": "openai/any", "price": {"input": 1, "output": 1}}
    sweep = {"seeds": [0, 1], "grid": {"search.generations": [1, 5]}}
    written(Path("e.yaml"), SMALL | {"seller": seller, "sweep": sweep})
    figures = json.loads(command("estimate", "e.yaml", "--json").stdout)
    short, long = figures["cells"]
    assert (long["settings"], long["negotiations"] - short["negotiations"]) == ({"search.generations": 5}, 2 * 4 * 18)
    assert 0 < short["dollars"] < long["dollars"] == pytest.approx(figures["dollars"] - short["dollars"])
    assert "search.generations=5" in command("estimate", "e.yaml").stdout
