"""What a whole run will take: negotiations, calls and dollars."""

from collections.abc import Sequence
from typing import Any

from evoemo.agents.templates import Prompts
from evoemo.comparison.arms import most_check_arms
from evoemo.evaluation.cost import (
    CHARACTERS_PER_TOKEN,
    OUTPUT_TOKENS,
    RANGE,
    RULING_TOKENS,
    UNKNOWN_THINKING,
    VERDICT_TOKENS,
    negotiation_cost,
)
from evoemo.experiment.schema import Experiment
from evoemo.market import BaseScenario
from evoemo.models.backends.registry import backend_of
from evoemo.scoring.expression.judges import rates_expression
from evoemo.scoring.honesty.validation import honesty_examples

DOLLARS = ("dollars", "dollars_low", "dollars_high")


def most_negotiations(experiment: Experiment) -> int:
    """Search, race and held-out check. Patience or a clear race can end the run with fewer."""
    generations = experiment.most_generations
    checking = most_check_arms(experiment) * experiment.scenarios.holdout
    return generations * experiment.generation_size + experiment.race_budget(generations) + checking


def estimate_run(
    experiment: Experiment, prompts: Prompts, scenarios: Sequence[BaseScenario], turns: int, further: int
) -> dict[str, Any]:
    """For one run, and `further` negotiations after it."""
    figures = estimate_negotiations(experiment, prompts, scenarios, turns, most_negotiations(experiment) + further)
    whole = "Every generation and the whole final race are played, though the stopping rules may end them sooner."
    return figures | {"assumptions": [whole, *figures["assumptions"]]}


def estimate_negotiations(
    experiment: Experiment, prompts: Prompts, scenarios: Sequence[BaseScenario], turns: int, negotiations: int
) -> dict[str, Any]:
    one = negotiation_cost(experiment, prompts, scenarios, turns)
    assumptions = [
        f"A negotiation lasts up to {min(turns, experiment.negotiation.max_turns)} turns, with no move asked again.",
    ]
    for place, model in experiment.models().items():
        if backend_of(model).costs_money:
            price = backend_of(model).price()
            assumptions.append(
                f"{place}: {model.model} costs ${price.input:g} in and ${price.output:g} out per million tokens."
                if price
                else f"{place}: the price of {model.model} is unknown. Give it as {place}.price."
            )
            if thinking := backend_of(model).thinking_tokens():
                assumptions.append(f"{place}: {model.model} thinks for about {thinking:,} tokens before each reply.")
            elif thinking is None:
                assumptions.append(
                    f"{place}: whether {model.model} thinks is unknown. Only the top of the range counts that, at "
                    f"{UNKNOWN_THINKING:,} tokens a reply."
                )
    if one.dollars != 0:
        assumptions.append(
            f"Prompts are the real ones, at {CHARACTERS_PER_TOKEN} characters a token, with no discount for caching. "
            f"A move is {OUTPUT_TOKENS} tokens, a mediator's ruling {RULING_TOKENS} and a judge's verdict "
            f"{VERDICT_TOKENS}. The range is for replies and thinking {RANGE} times shorter or longer."
        )
    if experiment.selects_on_honesty and experiment.honesty.judge:
        assumptions.append(f"Validating the judge, on {len(honesty_examples())} short transcripts, comes on top.")
    if rates_expression(experiment.honesty.judge) and experiment.scenarios.holdout and not experiment.train:
        assumptions.append("The judge also reads the states in each held-out negotiation, which comes on top.")
    if experiment.market.has_substitutes:
        assumptions.append("Embedding each listing once comes on top.")
    return {
        "negotiations": negotiations,
        "calls": round(negotiations * one.calls),
        **{key: (each := getattr(one, key)) and negotiations * each for key in DOLLARS},
        "assumptions": assumptions,
    }
