from pathlib import Path

import pytest
from scipy import stats

import evoemo
from evoemo.workflows.evolve.folder import SearchFolder
from tests.support import SMALL, TINY, swept, written


def sweep(given, out=None, simulated=False, **changes):
    return swept(str(given), out and Path(out), changes, simulated)


@pytest.mark.slow
def test_intervals_are_across_seeds():
    plan = {
        "seeds": [0, 1, 2],
        "grid": {"search.mutation": [0, 0.5]},
        "variants": {"a": {}, "b": {"search.retention": 1}},
    }
    small = SMALL | {"search": {"population": 4, "generations": 2, "scenarios_per_policy": 2, "method": "genetic"}}
    sweep_result = sweep(written(Path("e.yaml"), small | {"sweep": plan}), "out")
    assert [cell.label for cell in sweep_result.cells] == [f"{v}, search.mutation={m}" for v in "ab" for m in (0, 0.5)]
    changes = {"search.mutation": 0.5, "search.retention": 1}
    alone = [evoemo.compare(evoemo.evolve(small, f"r{seed}", changes | {"seed": seed})) for seed in range(3)]
    expected = stats.ttest_1samp([one["versus"]["vanilla"]["difference"] for one in alone], 0).confidence_interval()
    gain = sweep_result.cells[3].figures["gain"]
    assert (gain.low, gain.high) == pytest.approx(expected)


@pytest.mark.slow
def test_one_cap_covers_all_runs_and_the_sweep_resumes(server):
    search = {"population": 2, "generations": 1, "scenarios_per_policy": 1, "race": 0}
    experiment = server.experiment(
        search=search, scenarios={"holdout": 1}, limits={"dollars": 0.05}, sweep={"seeds": [0, 1, 2]}
    )
    sweep_result = sweep(written(Path("e.yaml"), experiment), "out")
    assert (sweep_result.status.status, "sweep's cap of $0.05" in sweep_result.status.reason) == ("stopped", True)
    assert 0 < len(sweep_result.cells[0].runs) < 3 and server.dollars <= 0.05
    sweep_result = sweep("out", **{"limits.dollars": 1})
    assert (sweep_result.status.status, len(sweep_result.cells[0].runs)) == ("finished", 3)
    assert sweep_result.dollars == pytest.approx(server.dollars)
    assert len(server.requests) == sum(evoemo.load_run(run).summary()["calls"] for run in Path("out").glob("cell-*"))


def test_a_mistake_in_the_last_cell_is_found_before_the_first_runs():
    file = written(Path("e.yaml"), SMALL | {"sweep": {"grid": {"scenarios.train": [5, 500]}}})
    with pytest.raises(evoemo.InputError, match="126 distinct listings"):
        sweep(file, "out")
    assert not Path("out").exists()


def test_the_papers_studies_run_on_the_simulator_where_that_means_something():
    small = {"listings": "sample", "sweep.seeds": [0], "search.population": 4}
    assert [cell.sellers for cell in sweep("paper-reward", "out", True, **small).cells] == [("simulated",)] * 2
    with pytest.raises(evoemo.InputError, match="means nothing on the simulator"):
        sweep("paper-pairings", "other", True, **small)


@pytest.mark.parametrize(
    "naming",
    [
        lambda paid: {"sellers": [{"name": "a"} | paid, {"name": "b"}]},
        lambda paid: {"sweep": {"grid": {"seller.model": [paid["model"]], "seller.api_base": [paid["api_base"]]}}},
        lambda paid: {"sweep": {"grid": {"sellers": [[paid]], "honesty.judge": [paid]}}},
        lambda paid: {"sweep": {"variants": {"one": {"buyer": paid, "negotiation": {"mediator": None}}}}},
    ],
)
def test_a_simulated_sweep_calls_no_model_wherever_one_is_named(server, naming):
    experiment = SMALL | {"search": TINY, "scenarios": {"train": 2, "holdout": 2}} | naming(server.side("seller"))
    experiment["sweep"] = experiment.get("sweep", {}) | {"seeds": [0]}
    result = swept(written(Path("e.yaml"), experiment), Path("out"), {}, True)
    assert (result.status.status, server.requests) == ("finished", [])
    assert all("simulated" in seller for seller in result.cells[0].sellers)


@pytest.mark.parametrize(("given", "turns"), [({}, [30, 6]), ({"max_turns": 30}, [30, 30])])
@pytest.mark.slow
def test_each_protocol_of_a_grid_gets_its_own_turns_unless_they_are_given(given, turns):
    grid = {"seeds": [0], "grid": {"negotiation.protocol": ["alternating", "simultaneous"]}}
    sweep(written(Path("e.yaml"), SMALL | {"search": TINY, "negotiation": given, "sweep": grid}), "out", True)
    assert sweep("out", **{"sweep.seeds": [1]}).status.status == "finished"
    for seed in (0, 1):
        assert [SearchFolder(f"out/cell-0{n}-seed-{seed}").experiment().negotiation.max_turns for n in (1, 2)] == turns


def test_so_does_a_comparison_under_another_protocol(run):
    evoemo.compare(run, {"negotiation.protocol": "simultaneous"})
    assert SearchFolder("run").comparisons.plans()[2].experiment.negotiation.max_turns == 6
