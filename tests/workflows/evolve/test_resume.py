import json
import shutil
from pathlib import Path

import pytest

import evoemo
from tests.support import SMALL, files_of, result_of


@pytest.mark.slow
def test_an_extended_run_is_the_run_that_was_never_broken(run):
    first = run.best
    shutil.move(run.path, "moved")
    extended = evoemo.resume("moved", {"search.generations": 6})
    assert result_of(extended) == result_of(evoemo.evolve(SMALL, "whole", {"search.generations": 6}))
    assert extended.summary()["looks"] == 1 + (extended.best != first)


def test_the_seed_changes_the_search_and_not_the_scenarios(run):
    other = evoemo.evolve(SMALL, "other", {"seed": 1})
    assert other.best != run.best
    assert {one.scenario for one in other.transcripts()} == {one.scenario for one in run.transcripts()}


def test_policies_of_a_generation_meet_the_same_scenarios_and_never_held_out_ones(run):
    stages = {}
    for one in run.transcripts():
        stages.setdefault(one.stage, {}).setdefault(one.policy, []).append(one.scenario.id)
    held_out = set(stages.pop("holdout")["evolved"])
    for met in stages.values():
        assert len({tuple(scenarios) for scenarios in met.values()}) == 1
        assert all(map(held_out.isdisjoint, met.values()))


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("seller.model", "openai/x"),
        ("seller.simulator.noise", 2),
        ("scenarios.train", 9),
        ("seed", 1),
        ("listings", "craigslist"),
    ],
)
def test_a_resume_that_changes_the_experiment_is_refused_by_key(run, key, value):
    before = files_of(run.path)
    with pytest.raises(evoemo.InputError, match=f"can't change {key}:"):
        evoemo.resume(run, {key: value, "search.generations": 9})
    assert files_of(run.path) == before


def test_evolve_overwrites_nothing(run):
    Path("notes").mkdir()
    Path("notes/setup.json").write_text("mine")
    before = files_of(Path())
    for out, message in (("run", "already holds a run"), ("notes", "not empty"), ("notes/setup.json", "is a file")):
        with pytest.raises(evoemo.InputError, match=message):
            evoemo.evolve(SMALL, out)
    assert files_of(Path()) == before
    assert evoemo.evolve(SMALL).path != evoemo.evolve(SMALL).path


@pytest.mark.parametrize("name", ["checkpoints/0001.json", "result.json", "transcripts/generation-0002.jsonl"])
@pytest.mark.slow
def test_a_damaged_file_names_a_way_out_that_works(run, name):
    expected, file = result_of(run), run.path / name
    file.write_bytes(file.read_bytes()[:200])
    before = files_of(run.path)
    with pytest.raises(evoemo.InputError, match=f"{name}.* is damaged.*Delete it. `evoemo resume"):
        evoemo.resume(run).transcripts()
    assert files_of(run.path) == before
    file.unlink()
    assert result_of(evoemo.resume(run)) == expected


def test_a_new_run_starts_from_anothers_population_and_holds_out_none_of_its_training(run):
    changes = {"search.start_from": "run", "seller.simulator.noise": 2, "scenarios.seed": 1, "scenarios.holdout": 100}
    heir = evoemo.evolve(SMALL, "heir", changes | {"search.generations": 1, "search.population": 8})
    first = json.loads((heir.path / "checkpoints/0000.json").read_text())["search"]["evaluated"]
    origins = {member["genome"]["id"]: member["genome"]["operators"][0] for member in first}
    assert (origins["g0-0"], origins["g0-7"]) == (f"imported {run.best.id}", "random")
    assert {one.scenario.id for one in heir.transcripts() if one.stage == "holdout"}.isdisjoint(run.best.trained_on)


def test_all_zero_fitness_is_survived_with_a_warning(caplog):
    Path("no.csv").write_text("title,price,cost,budget\na,100,90,50\nb,100,90,50")
    run = evoemo.evolve(SMALL, "run", {"listings": "no.csv", "scenarios": {"train": 1, "holdout": 1}})
    assert (run.status, "zero fitness" in caplog.text) == ("finished", True)
    assert run.summary()["holdout"]["versus"]["vanilla"]["verdict"] == "unclear"


def test_a_later_generation_of_hopeless_listings_gives_no_warning(caplog):
    Path("some.csv").write_text("title,price,cost,budget\n" + "".join(f"{n},100,{n},80\n" for n in (30, 91, 31, 32)))
    changes = {"listings": "some.csv", "scenarios": {"train": 3, "holdout": 1}, "search.scenarios_per_policy": 1}
    bests = [one["best"] for one in evoemo.evolve(SMALL, "run", changes | {"seed": 1}).summary()["generations"]]
    assert (bests[0] > 0, 0 in bests, "zero fitness" in caplog.text) == (True, True, False)


@pytest.mark.parametrize("limit", [18, 19, 40, 60, 500])
@pytest.mark.slow
def test_search_and_race_end_finished_within_the_negotiation_limit(limit):
    run = evoemo.evolve(SMALL, "run", {"limits.negotiations": limit, "search.generations": 99, "search.patience": None})
    assert run.status == "finished"
    assert limit - 2 * 18 < sum(one.stage != "holdout" for one in run.transcripts()) <= limit


@pytest.mark.slow
def test_a_run_of_this_release_is_not_taken_for_an_earlier_ones(server, caplog):
    evoemo.evolve(server.experiment(), "run")
    evoemo.resume("run", {"search.generations": 4})
    assert "earlier release" not in caplog.text


@pytest.mark.slow
def test_every_stored_file_names_its_format(server):
    run = evoemo.evolve(server.experiment(), "run")
    files = files_of(run.path)
    assert len(files) > 10
    for path, data in files.items():
        formats = {
            "experiment.json": 6,
            "setup.json": 7,
            "plan.json": 6,
            "journal.jsonl": 3,
            "result.json": 3 + path.match("comparisons/*/*"),
        }
        usual = 3 if path.parent.name == "checkpoints" else 4 if path.suffix == ".jsonl" else 1
        assert {json.loads(line)["format"] for line in data.splitlines()} == {formats.get(path.name, usual)}


def test_a_users_own_agent_and_objective_are_played(monkeypatch):
    Path("own_parts.py").write_text(
        "import evoemo\n"
        "def seller(view):\n    return evoemo.Move('Fine.', 'accept' if view.turn > 1 else 'offer', view.price)\n"
        "def brevity(transcript):\n    return 1 / transcript.turns\n"
        "def broken(view):\n    return 1 / 0\n"
    )
    monkeypatch.syspath_prepend(Path.cwd())
    changes = {"seller.agent": "own_parts:seller", "objective": "own_parts:brevity", "scenarios.cost_range": [0.1, 0.1]}
    assert evoemo.evolve(SMALL, "run", changes).summary()["generations"][0]["mean"] == 0.5
    summary = evoemo.evolve(SMALL, "broken", {"seller.agent": "own_parts:broken"}).summary()
    assert (summary["status"], "ZeroDivisionError" in summary["reason"]) == ("stopped", True)


def test_patience_is_remembered_across_a_resume():
    changes = {"search.patience": 2, "seller.simulator": {"likes": {"fear": 3}, "after": {}, "repetition": 0}}
    whole = evoemo.evolve(SMALL, "whole", changes | {"search.generations": 50})
    ended = len(whole.summary()["generations"])
    evoemo.evolve(SMALL, "part", changes | {"search.generations": ended - 1})
    assert ended < 50 and result_of(evoemo.resume("part", {"search.generations": 50})) == result_of(whole)
