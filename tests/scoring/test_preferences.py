import csv
import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

import evoemo
from evoemo.negotiation.measures import merit_parts
from evoemo.stats.bradley_terry import fit
from evoemo.stats.intervals import roc_auc
from evoemo.workflows.evolve.preferences import fit_ratings, weights_note, write_pairs
from evoemo.workflows.evolve.reader import RunReader
from tests.processes import command
from tests.support import SMALL

PLANTED = np.array([1.0, 6.0, 3.0])


def rate(choose, count=600, separator=",", **changes):
    """Runs a search, and fills in its pairs as `choose` would, given the two negotiations' parts."""
    search = {"population": 20, "generations": 3, "scenarios_per_policy": 24, "method": "genetic"}
    run = evoemo.evolve(SMALL, "run", {"listings": "catalogue", "scenarios.train": 40, "search": search} | changes)
    parts = {one.id: np.array(merit_parts(one)) for one in run.transcripts()}
    write_pairs(RunReader("run"), Path("pairs.csv"), count)
    with Path("pairs.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    with Path("pairs.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=separator)
        writer.writeheader()
        for row in rows:
            a, b = (parts[row[side].removeprefix("look-1/")] for side in "ab")
            writer.writerow(row | {"preferred": choose(a, b)})


def rater():
    rng = np.random.default_rng(0)
    return lambda a, b: " A" if rng.random() < expit(PLANTED @ (a - b)) else "b"


@pytest.mark.slow
def test_planted_weights_are_recovered_from_a_spreadsheet_and_an_experiment_uses_them():
    rate(rater(), separator=";", objective="merit", market={"products": 5, "embedding": "simulated"})
    found = json.loads(command("prefer", "pairs.csv", "run", "--json").stdout)
    assert all(
        ends["low"] < true < ends["high"] for true, ends in zip(PLANTED, found["intervals"].values(), strict=True)
    )
    assert found["auc"] > found["profit_auc"] + 0.1 and not found["inseparable"]
    run = evoemo.evolve(SMALL, "mine", {"objective": "merit", "weights": "weights.json"})
    Path("weights.json").unlink()
    arm = evoemo.compare(run)["arms"]["vanilla"]
    assert arm["reward"] == pytest.approx(
        sum(w * arm["measures"][name]["value"] for name, w in found["weights"].items())
    )


@pytest.mark.slow
def test_weights_that_move_together_are_named():
    rate(rater())  # the budget is the listed price, so the first two parts are equal
    found = fit_ratings(RunReader("run"), Path("pairs.csv"))
    assert "can't separate consumer surplus from negotiation power" in weights_note(found)
    assert found.weights.consumer_surplus + found.weights.negotiation_power == pytest.approx(7, abs=2)


@pytest.mark.parametrize(("choice", "message"), [("tie", "every rating is a tie"), ("", "only 0"), ("c", "line 2")])
def test_ratings_that_say_nothing_get_a_message(choice, message):
    rate(lambda *_: choice, count=20, search={"population": 10, "generations": 1, "scenarios_per_policy": 8})
    with pytest.raises(evoemo.InputError, match=message):
        fit_ratings(RunReader("run"), Path("pairs.csv"))
    with pytest.raises(evoemo.InputError, match="may hold ratings"):
        write_pairs(RunReader("run"), Path("pairs.csv"), 5)


def test_intervals_cover_planted_weights_95_times_in_100():
    rng, covered = np.random.default_rng(0), []
    for _ in range(200):
        gaps = rng.normal(0, 0.3, (150, 3))
        found = fit(gaps, (rng.random(150) < expit(gaps @ PLANTED)).astype(float))
        covered += [*(np.abs(found.weights - PLANTED) < 1.96 * np.sqrt(np.diag(found.covariance)))]
    assert 0.93 <= np.mean(covered) <= 0.97


def test_the_auc_is_mann_whitneys_statistic():
    higher, lower = np.random.default_rng(0).integers(0, 5, (2, 40))
    assert roc_auc(higher + 1, lower).value == pytest.approx(stats.mannwhitneyu(higher + 1, lower).statistic / 1600)
