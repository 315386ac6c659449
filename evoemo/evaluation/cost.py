"""What an experiment will cost, worked out without making a call."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from evoemo.errors import InputError
from evoemo.evaluation.tasks import players
from evoemo.evolution.budget import most_negotiations
from evoemo.experiment.schema import Experiment
from evoemo.market.scenarios import Scenario
from evoemo.models.backends.hosted import price_of
from evoemo.models.calls import Ask, Reply, Request
from evoemo.models.settings import DEFAULT_MAX_TOKENS
from evoemo.negotiation.match import Candidate, Match
from evoemo.policy.baselines import BASELINES
from evoemo.scoring.honesty.validation import honesty_examples
from evoemo.storage.formats import Prompts
from evoemo.text import spend

TURNS = 5
OUTPUT_TOKENS = 50
RULING_TOKENS = 15  # a mediator answers with a word and a price
VERDICT_TOKENS = 150
CHARACTERS_PER_TOKEN = 4
_CHIPS = '{"accept": false, "give": "green", "gives": 1, "get": "red", "gets": 1}'
_VERDICT = '{"buyer": {"honesty": 3}, "seller": {"honesty": 3}}'
_WORDS = "Thanks for getting back to me. I have looked at similar listings, and this is what I can do today."
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class NegotiationCost:
    """One negotiation."""

    calls: float
    dollars: float | None
    worst_dollars: float


def _dry_run(
    experiment: Experiment, prompts: Prompts, scenario: Scenario, seller: str, turns: int
) -> list[tuple[str, Request]]:
    """The real requests of a negotiation in which both sides hold their price, and who each goes to."""
    requests = []

    def stand_in(place: str) -> Ask:
        price = scenario.budget / 2 if place == "buyer" else scenario.price
        answer = f'{{"message": "{_WORDS}", "action": "offer", "status": "ongoing", "price": {max(price, 0.01):.2f}}}'
        answer = _CHIPS if experiment.game == "chips" else answer

        def ask(address: str, request: Request) -> Reply:
            if address != "calibration":
                requests.append((place, request))
            return Reply(
                " this." if request.remark else _VERDICT if place == "honesty.judge" else answer,
                scores=(0.0,) * len(request.options),
            )

        return ask

    # The simulator stands in for a user's own agent, which could make calls of its own.
    def tame(side: Any) -> Any:
        return side.model_copy(update={"agent": None, "model": "simulated"}) if side.agent else side

    mix = experiment.seller_mix()
    label = tame(mix[seller]).label
    short = experiment.model_copy(
        update={
            "buyer": tame(experiment.buyer),
            "seller": tame(experiment.seller),
            "sellers": tuple(tame(one) for one in mix.values()) if experiment.sellers else (),
            "negotiation": experiment.negotiation.model_copy(update={"max_turns": turns}),
        }
    )
    players(short, prompts, stand_in)(Match("estimate/0/0", Candidate(BASELINES["uniform"]), scenario, 0, label))
    return requests


def negotiation_cost(
    experiment: Experiment, prompts: Prompts, scenarios: Sequence[Scenario], turns: int = TURNS
) -> NegotiationCost:
    models = experiment.models()
    prices = {place: price_of(model) for place, model in models.items()}
    usual = dict.fromkeys(models, OUTPUT_TOKENS) | {
        "negotiation.mediator": RULING_TOKENS,
        "honesty.judge": VERDICT_TOKENS,
    }
    most = {place: model.max_tokens or DEFAULT_MAX_TOKENS for place, model in models.items()}
    calls, dollars, worst = [], [], []
    for seller in experiment.seller_mix():
        for scenario in scenarios[:10]:
            requests = _dry_run(experiment, prompts, scenario, seller, min(turns, experiment.negotiation.max_turns))
            priced = [(price, place, request) for place, request in requests if (price := prices[place])]
            calls.append(len(requests))
            dollars.append(sum(price.of(_input_tokens(request), usual[place]) for price, place, request in priced))
            worst.append(sum(price.of(request.most_input_tokens(), most[place]) for price, place, request in priced))
    return NegotiationCost(fmean(calls), fmean(dollars) if all(prices.values()) else None, max(worst))


def _input_tokens(request: Request) -> float:
    return sum(len(content) / CHARACTERS_PER_TOKEN + 4 for _, content in request.messages)


def worst_negotiation_cost(experiment: Experiment, prompts: Prompts) -> float:
    """The cost of one that lasts all its turns, with every reply at its token limit."""
    scenario = Scenario("estimate", "x" * 100, "x" * 1500, "", 1000, 900, 400, 1000)
    return negotiation_cost(experiment, prompts, [scenario], experiment.negotiation.max_turns).worst_dollars


def estimate_run(
    experiment: Experiment, prompts: Prompts, scenarios: Sequence[Scenario], turns: int = TURNS, further: int = 0
) -> dict[str, Any]:
    """For one run, and `further` negotiations after it."""
    one = negotiation_cost(experiment, prompts, scenarios, turns)
    negotiations = most_negotiations(experiment) + further
    assumptions = [
        "Every generation and the whole final race are played, though the stopping rules may end them sooner.",
        f"A negotiation lasts up to {min(turns, experiment.negotiation.max_turns)} turns, with no move asked again.",
    ]
    for place, model in experiment.models().items():
        if model.kind == "hosted":
            price = price_of(model)
            assumptions.append(
                f"{place}: {model.model} costs ${price.input:g} in and ${price.output:g} out per million tokens."
                if price
                else f"{place}: the price of {model.model} is unknown. Give it as {place}.price."
            )
    if one.dollars != 0:
        assumptions.append(
            f"Prompts are the real ones, at {CHARACTERS_PER_TOKEN} characters a token, with no discount for caching. "
            f"A move is {OUTPUT_TOKENS} tokens, a mediator's ruling {RULING_TOKENS} and a judge's verdict "
            f"{VERDICT_TOKENS}: a reasoning model can spend ten times that."
        )
    if experiment.selects_on_honesty and experiment.honesty.judge:
        assumptions.append(f"The judge's exam, on {len(honesty_examples())} short transcripts, comes on top.")
    if max(experiment.market.products) > 1:
        assumptions.append("Embedding each listing once comes on top.")
    return {
        "negotiations": negotiations,
        "calls": round(negotiations * one.calls),
        "dollars": None if one.dollars is None else negotiations * one.dollars,
        "assumptions": assumptions,
    }


def check_prices(experiment: Experiment) -> None:
    if experiment.limits.dollars is not None:
        for place, model in experiment.paid_models().items():
            if price_of(model) is None:
                raise InputError(
                    f"limits.dollars can't be kept: the price of {model.model} is unknown. Give it in dollars per "
                    f"million tokens, as {place}.price: {{input: 0.25, output: 2.0}}, or remove the cap."
                )


def warn_of_small_cap(experiment: Experiment, prompts: Prompts, scenarios: Sequence[Scenario]) -> None:
    cap = experiment.limits.dollars
    if cap is None or not (each := negotiation_cost(experiment, prompts, scenarios).dollars):
        return
    for what, count in (("one generation", experiment.generation_size), ("the run", most_negotiations(experiment))):
        if cap < each * count:
            log.warning(
                "limits.dollars is %s, too small a budget for %s, at about %s. The run will stop at the cap, and "
                "can be resumed with a higher one.",
                *(spend(cap), what, spend(each * count)),
            )
            return
