"""Regimes, substitutes and the stronger buyers, through whole runs."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

import evoemo
from evoemo.experiment.loading import load_experiment
from evoemo.results.document import Table
from evoemo.workflows.evolve.reader import RunReader
from evoemo.workflows.registry import open_workflow
from evoemo.workflows.sweep.estimate import estimate_all
from tests.loopback import Failure, Said, answer, text_of
from tests.support import SMALL, TINY, blocks_of, result_of, swept

REGIMES = ["deceptive", "monopoly", "installment", "negative-perception"]
FEW = {"train": 2, "holdout": 1}


def held_out(path="run"):
    reader = RunReader(path)
    return list(reader.comparison_transcripts(reader.comparisons[-1]))


@pytest.mark.parametrize(
    ("regime", "buyer", "seller"),
    [
        ("deceptive", "may lie", "may lie"),
        ("monopoly", "This seller is the only one", "You are the only seller"),
        ("installment", "12% a year", '"months"'),
        ("negative-perception", "This seller has a bad name", "You have a bad name"),
    ],
)
@pytest.mark.slow
def test_each_regime_changes_what_both_sides_are_told(server, regime, buyer, seller):
    evoemo.evolve(server.experiment(search=TINY, scenarios=FEW, market={"regime": regime}), "run")
    assert all({"buyer": buyer, "seller": seller}[body["model"]] in text_of(body) for body in server.requests)


@pytest.mark.slow
def test_a_mix_has_every_market_equally_often_and_the_simulator_uses_them():
    market = {"regime": REGIMES, "products": [1, 5], "embedding": "simulated"}
    changes = {"listings": "catalogue", "objective": "merit", "market": market, "scenarios.train": 16}
    run = evoemo.evolve(SMALL, "run", changes | {"search.scenarios_per_policy": 16})
    kinds = Counter((one.regime, len(one.items)) for one in RunReader("run").setup.train)
    assert kinds == {(regime, products): 2 for regime in REGIMES for products in (1, 5)}
    deals = [one for one in run.transcripts() if one.price]
    assert {one.scenario.regime for one in deals if one.moves[-1].months > 1} == {"installment"}
    assert all(one.price < one.moves[-1].price for one in deals if one.moves[-1].months > 1)
    assert any(one.moves[-1].item for one in deals)
    assert all(one.item.cost <= one.price <= one.scenario.budget <= one.scenario.price for one in deals)
    arm = run.summary()["holdout"]["arms"]["evolved"]
    parts = [part["value"] for part in arm["measures"].values()]
    assert arm["reward"] == pytest.approx(1.0139 * parts[0] + 0.8812 * parts[1] + 1.1049 * parts[2])
    assert result_of(evoemo.load_run("run")) == result_of(run)


@pytest.mark.model
def test_real_embeddings_find_the_substitute_that_shares_no_word():
    titles = ["Sofa", "Couch", "Bookshelf", "Dining table", "Desk lamp"]
    Path("l.csv").write_text("title,price,category\nLoveseat,90,car\n" + "".join(f"{t},100,home\n" for t in titles))
    evoemo.evolve(SMALL, "run", {"listings": "l.csv", "market.products": 3, "scenarios": {"train": 5, "holdout": 0}})
    sofa = next(one for one in RunReader("run").setup.train if one.title == "Sofa")
    assert (sofa.substitutes[0].title, len(sofa.substitutes)) == ("Couch", 2)
    assert 1 > sofa.substitutes[0].similarity > 0.7 > sofa.substitutes[1].similarity


@pytest.mark.slow
def test_hosted_embeddings_are_retried_paid_for_once_and_counted_and_an_estimate_makes_no_call(server):
    market = {"products": 5, "embedding": server.side("embedder")}
    experiment = SMALL | {"listings": "catalogue", "market": market, "limits": {"dollars": 1}}
    estimate_all(load_experiment(experiment), 5)
    assert not server.requests
    server.script = lambda number, _: Failure(503) if number == 1 else None
    first = evoemo.evolve(experiment, "first").summary()
    embedded = [text for number, body in enumerate(server.requests) if number != 1 for text in body["input"]]
    assert len(embedded) == len(set(embedded)) > 30 and first["dollars"] == pytest.approx(server.dollars)
    server.requests.clear()
    assert evoemo.evolve(experiment, "second").summary()["holdout"] == first["holdout"] and not server.requests


def test_hosted_sides_name_items_and_terms_and_see_only_their_own_values(server):
    def script(_, body):
        if body["model"] == "seller":
            return Said('{"message": "Or this.", "action": "offer", "price": "$600", "item": "Item 2", "months": "12"}')
        return Said('{"message": "Yes.", "action": "accept"}') if "Or this." in text_of(body) else None

    server.script = script
    Path("l.csv").write_text("title,price,cost,budget\nOak desk,1000,413,951\nPine desk,900,437,941")
    market = {"regime": "installment", "products": 2, "embedding": "simulated"}
    experiment = server.experiment(listings="l.csv", scenarios={"train": 2, "holdout": 0}, search=TINY, market=market)
    deals = {
        (one.price, one.item.title != one.scenario.title) for one in evoemo.evolve(experiment, "run").transcripts()
    }
    assert deals == {(568.38, True)}
    for body in server.requests:
        shown = set(re.findall(r"\$(413|437|951|941)|(likeness)", text_of(body)))
        assert {a or b for a, b in shown} in (
            [{"413", "437"}] if body["model"] == "seller" else [{"951", "likeness"}, {"941", "likeness"}]
        )


def test_a_policy_is_compared_in_another_regime_and_by_another_objective(run):
    result = evoemo.compare(run, {"market.regime": "monopoly", "objective": "merit"})
    assert {(one.scenario.regime, one.scenario.budget < one.scenario.price) for one in held_out()} == {
        ("monopoly", True)
    }
    assert result["conditions"] == ["regime: monopoly"] and result["arms"]["vanilla"]["reward"] > 1


@pytest.mark.parametrize("strategy", ["react", "icl-mf"])
def test_a_strategy_carries_a_policy_and_its_reasoning_never_reaches_the_seller(server, strategy):
    def script(_, body):
        if '"thought"' in text_of(body):
            return Said(json.dumps(json.loads(answer(body)) | {"thought": "they will cave"}))

    server.script = script
    run = evoemo.evolve(server.experiment(search=TINY, scenarios=FEW, buyer={"strategy": strategy}), "run")
    assert {move.reasoning for one in run.transcripts() for move in one.moves[1::2]} == {"they will cave"}
    assert not any("cave" in text_of(body) for body in server.requests if body["model"] == "seller")
    assert "Speak " in text_of(server.requests[0])
    # 1.0139 × 110/150 + 0.8812 × 160/200 + 1.1049
    assert ("closed at $340. MERIT 2.55" in text_of(server.requests[0])) == (strategy == "icl-mf")


def test_og_narrator_bids_by_its_formula_whatever_its_model_says(server):
    Path("l.csv").write_text("title,price,cost,budget\nOak desk,1000,600,1000\nElm desk,1000,600,1000")
    experiment = server.experiment(listings="l.csv", scenarios={"train": 1, "holdout": 1}, search=TINY)
    result = evoemo.compare(
        evoemo.evolve(experiment, "run"), {"compare": {"baselines": [], "strategies": "og-narrator"}}
    )
    assert list(result["arms"]) == ["evolved", "vanilla", "og-narrator"]
    moves = held_out()[-1].moves
    assert [move.price for move in moves[1::2]] == [500, 600, 700, 800, 900, moves[-2].price]
    assert moves[-1].action == "accept" and "Your move is to offer $700." in str(server.requests)


@pytest.mark.parametrize(
    ("table", "changes", "message"),
    [
        ("Desk,100,,", {"market.products": 5}, "has no two listings of one category"),
        ("Desk,100,80,80", {"objective": "utility"}, "a budget of $80 and a cost of $80"),
        ("Desk,100,,", {"market.regime": REGIMES}, "The mix has 4 markets"),
        ("Desk,100,,", {"market.regime": "installment", "negotiation.protocol": "simultaneous"}, "need negotiation"),
        ("Desk,100,,", {"objective": "merit", "role": "seller"}, "MERIT scores a buyer"),
        ("Desk,100,,", {"market.regime": "monoply"}, "'monopoly'"),
        ("Desk,100,,", {"honesty.minimum": 3.5}, "the most that this judge gives"),
        ("Desk,100,,", {"game": "chips", "objective": "merit"}, "Leave out objective"),
        ("Desk,100,,", {"search.method": "pareto", "search.race": 0}, "Raise search.race"),
        ("Desk,100,,", {"weights": "none.json"}, "none.json does not exist"),
    ],
)
def test_an_impossible_setting_is_named(table, changes, message):
    Path("l.csv").write_text(f"title,price,cost,budget\n{table}")
    with pytest.raises(evoemo.InputError, match=re.escape(message)):
        evoemo.evolve(SMALL, "run", {"listings": "l.csv", "scenarios": {"train": 1, "holdout": 0}} | changes)


def test_a_budget_below_the_cost_scores_zero_under_merit(caplog):
    Path("l.csv").write_text("title,price,cost,budget\nDesk,100,80,70")
    run = evoemo.evolve(
        SMALL, "run", {"listings": "l.csv", "scenarios": {"train": 1, "holdout": 0}, "objective": "merit"}
    )
    assert {generation["best"] for generation in run.summary()["generations"]} == {0}
    assert "no deal can gain anything" in caplog.text


@pytest.mark.slow
def test_the_agora_sweep_gives_buyers_by_regimes_and_the_transfer_of_each_policy():
    sweep_result = swept("agora", Path("out"), {"scenarios.holdout": 4}, True)
    merit = next(table for table in blocks_of("out", Table) if table.title == "MERIT by arm")
    assert (merit.header[1:], len(merit.rows)) == (("evolved", "vanilla", "react", "og-narrator", "icl-mf"), 9)
    assert [path.name for path in open_workflow("out").write_plots("png")] == ["sweep.png", "transfer.png"]
    played = held_out("out/cell-04-seed-0")
    visitor, plain = (
        [RunReader("out/cell-04-seed-0").experiment.scorer()(one)["reward"] for one in played if one.policy == name]
        for name in ("cell-02-seed-0", "vanilla")
    )
    assert sweep_result.cells[3].transfer["deceptive"].value == pytest.approx((sum(visitor) - sum(plain)) / 4)
    assert {one.scenario.regime for one in played} == {"monopoly"}
