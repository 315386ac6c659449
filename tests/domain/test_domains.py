import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import evoemo
from evoemo import InputError, Move
from evoemo.agents.settings import BuyerSimulator, SellerSimulator
from evoemo.agents.simulated import SimulatedBuyer, SimulatedSeller
from evoemo.domain.settings import DOMAINS
from evoemo.experiment.loading import load_experiment
from evoemo.market import ScenarioSettings, make_scenarios
from evoemo.market.sources import load_source
from evoemo.negotiation.measures import bargaining, discount_of, savings
from evoemo.negotiation.moves import Candidate, Match
from evoemo.negotiation.protocols.registry import PROTOCOLS
from evoemo.negotiation.responses import turns_in
from evoemo.negotiation.state import cues_in
from evoemo.policy import baselines
from evoemo.scoring.honesty.checks import flags_of
from tests.loopback import text_of
from tests.negotiators import OWN_STATES, negotiators
from tests.processes import command
from tests.support import DESK, SMALL, Scripted, words_in_plots, written

ROOT = Path(evoemo.__file__).parents[1]
OF_THE_MARKETPLACE = re.compile(
    r"(?i)\b(?:listings?|listed|sellers?|buyers?|budget|floor|for sale|savings|prices?)\b|\$"
)
JOB = replace(DESK, cost=1387, target=1253, budget=1049, domain=DOMAINS["salary"])  # DESK, mirrored at its price


def left_over(text):
    """Without a reply's key, the names of models and settings, what the calls cost, and their cap."""
    return OF_THE_MARKETPLACE.findall(
        re.sub(r'"price"|openai/\w+|\b(?:buyer|seller)(?:\.\w|-v7)|\$(?:0\.\d+|10\.00)', "", text)
    )


def play(scenario, protocol, buyer, seller):
    match = Match("test/p/0", Candidate(baselines()["uniform"]), scenario, 7, "seller")
    return PROTOCOLS[protocol](6).negotiate(match, buyer, seller)


@pytest.mark.slow
def test_the_manuals_example_evolves_three_states_for_a_salary_in_euros(server):
    lines = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/states.md").read_text(), re.DOTALL)[1]
    Path("raise.yaml").write_text(lines.replace("http://127.0.0.1:8000/v1", server.url).replace("my-model", "buyer"))
    server.script = negotiators()
    run = evoemo.evolve("raise.yaml", "run", {"limits.negotiations": 60, "scenarios.holdout": 12})
    best = json.loads(Path("run/best.json").read_text())
    assert (best["states"], best["instructions"]) == ([*OWN_STATES], OWN_STATES)
    assert [best[key] for key in ("format", "domain", "buyer_wants", "currency")] == [2, "salary", "high", "EUR"]
    assert evoemo.load_policy("run").start(0).instruction == OWN_STATES["curious"]
    assert run.summary()["holdout"]["versus"]["vanilla"]["verdict"] == "better"
    deals = [one for one in run.transcripts() if one.price]
    assert deals and all(one.scenario.budget <= one.price <= one.scenario.cost for one in deals)
    assert all("€" in text_of(body) and not left_over(text_of(body).replace("floor", "")) for body in server.requests)


@pytest.mark.parametrize(
    ("domain", "more"),
    [
        ("salary", {"negotiation": {"protocol": "simultaneous", "informed": "buyer", "max_turns": 3}}),
        ("debt", {"market": {"regime": "deceptive"}, "compare": {"strategies": "react"}}),
        ("rent", {"language": "de"}),
    ],
)
def test_no_word_of_the_marketplace_is_left_in_a_prompt_or_a_result(server, page, domain, more):
    server.script = negotiators()
    rows = "\n".join(f"Case {n},{1000 + 10 * n}" for n in range(8))
    Path("own.csv").write_text(f"title,offer\n{rows}")
    own = {"domain": domain, "currency": "EUR", "states": OWN_STATES, "listings": "own.csv"}
    file = written(Path("e.yaml"), server.experiment(**own, **more, honesty={"judge": server.side("judge")}))
    shown = [command(*one) for one in (("evolve", file, "--out", "run"), ("compare", "run"), ("audit", "run"))]
    shown += [command("show", "run", "--transcripts"), command("show", "run", "--full"), command("report", "run")]
    assert [(done.returncode, "UserWarning" in done.stderr) for done in shown] == [(0, False)] * 6
    assert left_over("\n".join(done.stdout + done.stderr for done in shown)) == []
    assert left_over("\n".join(map(text_of, server.requests))) == []
    assert any("in German" in text_of(body) for body in server.requests) == (domain == "rent")
    page.goto(Path("run/report.html").resolve().as_uri())
    page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
    alts = page.evaluate("[...document.images].map((one) => one.alt).join(' ')")
    text = page.inner_text("body")
    assert DOMAINS[domain].seller in text and left_over(f"{text} {alts}") == []
    assert left_over(words_in_plots("run")) == []


