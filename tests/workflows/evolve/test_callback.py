import pytest

import evoemo
from tests.support import SMALL, result_of


@pytest.mark.slow
def test_it_gets_each_generation_once_it_is_stored_and_only_numbers(server):
    seen = []

    def note(figures):
        assert len(evoemo.load_run("run").summary()["generations"]) == figures["generation"] + 1
        assert figures["dollars"] == pytest.approx(server.dollars) and figures["calls"] == len(server.requests)
        seen.append(figures)

    run = evoemo.evolve(server.experiment(search={"generations": 2, "patience": None}), "run", on_generation=note)
    summary = evoemo.resume(run, {"search.generations": 3}, on_generation=note).summary()
    assert [(one["generation"], one["best"]) for one in seen] == [
        (n, summary["generations"][n]["best"]) for n in range(3)
    ]
    assert all(type(value) in (int, float) for one in seen for value in one.values())
    assert seen[2]["negotiations"] == 3 * seen[0]["negotiations"]


@pytest.mark.slow
def test_one_that_fails_stops_the_run_and_loses_nothing():
    def unreachable(_):
        raise ConnectionError("the tracker is down")

    run = evoemo.evolve(SMALL, "run", on_generation=unreachable)
    assert run.status == "stopped" and "on_generation failed after generation 0" in run.summary()["reason"]
    assert result_of(evoemo.resume(run)) == result_of(evoemo.evolve(SMALL, "whole"))
    with pytest.raises(evoemo.InputError, match="should be a function"):
        evoemo.evolve(SMALL, "other", on_generation="log")
