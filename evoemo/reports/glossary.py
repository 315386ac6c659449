"""What a report's words mean."""

from collections.abc import Sequence

from evoemo.domain import Domain
from evoemo.experiment.schema import Experiment
from evoemo.games.registry import game_of
from evoemo.scoring.objectives import TURN_COST
from evoemo.stats.notation import NO_SPREAD

_REWARDS = {
    "savings": "{share} divided by 1 + ln(turns), so a quick deal counts for more. No deal earns 0.",
    "savings-difference": f"{{share}} less {TURN_COST} for each turn. No deal earns 0.",
    "share": "{share}, however long the deal took. No deal earns 0.",
    "merit": "MERIT, a weighted sum of consumer surplus, negotiation power and acquisition ratio. No deal earns 0.",
    "utility": "The {role}'s share of the surplus between the buyer's budget and the seller's cost. No deal earns 0.",
}
_OF_PRICES = {
    "savings": "The buyer's share of the room to haggle, which runs from the listed price down to the seller's cost. "
    "It counts deals only.",
    "off the listed price": "The same deals' discount. A {listed} item that cost its seller {cost} and sells for "
    "{deal} is savings of 70%, and 28% off.",
    "flagged": "The share of negotiations in which a side made a false or unsupported claim, as far as the checks can "
    "tell. The code checks miss about half of all lies.",
}
_OF_ANY_DOMAIN = {
    "savings": "The buyer's share of the room to haggle, which runs from the seller's opening offer to the seller's "
    "limit. It counts deals only.",
    "off the listed price": "How far the same deals moved. With an opening offer of {listed} and a limit of {cost}, a "
    "deal at {deal} wins 70% of the room, and is 28% from the opening offer.",
}
_NOT_CHECKED = {
    "flagged": "The share of negotiations in which a judge found a false or unsupported claim. The code checks know "
    "only English, so without a judge it is not checked."
}
_MIDPOINT = (
    "Both sides name a price at once, and neither sees the other's. When the bid reaches the ask, they deal at the "
    "midpoint of the two."
)


def define_reward(experiment: Experiment) -> str:
    if not (game := game_of(experiment)).has_prices:
        return game.words.reward
    share = "The savings" if experiment.lead == "buyer" else "The seller's share of the room to haggle"
    own = f"What the function {experiment.objective} returns."
    return known.format(share=share, role=experiment.lead) if (known := _REWARDS.get(experiment.objective)) else own


def _of_prices(domain: Domain) -> dict[str, str]:
    terms = _OF_PRICES | ({} if domain.is_marketplace else _OF_ANY_DOMAIN) | ({} if domain.is_english else _NOT_CHECKED)
    listed, cost, deal = (domain.write(domain.at_share(share, 100)) for share in (1, 0.6, 0.72))
    return {term: meaning.format(listed=listed, cost=cost, deal=deal) for term, meaning in terms.items()}


def define_terms(experiments: Sequence[Experiment]) -> dict[str, str]:
    """For the runs of one report, which may differ in their objective or protocol."""
    game, rewards = game_of(experiments[0]), {define_reward(one): one.objective for one in experiments}
    player = " or ".join(dict.fromkeys(game.words.player.format(role=one.lead) for one in experiments))
    sealed = game.has_prices and any(one.negotiation.rules().sealed for one in experiments)
    return {
        "reward": " ".join(f"Under {name}: " * (len(rewards) > 1) + text for text, name in rewards.items()),
        **(_of_prices(experiments[0].full_domain) if game.has_prices else {}),
        **({"simultaneous offers": _MIDPOINT} if sealed else {}),
        "arm": f"One way for the {player} to play. All arms meet the same held-out {game.words.scenario}s, which the "
        "search never saw. An arm that is named after an emotion shows it in every turn.",
        "evolved": "The policy that the search chose.",
        "vanilla": f"The same {player}, told no emotion at all.",
        "uniform": "A policy that picks each next emotion at random.",
        "void": "A negotiation that could not be finished, because a side gave no legal move. It is counted, but not "
        "scored.",
        "brackets": f"95% intervals. “{NO_SPREAD.capitalize()}” means that every value was the same, so the data say "
        "nothing of how far others might differ.",
    }
