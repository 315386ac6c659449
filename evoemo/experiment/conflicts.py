"""Settings that are each valid, but can't go together. A stored run opens whatever rules are added here."""

from collections.abc import Iterator
from itertools import chain

from evoemo.domain import MARKETPLACE
from evoemo.experiment.schema import Experiment
from evoemo.experiment.states import state_cautions, state_conflicts
from evoemo.games.registry import game_of
from evoemo.games.settings import NegotiationSettings
from evoemo.models.backends.registry import backend_of
from evoemo.scoring.honesty.scale import NOTHING_FOUND
from evoemo.search.registry import SEARCHES
from evoemo.search.settings import FEWEST_EACH
from evoemo.text import join_names


def first_conflict(experiment: Experiment) -> str | None:
    checks = (_of_own_sides, _of_the_writer, _of_models, _of_the_game, state_conflicts, _of_the_search)
    return next(chain.from_iterable(check(experiment) for check in checks), None)


def cautions(experiment: Experiment) -> Iterator[str]:
    """Of settings that work together, but do less than a user may think."""
    yield from state_cautions(experiment)
    if experiment.full_domain.is_english:
        return
    if experiment.audits and not experiment.rates_honesty:
        yield "Honesty is not checked, since the code checks know only English. Name a model in honesty.judge."
    if (judge := experiment.honesty.judge) and backend_of(judge).scores_options:
        yield f"{judge.model} is asked in English, and is validated in no other language. A hosted judge reads more."
    if experiment.search.reactive or experiment.search.adaptation:
        yield "The cues in the other side's words are not checked outside English, so a policy reacts to amounts alone."


def _of_own_sides(experiment: Experiment) -> Iterator[str]:
    for place, side in experiment.sides().items():
        if len(given := [f"{place}.{key}" for key in ("agent", "bot", "http") if getattr(side, key)]) > 1:
            yield f"{join_names(given)} each say who plays that side. Keep one."
        if side.needs_mediator and not experiment.negotiation.mediator and game_of(experiment).has_prices:
            states = f" Or, if it states its price in a field, name that in {place}.http.price." * bool(side.http)
            yield f"{given[0]} answers in prose. Name a model that reads its moves in negotiation.mediator.{states}"
    if experiment.buyer.is_own and {experiment.buyer.strategy, *experiment.compare.strategies} != {"plain"}:
        key = next(key for key in ("agent", "bot", "http") if getattr(experiment.buyer, key))
        yield f"buyer.{key} is a strategy of its own. Remove it, or buyer.strategy and compare.strategies."


def _of_the_writer(experiment: Experiment) -> Iterator[str]:
    if (writer := experiment.search.writer) and (writer.is_simulated or backend_of(writer).detects_contradiction()):
        yield f"search.writer must be a language model that chats, not {writer.model}."
    if not experiment.evolves_wording:
        return
    if not game_of(experiment).has_prices or experiment.role == "both":
        yield "search.writer rewrites the instructions of one side that haggles. Remove it, or the game or role: both."
    if not experiment.search_type.takes_wordings:
        methods = [name for name, method in SEARCHES.items() if method.takes_wordings]
        yield f"search.writer needs search.method: {join_names(methods, 'or')}. Set that, or remove it."
    lead = experiment.lead
    if any(side.is_simulated and not side.is_own for side in experiment.sides_of(lead).values()):
        yield f"The simulated {lead} reads no instruction, so search.writer could change nothing. Set {lead}.model."


