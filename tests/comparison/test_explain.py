"""Why a policy wins: its ablations, and the sources of its gain."""

from itertools import product
from pathlib import Path

import pytest

import evoemo
from benchmarks.attainable import policy_of
from evoemo.comparison.ablations import ABLATIONS
from evoemo.policy import EMOTIONS, Schedule, baselines
from tests.processes import command
from tests.search.test_turns import fond_of, shown
from tests.support import SMALL, TINY, lead_of, swept, written

TAKING_TURNS = fond_of() | {"after": {"fear": {"anger": 3}, "anger": {"fear": 3}}}
LARGER = {"search": {"population": 14, "generations": 5, "scenarios_per_policy": 4}, "scenarios.holdout": 60}


def test_each_ablation_takes_one_part_and_leaves_the_rest():
    policy = policy_of((0, 1, 2, 1), EMOTIONS, Schedule(start=0.2))
    policy = policy.model_copy(update={"reactions": {"threat": (0, 0, 0, 5, 0, 0, 0)}})
    without = {part: ablate(policy, 30) for part, ablate in ABLATIONS.items()}
    assert shown(without["opening"]) == ["neutral", *shown(policy)[1:]]
    assert {*without["order"].transitions} == {(0, 0.5, 0.5, 0, 0, 0, 0)} and without["order"].first == policy.first
    changed = {part: {key for key, value in one if value != getattr(policy, key)} for part, one in without.items()}
    assert changed == {
        "opening": {"first", "transitions"},
        "order": {"transitions"},
        "temperature": {"temperature"},
        "reactions": {"reactions"},
    }


def test_a_part_that_a_policy_lacks_costs_no_arm():
    assert [ablate(baselines()["neutral"], 30) for ablate in ABLATIONS.values()] == [None] * 4


@pytest.mark.parametrize(
    ("objective", "role"),
    [*product(["savings", "savings-difference", "share", "utility"], ["buyer", "seller"]), ("merit", "buyer")],
)
def test_the_sources_of_a_gain_add_up_to_it(objective, role):
    changes = {"objective": objective, "role": role, "search": TINY, "scenarios.holdout": 20}
    changes["buyer.simulator.likes"] = dict.fromkeys(EMOTIONS, 0.8)
    found = evoemo.evolve(SMALL, "run", changes).summary()["holdout"]
    parts = {name: one["value"] for name, one in found["sources"].items()}
    assert sum(parts.values()) == pytest.approx(found["versus"]["vanilla"]["difference"]) and parts["prices"] != 0
    assert (parts["turns"] != 0) == objective.startswith("savings")


@pytest.mark.slow
def test_a_winner_that_lives_by_its_order_is_told_so_in_the_terminal_and_in_latex(pdflatex):
    evoemo.evolve(SMALL, "run", LARGER | {"seller.simulator": TAKING_TURNS})
    said = command("compare", "run", "--explain", "--set", "compare.baselines=vanilla").stdout
    assert all(words in said for words in ("Why it wins", "without its order", "always neutral", "the best fixed"))
    assert "so another may be better" in " ".join(said.split()) and "flatters" not in said
    found = evoemo.compare("run", {"compare.baselines": "vanilla"}, explain=True)
    assert found["versus"][found["ablations"]["order"]]["verdict"] == "better" and not found["ablations"]["reactions"]
    assert "Its order helps" in lead_of("run")
    tables, whole = command("export", "run", "--format", "latex").stdout.split()
    (row,) = (line for line in Path(tables).read_text().splitlines() if line.startswith("without its order"))
    assert "{*}" * 3 in row and "Overfull" not in pdflatex(whole)


def test_with_no_evolved_policy_there_is_nothing_to_explain():
    done = command("compare", written(Path("e.yaml"), SMALL), "--explain")
    assert done.returncode == 2 and "needs a run with an evolved policy" in done.stderr


@pytest.mark.slow
def test_a_sweeps_latex_has_its_differences_and_its_transfer():
    variants = {emotion: {"seller.simulator": fond_of(**{emotion: 3})} for emotion in ("fear", "anger")}
    sweep = {"seeds": [0], "variants": variants, "transfer": True}
    result = swept(written(Path("e.yaml"), SMALL | {"sweep": sweep, "search": LARGER["search"]}), "sweep")
    text = Path(command("export", "sweep", "--format", "latex").stdout.split()[0]).read_text()
    gain = result.cells[0].transfer["fear"].value
    assert f"{gain:+.3f}" in text.partition("Transfer:")[2] and "evolved minus each arm" in text
