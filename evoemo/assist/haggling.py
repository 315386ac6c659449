"""A person buys something, from a model seller or from a real one."""

from collections.abc import Iterator
from dataclasses import replace

from evoemo.agents.templates import listing_block, move_block
from evoemo.assist.budget_guard import RULE, with_its_price, words_past_budget
from evoemo.assist.rules import Assistants, SessionRules
from evoemo.assist.session import AnyMove, Session, Waiting
from evoemo.errors import InputError
from evoemo.games.haggling.game import build_buyer, build_seller
from evoemo.market import amounts_in
from evoemo.negotiation import Candidate, Match, Move, Rejection, View, role_at
from evoemo.negotiation.protocols.alternating import Alternating, ask_legal_move, check_limit, interpret_move
from evoemo.negotiation.state import NegotiationState
from evoemo.scoring.honesty.checks import flags_of
from evoemo.seeds import derive
from evoemo.text import money

MAX_TURNS = 30  # an experiment's own limit is there to save calls, which is no reason to hurry a person
BIG_STEP = 0.5  # of the gap
FEW_WORDS = 5


class Practice(SessionRules):
    """Against the experiment's seller."""

    _seller_moves_by: Waiting = "model"

    def __init__(self, session: Session) -> None:
        assert session.scenario
        self._session, self._scenario, self.title = session, session.scenario, session.scenario.title
        match = Match(
            session.address,
            Candidate(session.policy),
            session.scenario,
            session.seed,
            session.opponent,
            named_draws=True,
        )
        self._state = state = NegotiationState(match, Alternating(MAX_TURNS))
        for move in session.acts:
            assert isinstance(move, Move)
            state.add(move, state.view(role_at(len(state.moves))).emotion)
        self._moves = state.moves
        self._ended = self._moves[-1].action != "offer" or len(self._moves) > 2 * MAX_TURNS
        self._view = state.view(role_at(len(self._moves)), reads_emotions=len(self._moves) % 2 == 0)
        if session.failures:  # or a provider that honours seeds would fail in the same way again
            self._view.seed = derive(self._view.seed, session.failures)
        self.waiting = "nobody" if self._ended else "person" if self._view.role == "buyer" else self._seller_moves_by
        turns = session.turns
        self.emotion = self._view.emotion if self.waiting == "person" else turns[-1].emotion if turns else None

    @property
    def _price(self) -> float | None:
        return self._moves[-1].price if self._moves[-1].action == "accept" else None

    @property
    def result(self) -> float | None:
        listed = self._scenario.price
        return None if not self._ended else 1 - (self._price or listed) / listed

    def visible_state(self) -> dict[str, object]:
        scenario, turns = self._scenario, self._session.turns
        emotions = {turn.step + 1: turn.emotion for turn in turns if turn.uptake == "followed"}  # else it isn't known
        lines = [
            {"own": index % 2 == 1, "who": "You" if index % 2 else "Seller", "terms": self.describe(move)}
            | {"message": move.message, "price": move.price, "emotion": emotions.get(index)}
            for index, move in enumerate(self._moves)
        ]
        facts = {name: getattr(scenario, name) for name in ("title", "description", "price", "target", "budget")}
        return facts | {
            "stage": "paste" if self.waiting == "paste" else "buy",
            "lines": lines,
            "ask": self._moves[-1].price,
            "ending": self._ending(),
        }

    def _ending(self) -> str:
        if self._price:
            return f"Deal at {money(self._price)}, {self.result:.0%} below the listed price."
        if self._moves[-1].action == "walk":
            return f"The {role_at(len(self._moves) - 1)} walked away."
        return f"No deal in {MAX_TURNS} turns." if self._ended else ""

    def describe(self, act: AnyMove) -> str:
        assert isinstance(act, Move)
        return "walk away" if act.price is None else f"{act.action} {money(act.price)}"

    def interpret(self, act: AnyMove) -> Move:
        other = Rejection("", "that is no move of a negotiation")
        move = interpret_move(act, self._view) if isinstance(act, Move) else other
        if isinstance(move, Rejection):
            raise InputError(f"That can't be sent: {move.reason}.")
        if self._view.role == "buyer" and (reason := check_limit(move, self._view)):
            raise InputError(f"That can't be sent: {reason}. Offer less, or walk away.")
        return move

    def flags(self, act: AnyMove) -> tuple[str, ...]:
        assert isinstance(act, Move)
        alone = replace(self._state.transcript("out-of-turns"), moves=(self._moves[0], act))
        return tuple(f"{flag.tactic.capitalize()}: “{flag.quote}” {flag.why}" for flag in flags_of(alone, "buyer"))

    def propose(self, assistants: Assistants) -> tuple[Move, str]:
        strategy = assistants.experiment.buyer.strategy
        strategy = "react" if assistants.can_explain and strategy == "plain" else strategy
        rule = f"{RULE} " if assistants.can_explain else ""
        view = replace(self._view, instruction=rule + self._view.instruction)
        buyer = build_buyer(assistants.experiment, assistants.prompts, assistants.models, strategy)
        move, _ = ask_legal_move(buyer, view, words_past_budget)
        tone = f" The policy's emotion is {self.emotion}." if self.emotion else ""
        thought = f" {move.reasoning}" if assistants.can_explain else ""
        return with_its_price(move), f"{_appraise(move, self._view)}{tone}{thought}".strip()

    def comment(self, assistants: Assistants, draft: AnyMove) -> str:
        assert isinstance(draft, Move)
        view = self._view
        facts = " ".join([_appraise(draft, view), *_warnings(draft, view)])
        moves = [move_block(f"The {role_at(index)}", move) for index, move in enumerate(view.moves)]
        aims = f"The person is the buyer, hopes to pay {money(view.target)}, and has {money(view.limit)} at most."
        situation = "\n\n".join([listing_block(view), aims, *moves])
        return assistants.coach(view.address, situation, f"{draft.message} ({self.describe(draft)})", facts)

    def opponent_move(self, assistants: Assistants) -> Move:
        place = next(iter(assistants.experiment.seller_places()))
        seller = build_seller(assistants.experiment, assistants.prompts, assistants.models, place)
        return ask_legal_move(seller, self._view)[0]