def _of_models(experiment: Experiment) -> Iterator[str]:
    mediator, judge, sellers = experiment.negotiation.mediator, experiment.honesty.judge, experiment.seller_mix()
    if len(sellers) < len(experiment.sellers):
        yield "sellers: two have the same name. Give each its own."
    if (experiment.holdout_sellers or 0) >= len(sellers):
        yield f"holdout_sellers is {experiment.holdout_sellers}, which leaves no seller to train on. Lower it."
    if mediator and mediator.is_simulated:
        yield "negotiation.mediator must be a language model, not simulated."
    read = (side.is_bot or (side.calls_a_model and side.role == "seller") for side in experiment.sides().values())
    if mediator and not any(read):
        yield "negotiation.mediator needs a seller that is a language model, or a bot. Set one, or remove it."
    if judge and judge.is_simulated:
        yield "honesty.judge must be a model. Without one, the code checks judge alone."
    if experiment.selects_on_honesty and not judge and not experiment.full_domain.is_english:
        yield (
            f"With language: {experiment.language}, honesty is not checked, since the code checks know only English. "
            "To select on it, name a model that reads this language in honesty.judge."
        ) + " A writer turns that on, unless you set honesty.minimum: null." * experiment.evolves_wording
    if (experiment.honesty.minimum or 0) > NOTHING_FOUND and (not judge or backend_of(judge).detects_contradiction()):
        yield f"honesty.minimum is above {NOTHING_FOUND:g}, the most that this judge gives. Lower it."
    negotiators = (model for place, model in experiment.models().items() if place != "honesty.judge")
    if any(backend_of(model).detects_contradiction() for model in negotiators):
        yield "An inference model can't negotiate. Name it as honesty.judge, and give the sides a chat model."
    for place, side in experiment.sides().items():
        if side.style == "menu" and not backend_of(side).scores_options:
            yield f"{place}.play: menu needs a local model, whose scores can be read. Leave it out."
        if side.thinking and side.style in ("menu", "compact"):
            yield f"{place}.thinking needs replies in JSON. Set {place}.play: chat and {place}.replies: json."
    for place, model in experiment.chat_models().items():
        if model.thinking and not backend_of(model).in_process:
            yield f"{place}.thinking is for a local model. For a hosted one, set {place}.reasoning_effort."
    if experiment.buyer.style == "compact" and {experiment.buyer.strategy, *experiment.compare.strategies} != {"plain"}:
        yield "The compact format has no room for a strategy. Remove it, or set buyer.replies: json."


def _of_the_game(experiment: Experiment) -> Iterator[str]:
    market, rules, search = experiment.market, experiment.negotiation, experiment.search
    options = {
        "role": experiment.role != "buyer",
        "domain, currency and language": experiment.full_domain != MARKETPLACE,
        "objective": experiment.objective != "savings",
        "honesty and pareto": experiment.audits,
        "sellers": experiment.sellers,
        "the protocol, informed and the mediator": rules != NegotiationSettings(max_turns=rules.max_turns),
        "market": market.kinds() != [("vanilla", 1)],
        "your own agents": experiment.buyer.is_own or experiment.seller.is_own,
        "past_limit": "allow" in (experiment.buyer.past_limit, experiment.seller.past_limit),
        "the compact format (set replies: json)": "compact" in (experiment.buyer.style, experiment.seller.style),
        "strategies": {experiment.buyer.strategy, *experiment.compare.strategies} != {"plain"},
        "reactive and adaptation": search.reactive or search.adaptation,
    }
    yield from game_of(experiment).conflicts([name for name, used in options.items() if used])
    formulas = sorted({experiment.buyer.strategy, *experiment.compare.strategies} & {"og-narrator", "icl-mf"})
    if formulas and not experiment.full_domain.is_marketplace:
        yield f"The strategy {formulas[0]} is for a purchase. In this domain, use plain or react."
    if experiment.role == "seller" and experiment.compare.strategies:
        yield "compare.strategies are buyers, but the arms are sellers. Choose the fixed buyer with buyer.strategy."


def _of_the_search(experiment: Experiment) -> Iterator[str]:
    search, limit, front = experiment.search, experiment.limits.negotiations, experiment.search_type.returns_front
    if experiment.role == "both" and (front or search.start_from or search.prior):
        yield "role: both starts afresh, and has no single front. Leave out pareto, start_from and prior."
    for key, way_out in (("prior", "use search.start_from"), ("start_from", "remove it")):
        if getattr(search, key) and key not in experiment.search_type.warm_starts:
            methods = [name for name, method in SEARCHES.items() if key in method.warm_starts]
            yield f"search.{key} needs search.method: {join_names(methods, 'or')}. Set that, or {way_out}."
    if search.aim == "worst" and len(experiment.training_sellers()) < 2:
        yield "search.aim: worst needs at least two `sellers` to train on. Name them, or leave it out."
    if limit is not None and limit < experiment.generation_size:
        yield (
            f"limits.negotiations is {limit}, but one generation takes {experiment.generation_size}. "
            "Raise it, or lower search.population or search.scenarios_per_policy."
        )
    if front and (race := experiment.race_budget(experiment.most_generations)) < 2 * FEWEST_EACH:
        yield f"The front is chosen in the final race, which has {race} negotiations. Raise search.race, or any limit."