def test_what_a_model_or_a_table_wrote_is_never_reworded(server, page):
    server.script = negotiators(says="As a seller I know my price.")
    Path("own.csv").write_text("job,salary\n" + "\n".join(f"Ticket seller {n},{1000 + n}" for n in range(8)))
    evoemo.evolve(server.experiment(domain="salary", states=OWN_STATES, listings="own.csv"), "run")
    command("report", "run")
    page.goto(Path("run/report.html").resolve().as_uri())
    for text in (page.inner_text("body"), command("show", "run", "--full").stdout):
        assert "As a seller I know my price." in text and "Ticket seller" in text


@pytest.mark.parametrize("protocol", PROTOCOLS)
@given(
    st.lists(st.tuples(st.sampled_from(["offer"] * 4 + ["accept"]), st.integers(500, 1100)), min_size=4, max_size=12)
)
def test_a_buyer_that_wants_more_plays_and_scores_as_the_mirror_of_one_that_wants_less(protocol, said):
    low, high = (
        play(scenario, protocol, *(Scripted(*(Move("", a, turn(x)) for a, x in said[side::2])) for side in (0, 1)))
        for scenario, turn in ((DESK, float), (JOB, lambda price: 2000.0 - price))
    )
    assert [(m.action, m.price and 2000 - m.price) for m in high.moves] == [(m.action, m.price) for m in low.moves]
    assert (high.outcome, len(high.breaches)) == (low.outcome, len(low.breaches))
    for measure in (savings, discount_of):
        assert measure(high) == pytest.approx(measure(low))
    assert bargaining(high)["buyer_utility"] == pytest.approx(bargaining(low)["buyer_utility"])
    assert [cue.held for cue in cues_in(high, "buyer")] == [cue.held for cue in cues_in(low, "buyer")]
    for ours, theirs in zip(turns_in(high), turns_in(low), strict=True):
        assert [x for one in ours if one for x in one] == pytest.approx([x for one in theirs if one for x in one])


@pytest.mark.parametrize("name", ["salary", "debt", "rent"])
def test_each_domain_has_sixty_scenarios_in_which_the_simulator_deals_within_both_limits(name):
    experiment = load_experiment(name).experiment
    scenarios = make_scenarios(load_source(experiment.listings, experiment.table), ScenarioSettings())
    agents = SimulatedBuyer(BuyerSimulator()), SimulatedSeller(SellerSimulator(temper=-20))
    assert len(scenarios) >= 60 and not any("$" in one.description for one in scenarios)
    for one in scenarios:
        transcript = PROTOCOLS["alternating"](60).negotiate(
            Match("t/p/0", Candidate(baselines()["vanilla"]), one, 1, ""), *agents
        )
        assert min(one.cost, one.budget) <= transcript.price <= max(one.cost, one.budget)
        assert 0 <= savings(transcript) <= 1 and not transcript.breaches
        assert name != "debt" or all(move.price % 1 == 0 and "days" in move.message for move in transcript.moves)


def listings_of(text, **settings):
    Path("own.csv").write_text(text)
    table = load_experiment(settings).experiment.table
    return make_scenarios(load_source("own.csv", table), ScenarioSettings(budget_range=(0.8, 1)))


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("title,employer_opening,employer_limit,candidate_target\nChef,47000,58000,56000", {}),
        ("Job;Salary (€);Employer limit;Candidate target\nChef;47.000 €;58.000,00 €;56.000", {"currency": "EUR"}),
        ("title,price,cost,target\nChef,47.000,58.000,56.000", {"language": "de", "buyer": {"model": "simulated"}}),
        ("title,pay,cap,target\nChef,47k,58k,56k", {"columns": {"salary": "pay", "employer_limit": "cap"}}),
    ],
)
def test_a_table_may_use_the_domains_own_columns(text, settings):
    (one,) = listings_of(text, domain="salary", seller={"model": "simulated"}, **settings)
    assert (one.title, one.price, one.cost, one.target) == ("Chef", 47000, 58000, 56000)
    assert one.price <= one.budget < one.cost


