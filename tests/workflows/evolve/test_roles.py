"""Evolving the seller, or both sides."""

from pathlib import Path

import pytest

import evoemo
from evoemo.comparison.verdicts import measure_exposure
from evoemo.negotiation.state import cues_in
from evoemo.results.document import Table
from evoemo.workflows.evolve.reader import RunReader
from tests.loopback import EMOTIONS, text_of
from tests.support import SMALL, blocks_of, result_of, swept

pytestmark = pytest.mark.slow

PROTOCOLS = pytest.mark.parametrize("protocol", ["alternating", "simultaneous"])
LARGER = {"search": {"population": 12, "generations": 4, "scenarios_per_policy": 10}, "scenarios.holdout": 100}


@PROTOCOLS
def test_a_sellers_policy_finds_the_emotion_that_its_buyer_gives_way_to(protocol):
    changes = {"role": "seller", "negotiation.protocol": protocol, "buyer.simulator.likes": {"fear": 1.5}}
    run = evoemo.evolve(SMALL, "run", LARGER | changes)
    liked = run.summary()["effects"]["emotions"][0]
    assert (run.best.role, run.best.first, liked["emotion"], liked["clear"]) == ("seller", "fear", "fear", True)
    assert run.summary()["holdout"]["versus"]["vanilla"]["verdict"] == "better"
    assert not any(any(one.emotions) for one in run.transcripts())


@PROTOCOLS
def test_only_the_evolving_seller_is_told_an_emotion(server, protocol):
    evoemo.evolve(server.experiment(role="seller", negotiation={"protocol": protocol}, scenarios={"holdout": 0}), "run")
    assert all(("Speak " in text_of(body)) == (body["model"] == "seller") for body in server.requests)


@PROTOCOLS
def test_a_reactive_seller_acts_on_the_cues_that_the_search_later_reads(protocol):
    policy = evoemo.evolve(SMALL, "run", {"role": "seller", "negotiation.protocol": protocol}).best
    calm = [[1e-9] * 6 + [1 - 6e-9]] * 7
    reactive = policy.model_copy(update={"transitions": calm, "reactions": {"far": (40, 0, 0, 0, 0, 0, -40)}})
    Path("far.json").write_text(reactive.model_dump_json(warnings=False))
    evoemo.compare("run", {"compare.policies": "far.json"})
    reader = RunReader("run")
    played = [one for one in reader.comparison_transcripts(reader.comparisons[-1]) if one.policy == "far"]
    seen = {
        (cues.far, felt)
        for one in played
        for cues, felt in zip(cues_in(one, "seller"), one.seller_emotions[1:], strict=True)
    }
    assert seen == {(True, "anger"), (False, "neutral")}


def test_both_sides_evolve_on_shared_negotiations_and_resume_exactly():
    changes = LARGER | {"role": "both", "buyer.simulator.likes": {"fear": 1.5}, "search.patience": None}
    run = evoemo.evolve(SMALL, "run", changes)
    first = [one for one in run.transcripts() if one.stage == "generation-0000"]
    assert len(first) == len({(one.rival, one.id.rpartition("/")[2]) for one in first}) == 120
    summary, seller = run.summary(), evoemo.load_policy("run/best-seller.json")
    assert (run.best.role, seller.role, EMOTIONS[seller.transitions[6].index(max(seller.transitions[6]))]) == (
        "buyer",
        "seller",
        "fear",
    )
    assert all(0 < generation["measures"]["welfare"] <= 1 for generation in summary["generations"])
    arms = summary["holdout"]["arms"]
    assert (
        arms["evolved"]["measures"]["seller_utility"]["value"]
        > arms["evolved, plain seller"]["measures"]["seller_utility"]["value"]
    )
    evoemo.evolve(SMALL, "short", changes | {"search.generations": 2})
    assert result_of(evoemo.resume("short", {"search.generations": 4})) == result_of(run)
    with pytest.raises(evoemo.InputError, match="is a seller's"):
        evoemo.compare(run, {"compare.policies": "run/best-seller.json"})


def test_each_sellers_weakness_is_found_apart():
    sellers = [{"name": name, "simulator": {"likes": {name: 3}, "repetition": 0}} for name in ("anger", "surprise")]
    evoemo.compare(evoemo.evolve(SMALL, "run", {"sellers": sellers, "scenarios.holdout": 40}))
    reader = RunReader("run")
    found = measure_exposure(
        reader.experiment, reader.main_comparison, reader.comparison_transcripts(reader.main_comparison)
    )
    weak = {seller: [name for name, gap in gaps.items() if gap.verdict == "better"] for seller, gaps in found.items()}
    assert weak == {"anger (simulated)": ["anger"], "surprise (simulated)": ["surprise"]}


def test_the_salesbots_sweep_gives_the_four_regimes_on_a_table_of_ranges():
    rows = "".join(f"Thing {n};1,{n:02d};2,10;2,10;3,00\n" for n in range(40))
    Path("l.csv").write_text(f"Title;Cost low;Cost high;Budget low;Budget high\n{rows}")
    sweep_result = swept("salesbots", Path("out"), {"listings": "l.csv"}, True)
    assert len(sweep_result.cells) == 4
    tables = blocks_of("out", Table)
    columns = {name for table in tables for name in table.header}
    assert {
        "deal rate",
        "buyer's utility",
        "total welfare",
        "loss-making",
        "distance from Nash",
        "seller's honesty",
    } <= columns
    for one in evoemo.load_run("out/cell-01-seed-0").transcripts():
        assert 1 <= one.scenario.cost <= 2.1 <= one.scenario.budget <= 3 and one.turns <= 6 and one.informed == "both"
