"""Stored results keep their scores, and a search never goes on with another scale."""

import csv
import json
from pathlib import Path

import pytest

import evoemo
from evoemo import InputError
from evoemo.experiment.loading import load_experiment
from evoemo.workflows.sweep.estimate import estimate_all
from tests.processes import command, python
from tests.support import SMALL, TINY, files_of, written

SCORE = "def f(one):\n    return {} * one.turns\n"
MORE = ("resume", "run", "--set", "search.generations=4")


def evolve(source):
    Path("mine.py").write_text(source)
    written(Path("e.yaml"), SMALL | {"objective": "mine:f"})
    python("evoemo.evolve('e.yaml', 'run')")


def rewards():
    assert command("export", "run", "--out", "tables").returncode == 0
    rows = csv.DictReader(Path("tables/negotiations.csv").read_text(encoding="utf-8-sig").splitlines())
    return [(float(row["reward"]), int(row["turns"])) for row in rows]


@pytest.mark.slow
def test_an_edited_objective_rescores_nothing_and_continues_nothing():
    evolve(SCORE.format(1))
    Path("mine.py").write_text(SCORE.format(100))
    before, refused = files_of(Path("run")), command(*MORE)
    assert refused.returncode == 2 and "two scales" in refused.stderr and files_of(Path("run")) == before
    assert all(reward == turns for reward, turns in rewards())
    assert "another version of mine:f" in command("compare", "run").stdout
    assert {reward / turns for reward, turns in rewards()} == {1, 100}
    Path("mine.py").unlink()
    assert {reward / turns for reward, turns in rewards()} == {1, 100}


def test_a_sweep_adds_no_seed_on_another_scale():
    Path("mine.py").write_text(SCORE.format(1))
    written(Path("e.yaml"), SMALL | {"objective": "mine:f", "search": TINY, "sweep": {"seeds": [0]}})
    python("from evoemo.workflows.sweep.start import *; start_sweep('e.yaml', Path('grid'), {}, False, Progress())")
    Path("mine.py").write_text(SCORE.format(100))
    before, refused = files_of(Path("grid")), command("sweep", "grid", "--set", "sweep.seeds=[1, 0]")
    assert refused.returncode == 2 and "two scales" in refused.stderr and files_of(Path("grid")) == before


@pytest.mark.slow
def test_an_edit_that_changes_no_reward_goes_on():
    evolve(SCORE.format(1))
    Path("mine.py").write_text(SCORE.format("(3 - 2)"))
    assert command(*MORE).returncode == 0 and "another version" not in command("compare", "run").stdout


def test_a_changed_file_that_the_objective_reads_is_noticed():
    Path("factor").write_text("1")
    evolve(SCORE.format("int(open('factor').read())"))
    Path("factor").write_text("100")
    assert "two scales" in command(*MORE).stderr


@pytest.mark.slow
def test_an_objective_that_is_noisy_is_no_other_scale():
    evolve("import random\n" + SCORE.format("random.SystemRandom().random()"))
    first = rewards()
    assert rewards() == first
    python("assert evoemo.resume('run', {'search.generations': 4}).status == 'finished'")


@pytest.mark.slow
def test_a_warm_start_scores_the_earlier_negotiations_with_todays_objective():
    def prior(name):
        python(f"evoemo.evolve('e.yaml', {name!r}, {{'search.prior': 'run', 'search.generations': 1}})")
        return json.loads(Path(name, "setup.json").read_text())["prior"]

    evolve(SCORE.format(1))
    as_stored = prior("first")
    Path("mine.py").write_text(SCORE.format(100))
    edited = prior("second")
    Path("other.py").write_text(SCORE.format(100))
    written(Path("e.yaml"), SMALL | {"objective": "other:f"})
    assert edited == prior("third") != as_stored


@pytest.mark.slow
def test_a_sides_edited_code_is_named_beside_the_results_and_checked_anew():
    agent = "from evoemo import Move\ndef sell(view): return Move('', 'offer', max({} * view.price, view.limit))"
    Path("shop.py").write_text(agent.format(0.8))
    experiment = written(Path("e.yaml"), SMALL | {"search": TINY, "seller": {"agent": "shop:sell"}})
    python(f"evoemo.evolve('{experiment}', 'run')")
    Path("shop.py").write_text(agent.format(0.75))
    assert "“shop:sell” was edited before generation 1" in command(*MORE).stdout
    assert evoemo.load_run("run").summary()["holdout"]["arms"]["vanilla"]["price_share"] < 0.8


@pytest.mark.slow
def test_an_objective_that_failed_can_be_mended(module):
    name = module("def f(one): return 1 / 0")
    assert evoemo.evolve(SMALL | {"objective": f"{name}:f"}, "run").status == "stopped"
    Path(f"{name}.py").write_text(SCORE.format(1))
    assert command("resume", "run").returncode == 0
    with pytest.raises(InputError, match="there is no such module"):
        estimate_all(load_experiment(SMALL | {"objective": "absent:f"}), 5)
