"""What a report's words mean."""

from collections.abc import Collection, Iterator, Sequence

from evoemo.domain import Terms
from evoemo.experiment.schema import Experiment
from evoemo.games.game import Game
from evoemo.games.registry import game_of
from evoemo.results.document import Section, Table
from evoemo.scoring.objectives import TURN_COST
from evoemo.stats.notation import NO_SPREAD
from evoemo.text import capital, with_article

_REWARDS = {
    "savings": "{share} divided by 1 + ln(turns), so a quick deal counts for more.",
    "savings-difference": f"{{share}} less {TURN_COST} for each turn.",
    "share": "{share}, however long the deal took.",
    "merit": "MERIT, a weighted sum of consumer surplus, negotiation power and acquisition ratio.",
    "utility": "The {side}'s share of the surplus between the two sides' limits.",
}


def define_reward(experiment: Experiment) -> str:
    if not (game := game_of(experiment)).has_prices:
        return game.reward
    if not (known := _REWARDS.get(experiment.objective)):
        return f"What the function {experiment.objective} returns."
    side, share = game.terms.side(experiment.lead), game.terms.share(experiment.lead)
    return known.format(share=f"The {share}", side=side) + " No deal earns 0."


def _of_prices(experiments: Sequence[Experiment], terms: Terms, player: str) -> Iterator[tuple[str, str]]:
    domain = experiments[0].full_domain
    listed, cost, deal = (domain.write(domain.at_share(share, 100)) for share in (1, 0.6, 0.72))
    room = f"which runs from the {terms.opening} to the {terms.seller}'s {terms.cost}"
    yield (
        " or ".join(dict.fromkeys(terms.share(one.lead) for one in experiments)),
        f"The {player}'s share of the room to haggle, {room}. It counts deals only.",
    )
    yield (
        terms.discount,
        f"How far the same deals moved. With {with_article(terms.opening)} of {listed} and "
        f"{with_article(terms.cost)} of {cost}, a deal at {deal} gives the {terms.buyer} 70% of the room, and is 28% "
        f"{terms.discount}.",
    )
    checks = "miss about half of all lies." if domain.is_english else "know only English, so it takes a judge."
    yield (
        "flagged",
        "The share of negotiations in which a side was found to make a false or unsupported claim. The code checks "
        + checks,
    )
    if any(one.negotiation.rules().simultaneous for one in experiments):
        yield (
            "simultaneous offers",
            f"Both sides name {with_article(terms.price)} at once, and neither sees the other's. When the two meet or "
            "cross, they deal at the midpoint.",
        )


def glossary_section(experiments: Sequence[Experiment], game: Game, arms: Collection[str]) -> Section:
    """For the runs of one report, which may differ in their objective or protocol."""
    terms, rewards = game.terms, {define_reward(one): one.objective for one in experiments}
    player = " or ".join(dict.fromkeys(terms.side(one.lead) for one in experiments))
    fixed = f" An arm that is named after {with_article(terms.state)} shows it in every turn."
    known = {
        "evolved": "The policy that the search chose.",
        "vanilla": f"The same {player}, told no {terms.state} at all.",
        "uniform": f"A policy that picks each next {terms.state} at random.",
    }
    rows = [
        ("reward", " ".join(f"Under {name}: " * (len(rewards) > 1) + text for text, name in rewards.items())),
        *(_of_prices(experiments, terms, player) if game.has_prices else ()),
        (
            "arm",
            f"One way for the {player} to play. All arms meet the same held-out {terms.scenario}s, which no search "
            f"saw.{fixed * any(state in arms for one in experiments for state in one.state_names)}",
        ),
        *((arm, meaning) for arm, meaning in known.items() if arm in arms),
        ("void", "A negotiation in which a side gave no legal move. It is counted, but not scored."),
        (
            "brackets",
            f"95% intervals. “{capital(NO_SPREAD)}” means that every value was the same, so the data say nothing of "
            "how far others might differ.",
        ),
    ]
    return Section("What the words mean", Table("", ("word", "meaning"), rows), name="terms")
