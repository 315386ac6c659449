"""Settings that are each valid, but can't go together. A stored run opens whatever rules are added here."""

from collections.abc import Iterator
from itertools import chain

from evoemo.evolution.budget import most_generations, race_budget
from evoemo.evolution.racing import FEWEST_EACH
from evoemo.experiment.schema import Experiment
from evoemo.negotiation.match import Rules
from evoemo.scoring.honesty.scale import NOTHING_FOUND


def first_conflict(experiment: Experiment) -> str | None:
    return next(chain(_of_models(experiment), _of_rules(experiment), _of_the_search(experiment)), None)


def _of_models(experiment: Experiment) -> Iterator[str]:
    mediator, judge, sellers = experiment.negotiation.mediator, experiment.honesty.judge, experiment.seller_mix()
    if len(sellers) < len(experiment.sellers):
        yield "sellers: two have the same name. Give each its own."
    if mediator and mediator.kind == "simulated":
        yield "negotiation.mediator must be a language model, not simulated."
    if mediator and not any(seller.calls_a_model for seller in sellers.values()):
        yield "negotiation.mediator needs a seller that is a language model. Set one, or remove it."
    if judge and judge.kind == "simulated":
        yield "honesty.judge must be a model. Without one, the code checks judge alone."
    if (experiment.honesty.minimum or 0) > NOTHING_FOUND and (not judge or judge.infers):
        yield f"honesty.minimum is above {NOTHING_FOUND:g}, the most that this judge gives. Lower it."
    if any(model.infers for place, model in experiment.models().items() if place != "honesty.judge"):
        yield "An inference model can't negotiate. Name it as honesty.judge, and give the sides a chat model."
    if experiment.buyer.agent and {experiment.buyer.strategy, *experiment.compare.strategies} != {"plain"}:
        yield "buyer.agent is a strategy of its own. Remove it, or buyer.strategy and compare.strategies."


def _of_rules(experiment: Experiment) -> Iterator[str]:
    market, rules, search = experiment.market, experiment.negotiation, experiment.search
    if rules.protocol == "simultaneous" and rules.mediator:
        yield "negotiation.mediator needs alternating offers. Remove it, or the protocol."
    if rules.protocol == "simultaneous" and (max(market.products) > 1 or "installment" in market.regime):
        yield (
            "Simultaneous offers meet at the midpoint of two cash prices for one item, so substitutes and "
            "installments need negotiation.protocol: alternating."
        )
    if experiment.role != "buyer" and experiment.objective == "merit":
        yield "MERIT scores a buyer. For a seller's policy, set objective to savings or utility."
    if experiment.role == "seller" and experiment.compare.strategies:
        yield "compare.strategies are buyers, but the arms are sellers. Choose the fixed buyer with buyer.strategy."
    haggling = {
        "role": experiment.role != "buyer",
        "objective": experiment.objective != "savings",
        "honesty and pareto": experiment.audits,
        "sellers": experiment.sellers,
        "the protocol, informed and the mediator": rules.mediator or rules.rules() != Rules(rules.max_turns),
        "market": market.kinds() != [("vanilla", 1)],
        "your own agents": experiment.buyer.agent or experiment.seller.agent,
        "strategies": {experiment.buyer.strategy, *experiment.compare.strategies} != {"plain"},
        "reactive and adaptation": search.reactive or search.adaptation,
    }
    if experiment.game == "chips":
        yield from (f"The chip game has its own rules and score. Leave out {key}." for key in haggling if haggling[key])


def _of_the_search(experiment: Experiment) -> Iterator[str]:
    search, limit = experiment.search, experiment.limits.negotiations
    if experiment.role == "both" and (search.method == "pareto" or search.start_from or search.prior):
        yield "role: both starts afresh, and has no single front. Leave out pareto, start_from and prior."
    if search.prior and search.method != "guided":
        yield "search.prior needs search.method: guided. Set that, or use search.start_from."
    if limit is not None and limit < experiment.generation_size:
        yield (
            f"limits.negotiations is {limit}, but one generation takes {experiment.generation_size}. "
            "Raise it, or lower search.population or search.scenarios_per_policy."
        )
    if search.method == "pareto" and (race := race_budget(experiment, most_generations(experiment))) < 2 * FEWEST_EACH:
        yield f"The front is chosen in the final race, which has {race} negotiations. Raise search.race, or any limit."