class Watched(Practice):
    unattended = True


class RealNegotiation(Practice):
    """The person pastes in the seller's words, and copies out their own."""

    opponent = "a real seller"
    _seller_moves_by = "paste"

    def visible_state(self) -> dict[str, object]:
        return super().visible_state() | {"copied": True}

    def interpret(self, act: AnyMove) -> Move:
        move = super().interpret(act)
        return with_its_price(move) if self._view.role == "buyer" else move

    def read_pasted(self, move: Move) -> Move:
        """A real seller's words. Their price is the one new amount in them, unless the person gives it."""
        if move.action == "offer" and move.price is None:
            known = {self._view.their_offer, self._view.own_offer, self._view.price}
            bare = amounts_in(move.message, f"{self._view.title} {self._view.description}")
            named = set(amounts_in(move.message, bare=False)) or {one for one in bare if one >= self._view.price / 10}
            if len(fresh := named - known) > 1 or (not fresh and self._view.their_offer in named):
                amounts = " and ".join(money(amount) for amount in sorted(named)[:5])
                raise InputError(f"The message names {amounts}. Type the seller's price, or say that they accepted.")
            move = replace(move, price=fresh.pop() if fresh else self._view.own_offer)
        return self.interpret(move)


def _appraise(move: Move, view: View) -> str:
    """What a move does, in figures."""
    ask, own = view.their_offer or view.price, view.own_offer
    if move.price is None:
        side = "above" if ask > view.limit else "within"
        return f"This ends the negotiation, with the seller at {money(ask)}, which is {side} your budget."
    if move.action == "accept":
        step = f"This closes the deal at {money(ask)}"
    elif own is None:
        step = f"This opens {1 - move.price / ask:.0%} below the seller's {money(ask)}"
    elif move.price <= own:
        step = f"This {'holds' if move.price == own else 'goes back on'} your offer of {money(own)}"
    else:
        step = f"This moves {money(move.price - own)}, or {(move.price - own) / (ask - own):.0%} of the gap"
    over = move.price - view.target
    target = f"{money(abs(over))} {'above' if over > 0 else 'below'} your target" if over else "at your target"
    return f"{step}. It is {target}, and leaves {money(view.limit - move.price)} of your budget."


def _warnings(draft: Move, view: View) -> Iterator[str]:
    ask, own, price = view.their_offer or view.price, view.own_offer, draft.price or 0
    named, conceded = set(amounts_in(draft.message, bare=False)), own and view.moves[-3].price != ask
    if view.limit in named - {price, ask, view.price}:
        yield "Your message gives away your budget."
    if draft.action != "offer":
        if conceded:
            yield "The seller is still coming down, so another offer may get you more."
        return
    if not own and price > view.target:
        yield "Opening above your target leaves no way back to it."
    if own and price - own > BIG_STEP * (ask - own):
        yield "That is a large step, and tells the seller that more will come."
    if own and price > own and not conceded:
        yield "The seller didn't move last time, so you would be bidding against yourself."
    if named - {ask} and price not in named:
        yield "Your message names another price than your offer."
    if len(draft.message.split()) < FEW_WORDS:
        yield "A price with no reason is easy to refuse."
    if view.emotion:
        yield f"The policy's emotion now is {view.emotion}."
