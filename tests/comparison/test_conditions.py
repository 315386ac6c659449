"""A figure is of the conditions that it names, and the run's own lead."""

import csv
import json
from pathlib import Path

import pytest

import evoemo
from evoemo import InputError
from tests.processes import command
from tests.support import SMALL, TINY

OTHER = {"seller.simulator.likes": {"sadness": -2, "anger": 2}}
FEW = {"compare": {"baselines": "vanilla"}}


def gap(comparison):
    return f"{comparison['versus']['vanilla']['difference']:+.3f}"


@pytest.mark.slow
def test_another_sellers_comparison_stands_beside_the_runs_own_and_can_be_exported():
    run = evoemo.evolve(SMALL | FEW, "run")
    own, other = evoemo.compare(run, {"scenarios.holdout": 12}), evoemo.compare(run, OTHER)
    changes = ["seller.simulator.likes.anger=2", "seller.simulator.likes.sadness=-2"]
    assert (own["differs"], other["differs"]) == ([], changes) and gap(own) != gap(other)

    page = Path(command("report", "run").stdout.strip()).read_text()
    headline, beside = (page.partition(mark)[2][:700] for mark in ('id="verdict">', '<section id="others">'))
    shown, _, shown_beside = command("show", "run", "--full").stdout.partition("Under other conditions")
    assert all(gap(own) in text and gap(other) not in text for text in (headline, shown.partition("\n\n")[0]))
    assert all(gap(other) in text and changes[1] in text for text in (beside, shown_beside))

    for options, comparison in (((), own), (("--comparison", other["number"]), other)):
        table = Path(command("export", "run", "--format", "latex", *options).stdout.split()[0]).read_text()
        assert f"{comparison['arms']['evolved']['reward']:.3f}" in table and (changes[1] in table) == bool(options)
    assert command("export", "run", "--comparison", 3).returncode == 0
    rows = csv.DictReader(Path("run/comparison-3/negotiations.csv").read_text(encoding="utf-8-sig").splitlines())
    assert {(row["part"], row["differs"]) for row in rows} == {("comparison 3", "; ".join(changes))}
    assert json.loads(command("show", "run", "--comparison", 3, "--json").stdout)["differs"] == changes
    assert "It has 1, 2, 3" in command("export", "run", "--comparison", 9).stderr


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"negotiation.max_turns": 3}, "negotiation.max_turns=3"),
        ({"objective": "share"}, "objective=share"),
        ({"listings": "catalogue"}, "listings=catalogue"),
        ({"sellers": [{"name": "a"}]}, "sellers=a (simulated)"),
        ({"buyer.simulator.noise": 0}, "buyer.simulator.noise=0"),
    ],
)
def test_each_kind_of_change_is_named_and_leaves_the_runs_verdict(changes, named):
    run = evoemo.evolve(SMALL | FEW | {"search": TINY}, "run")
    assert evoemo.compare(run, changes)["differs"] == [named]
    assert evoemo.load_run("run")._reader.main_comparison.is_check


def test_a_change_that_every_seller_overrides_is_refused_and_one_of_a_sellers_own_is_played():
    sellers = [{"name": name, "simulator": {"noise": 0.1}} for name in "ab"]
    run = evoemo.evolve(SMALL | FEW | {"search": TINY, "sellers": sellers}, "run")
    for changes, advice in ((OTHER, "sellers.0.simulator"), ({"seller.name": "v2"}, "sellers.0.name")):
        with pytest.raises(InputError, match=f"would change nothing.*{advice}"):
            evoemo.compare(run, changes)
    assert evoemo.compare(run, {"sellers.1.simulator.temper": 3})["differs"] == ["sellers.1.simulator.temper=3"]


@pytest.mark.parametrize(
    "changes",
    [{"seller.persona": "Kind."}, {"seller.temperature": 0}, {"buyer.temperature": 0}, {"market.interest": 0.5}],
)
def test_a_change_that_nothing_reads_is_refused(run, changes):
    with pytest.raises(InputError, match="would change nothing"):
        evoemo.compare(run, changes)


def test_a_language_model_has_no_likes_to_change(server):
    with pytest.raises(InputError, match="not simulated"):
        evoemo.compare(evoemo.evolve(server.experiment(search=TINY), "run"), OTHER)


def test_a_policy_of_another_domain_is_refused_or_named_in_every_caption(run):
    evoemo.evolve(SMALL | {"search": TINY, "domain": "salary"}, "visitor")
    given = {"compare.policies": "visitor/best.json", "compare.baselines": "vanilla"}
    with pytest.raises(InputError, match=r"evolved for the domain salary.*compare\.other_domains"):
        evoemo.compare(run, given)
    evoemo.compare(run, given | {"compare.other_domains": True})
    assert "“visitor” was evolved for the domain salary" in command("show", "run").stdout


def test_a_policy_that_was_trained_on_the_listings_is_named_in_every_caption(run):
    evoemo.evolve(SMALL | {"search": TINY, "scenarios": {"train": 12, "holdout": 0}}, "visitor")
    evoemo.compare(run, {"compare.policies": "visitor/best.json", "compare.baselines": "vanilla"})
    assert "“visitor” was trained on 4 of them" in command("show", "run").stdout
