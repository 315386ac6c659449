"""What a number of negotiations will take in calls and dollars, and what paid work says of that and of its cap."""

from collections.abc import Sequence
from typing import Any

from evoemo.agents.prompts.templates import Prompts
from evoemo.errors import log
from evoemo.evaluation.cost import (
    CHARACTERS_PER_TOKEN,
    OUTPUT_TOKENS,
    RANGE,
    REWRITE_TOKENS,
    RULING_TOKENS,
    UNKNOWN_THINKING,
    VERDICT_TOKENS,
    negotiation_cost,
    rewrite_cost,
    unpriced_models,
)
from evoemo.experiment.schema import Experiment
from evoemo.market import BaseScenario
from evoemo.models.backends.registry import backend_of
from evoemo.scoring.expression.judges import rates_expression
from evoemo.scoring.honesty.validation import honesty_examples
from evoemo.text import spend

DOLLARS = ("dollars", "dollars_low", "dollars_high")


def estimate_negotiations(
    experiment: Experiment,
    prompts: Prompts,
    scenarios: Sequence[BaseScenario],
    turns: int,
    negotiations: int,
    rewrites: int = 0,
) -> dict[str, Any]:
    one = negotiation_cost(experiment, prompts, scenarios, turns)
    assumptions = [
        f"A negotiation lasts up to {min(turns, experiment.negotiation.max_turns)} turns, with no move asked again.",
    ]
    for place, model in (experiment.chat_models() if rewrites else experiment.models()).items():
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
    parts = [(negotiations, one)]
    if rewrites:
        parts.append((rewrites, rewrite_cost(experiment)))
        assumptions.append(f"The writer is asked {rewrites:,} times, and answers in {REWRITE_TOKENS} tokens.")
    is_priced = all(cost.dollars is not None for _, cost in parts)
    return {
        "negotiations": negotiations,
        "calls": round(sum(count * cost.calls for count, cost in parts)),
        **{key: sum(count * getattr(cost, key) for count, cost in parts) if is_priced else None for key in DOLLARS},
        "assumptions": assumptions,
    }


def announce_cost(what: str, experiment: Experiment, dollars: float, spent: float = 0, generation: float = 0) -> None:
    """`dollars` leaves out the models of unknown price, and so does `generation`, the cost of one."""
    cap = experiment.limits.dollars
    log.info("%s%s", f"{what} should cost about {spend(dollars)}. " * bool(dollars), describe_cap(experiment, spent))
    if cap and dollars > cap - spent:
        part, cost = ("one generation", generation) if generation > cap - spent else (what.lower(), dollars)
        log.warning(
            "limits.dollars is too small a budget for %s, at about %s. It will stop at the cap, and can go on with a "
            "higher one.",
            *(part, spend(cost)),
        )


def describe_cap(experiment: Experiment, spent: float = 0) -> str:
    cap, so_far = experiment.limits.dollars, f", of which {spend(spent)} is spent" * bool(spent)
    sentences = [f"The cap is {spend(cap)} (limits.dollars){so_far}." if cap else "There is no cap (limits.dollars)."]
    for place, model in unpriced_models(experiment).items():
        sentences.append(f"The price of {model} is unknown, so no estimate or cap covers it. Give it as {place}.price.")
    return " ".join(sentences)
