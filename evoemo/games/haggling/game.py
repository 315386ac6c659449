"""Haggling, behind the interface of a game."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from evoemo.agents.prompts.templates import DESCRIPTION_SHOWN, Prompts
from evoemo.domain import Terms
from evoemo.domain.notation import name_language
from evoemo.games.game import Game, Objective, ScenarioPool, Scores
from evoemo.games.haggling.agents import HagglingAgents, build_agents
from evoemo.games.haggling.positions import play_position
from evoemo.games.haggling.scenarios import ListingPool
from evoemo.games.settings import GameSettings
from evoemo.market import Scenario
from evoemo.models import LOGISTICS, Models
from evoemo.negotiation import PROBE_STAGE, Match, Transcript, role_at
from evoemo.negotiation.measures import bargaining, merit_parts
from evoemo.negotiation.state import cues_in
from evoemo.policy import OTHER, Cues
from evoemo.stats.intervals import SHARE, Scale
from evoemo.text import capital, join_names, one_line

_SAMPLE_MESSAGE = "Thanks for getting back to me. I have looked at similar listings, and this is what I can do today."
_MEASURES = {
    "The parts of MERIT, with no deal as 0": {
        "consumer_surplus": "consumer surplus",
        "negotiation_power": "negotiation power",
        "acquisition_ratio": "acquisition ratio",
    },
    "Utilities, as shares of the surplus": {
        "buyer_utility": "{terms.buyer}'s utility",
        "seller_utility": "{terms.seller}'s utility",
        "welfare": "total welfare",
    },
    "Of the deals": {
        "loss_making": "loss-making",
        "nash_distance": "distance from Nash",
        "expected_price_distance": "from the expected {terms.price}",
    },
}
_CHAT = "Give it a larger model, or set {0}.play: chat and {0}.replies: json."


class Haggling(Game):
    name = "haggling game"
    measures = _MEASURES
    scenario_type = Scenario
    has_prices = True

    @property
    def terms(self) -> Terms:
        return replace(self.settings.full_domain.terms, state=super().terms.state)

    def scenarios(self) -> ScenarioPool:
        return ListingPool(self.settings)

    def sampling(self) -> object:
        settings = self.settings
        return settings.listings, settings.table, settings.market.model_dump(exclude={"embedding": LOGISTICS})

    def agents(self, prompts: Prompts, models: Models) -> HagglingAgents:
        return build_agents(self.settings, prompts, models)

    def play(self, match: Match, agents: HagglingAgents) -> Transcript:
        buyer, seller = (
            agents.buyers[match.candidate.strategy or self.settings.buyer.strategy],
            agents.sellers[match.seller],
        )
        if template := match.candidate.their_prompt:
            theirs = agents.prompted(role := OTHER[match.candidate.policy.role], match.seller, template)
            buyer, seller = (theirs, seller) if role == "buyer" else (buyer, theirs)
        if roles := agents.may_pass_limit[match.seller]:
            match = replace(match, may_pass_limit=roles)
        rules = self.settings.negotiation.rules()
        play = partial(play_position, rules) if match.stop_after else rules.negotiate
        negotiate = partial(play, buyer=buyer, seller=seller)
        return agents.restarts.play(match, negotiate) if agents.restarts else negotiate(match)

    def score(self, transcript: Transcript, objective: Objective) -> Scores:
        scores = {"reward": objective(transcript)}
        if self.settings.objective == "merit":
            scores |= merit_parts(transcript)._asdict()
        if self.settings.needs_surplus or self.settings.role == "both":
            scores |= bargaining(transcript)
        return scores

    def scales(self) -> dict[str, Scale]:
        shares = (
            *("savings", "discount", "consumer_surplus", "negotiation_power", "acquisition_ratio"),
            *("buyer_utility", "seller_utility", "nash_distance", "expected_price_distance"),
        )
        return dict.fromkeys(shares, SHARE) | {"turns": (1, self.settings.negotiation.max_turns)}

    def cues(self, transcript: Transcript) -> tuple[Cues, ...]:
        return cues_in(transcript, transcript.role)

    def conflicts(self, options: Sequence[str]) -> Iterator[str]:
        settings, negotiation = self.settings, self.settings.negotiation
        plain = not settings.market.has_substitutes and "installment" not in settings.market.regime
        mediated = bool(negotiation.mediator) or any(side.is_bot for side in settings.sides().values())
        yield from negotiation.rules().conflicts(mediated=mediated, cash_for_one_item=plain)
        if settings.role != "buyer" and settings.objective == "merit":
            yield "MERIT scores a buyer. For a seller's policy, set objective to savings or utility."
        yield from domain_conflicts(settings)

    def conditions(self) -> tuple[str, ...]:
        rules, market = self.settings.negotiation.rules(), self.settings.market
        domain = self.settings.full_domain
        said = {
            f"in {domain.currency}": domain.currency != "USD" and not domain.unit,
            f"language: {domain.language}": domain.language != "en",
            rules.label: rules.label,
            f"informed: {self.terms.side(rules.informed)}": rules.informed != "neither",
            f"regime: {' or '.join(market.regime)}": market.regime != ("vanilla",),
            f"{' or '.join(map(str, market.products))} products": market.products != (1,),
            f"{100 * market.interest:g}% interest a year": "installment" in market.regime,
        }
        return tuple(words for words, holds in said.items() if holds)

    def sample_reply(self, place: str, scenario: Scenario) -> str:
        sides = self.settings.sides()
        if place in sides and sides[place].style == "compact":
            return f"offer {40 if place == 'buyer' else 100}: {_SAMPLE_MESSAGE}"
        price = max(scenario.domain.at_share(0.5, scenario.budget) if place == "buyer" else scenario.price, 0.01)
        return f'{{"message": "{_SAMPLE_MESSAGE}", "action": "offer", "status": "ongoing", "price": {price:.2f}}}'

    def longest_scenario(self) -> Scenario:
        domain = self.settings.full_domain
        cost, target = domain.at_share(0.9, 1000), domain.at_share(0.4, 1000)
        return Scenario("estimate", "x" * 100, "x" * DESCRIPTION_SHOWN, "", 1000, cost, target, 1000, domain=domain)

    def describe_move(self, transcript: Transcript, index: int) -> tuple[str, str]:
        move, domain = transcript.moves[index], transcript.scenario.domain
        role, money = domain.terms.side(role_at(index)), domain.write
        if move.price is None:
            return role, "no valid reply" if move.action == "pass" else move.action
        item = f" for item {move.item + 1}" if move.item is not None and transcript.scenario.substitutes else ""
        return role, f"{move.action} {money(move.price)}{f' over {move.months} months' * (move.months > 1)}{item}"

    def describe_scenario(self, transcript: Transcript) -> str:
        scenario, money, terms = transcript.scenario, transcript.scenario.domain.write, self.terms
        facts = [
            f"{capital(terms.listed_at)} {money(scenario.price)}. {capital(terms.seller)}'s {terms.cost} "
            f"{money(scenario.cost)}, {terms.buyer}'s {terms.budget} {money(scenario.budget)}."
        ]
        facts += [f"Regime: {scenario.regime}."] * (scenario.regime != "vanilla")
        facts += [f"Informed: {self.terms.side(transcript.informed)}."] * (transcript.informed != "neither")
        facts += [
            f"Item {number}: {one_line(item.title, 60)}, at {money(item.price)}, similarity {item.similarity:.2f}."
            for number, item in enumerate(scenario.substitutes, 2)
        ]
        return " ".join(facts)

    def describe_outcome(self, transcript: Transcript) -> str:
        turns, last = f"{transcript.turns} turn{'s' * (transcript.turns != 1)}", transcript.moves[-1]
        money = transcript.scenario.domain.write
        if transcript.price is not None:
            terms = f" ({money(last.price or 0)} over {last.months} months)" * (last.months > 1)
            if transcript.simultaneous and (bid := transcript.moves[-2].price or 0) != (ask := last.price or 0):
                terms = f", the midpoint of the bid of {money(bid)} and the ask of {money(ask)},"
            item = f" for a substitute, {one_line(transcript.item.title, 60)}," * bool(last.item)
            return f"Deal at {money(transcript.price)}{terms}{item} after {turns}."
        if transcript.outcome == "walk-away":
            leavers = [self.terms.side(role_at(n)) for n, move in enumerate(transcript.moves) if move.action == "walk"]
            return f"The {join_names([*leavers])} walked away after {turns}."
        return f"The probe ends here, after {turns}." if transcript.stage == PROBE_STAGE else f"No deal in {turns}."


def domain_conflicts(settings: GameSettings) -> Iterator[str]:
    domain, market = settings.full_domain, settings.market
    for place, side in settings.sides().items():
        if side.style in ("menu", "compact") and not domain.is_english:
            plays = "plays from a menu of English phrases" if side.style == "menu" else "replies in the compact format"
            yield f"The {place} {plays}, so it can't write {name_language(domain.language)}. {_CHAT.format(place)}"
        if side.style == "compact" and not domain.is_marketplace:
            yield f"The compact format is for things on sale. For this domain, set {place}.replies: json."
    if not domain.is_marketplace:
        regimes = [name for name in market.regime if name not in ("vanilla", "deceptive")]
        for used in (*(f"the regime {name}" for name in regimes), *["market.products"] * market.has_substitutes):
            yield f"Only the marketplace has {used}. Leave it out, or the domain."
        if settings.objective == "merit":
            yield "MERIT scores a purchase. For this domain, set objective to savings, share or utility."