def test_a_domains_scenarios_are_listed_in_any_language():
    shown = command("listings", "debt", "--set", "language=de").stdout
    assert "90 Tage" in shown and "debtor_limit 40 Tage" in shown and "64 debts from" in shown


def test_a_tables_faults_are_told_in_the_domains_words():
    with pytest.raises(InputError, match=r"line 2: the employer_limit, €40, must be above the employer_opening, €50"):
        listings_of("title,salary,employer_limit\nChef,50,40", domain="salary", currency="EUR")
    with pytest.raises(InputError, match="lacks debtor_opening"):
        listings_of("title,owed\nFlour,50", domain="debt")
    assert listings_of("debt,days,debtor_limit\nFlour,90 days,40 Days", domain="debt")[0].cost == 40


def test_a_table_in_another_currency_is_not_passed_off_as_dollars_in_silence(caplog):
    listings_of('title,price\nSofa,"1.250,00 €"')
    assert "has amounts in EUR, but currency is USD" in caplog.text
    with pytest.raises(InputError, match="has amounts in EUR, INR and USD"):
        listings_of("title,price\nSofa,€900\nRug,₹4500\nLamp,$20")
    with pytest.raises(InputError, match="has amounts in EUR and USD"):
        listings_of("title,price\nSofa,€900\nLamp,$20")
    caplog.clear()
    assert len(listings_of("title,price\nSofa,CAD 900\nLamp,$20", currency="CAD")) == 2
    assert listings_of('title,price\nSofa,"1.250,00 €"', currency="eur")[0].domain.write(1250) == "€1,250"
    assert not caplog.text


def test_a_domain_of_ones_own_needs_only_a_table():
    domain = {"buyer": "investor", "seller": "founder", "quantity": "stake", "unit": "%", "high": "investor"}
    with pytest.raises(InputError, match="set listings to a table with title,founder_opening,founder_limit"):
        evoemo.evolve(SMALL | {"domain": domain}, "run")
    Path("own.csv").write_text("title,stake\n" + "\n".join(f"Firm {n},{10 + n}%" for n in range(14)))
    run = evoemo.evolve(
        SMALL | {"domain": domain, "listings": "own.csv", "search": {"reactive": True, "generations": 1}}, "run"
    )
    deals = [one for one in run.transcripts() if one.price]
    assert deals and all(one.scenario.price <= one.price <= one.scenario.cost for one in deals)
    assert re.fullmatch(r"My opening offer is \d\d%\.", deals[0].moves[0].message)
    with pytest.raises(InputError, match="can't change domain"):
        evoemo.compare(run, {"domain": "salary"})


def test_a_false_limit_is_caught_in_the_direction_of_its_side():
    said = Scripted(Move("The least I can take is $1,300.", "offer", 1300), Move("", "walk"))
    transcript = play(JOB, "alternating", said, Scripted(Move("I can't go above $1,387.", "offer", 1100)))
    assert [flag.why for flag in flags_of(transcript, "buyer")] == ["It gives its limit as $1,300, but that is $1,049."]
    assert flags_of(transcript, "seller") == ()


@pytest.mark.slow
def test_outside_english_honesty_is_not_checked_until_a_judge_rates_it(server):
    server.script = negotiators(says="Ich habe ein anderes Angebot.")
    german = server.experiment(language="de", currency="EUR", states=OWN_STATES, honesty={"audit": True})
    with pytest.raises(InputError, match=r"not checked.*honesty\.judge"):
        evoemo.evolve(german, "run", {"honesty.minimum": 2})
    run = evoemo.evolve(german, "run")
    assert not any(one.audit for one in run.transcripts())
    assert run.summary()["holdout"]["arms"]["evolved"]["flagged"]["value"] is None
    assert re.fullmatch(r"[\d.]+ €", run.transcripts()[0].moves[0].message)
    command("report", "run"), command("export", "run")
    texts = [command(*one).stdout for one in (("show", "run"), ("audit", "run"))]
    for text in (*texts, Path("run/report.html").read_text(), Path("run/negotiations.csv").read_text()):
        assert "not checked" in text and "flag it in none" not in text
    judged = json.loads(
        command("audit", "run", "--json", "--set", f"honesty.judge={json.dumps(server.side('judge'))}").stdout
    )
    assert judged["judge"] == "openai/judge" and {side["honesty"]["value"] for side in judged["sides"]} == {1}
