"""The rules of alternating offers."""

from dataclasses import dataclass, replace

from evoemo.errors import Void
from evoemo.market.scenarios import Scenario
from evoemo.negotiation.moves import Agent, Move, Rejection, View
from evoemo.negotiation.transcript import Outcome, Transcript
from evoemo.policy.cues import Cues, read_cues
from evoemo.policy.emotions import Emotion
from evoemo.policy.policy import Policy
from evoemo.seeds import derive
from evoemo.text import money, one_line

ATTEMPTS = 3  # at one move
MAX_MESSAGE = 4000
SANE_PRICES = (0.01, 10)  # as multiples of the listed price


@dataclass(frozen=True, slots=True)
class Match:
    """One negotiation, before it is played. Matches that differ only in policy share a seed."""

    id: str
    policy: Policy
    scenario: Scenario
    seed: int
    seller: str


def negotiate(match: Match, buyer: Agent, seller: Agent, max_turns: int) -> Transcript:
    scenario = match.scenario
    listing = (scenario.title, scenario.description, scenario.category, scenario.price)
    mood = match.policy.start(derive(match.seed, "emotions", match.policy.id), listed_price=scenario.price)
    buyer_seed, seller_seed = derive(match.seed, "buyer"), derive(match.seed, "seller")
    reads_emotions = getattr(seller, "reads_emotions", False)
    moves = [Move(f"I'm asking {money(scenario.price)}.", "offer", scenario.price)]
    emotions: list[Emotion | None] = []
    outcome: Outcome = "out-of-turns"
    held, void_reason = 0, ""
    for index in range(1, 2 * max_turns + 1):
        talk = (tuple(moves), (index + 1) // 2, max_turns)
        address = f"{match.id}/{index}"
        if index % 2:
            view = View("buyer", *listing, scenario.budget, scenario.target, *talk, buyer_seed, address)
            view.emotion, view.instruction, view.temperature = mood.emotion, mood.instruction, mood.temperature
        else:
            view = View("seller", *listing, scenario.cost, scenario.price, *talk, seller_seed, address)
            view.buyer_emotions = tuple(emotions) if reads_emotions else ()
        try:
            move, was_held = _legal_move(buyer if index % 2 else seller, view)
        except Void as reason:
            outcome, void_reason = "void", f"{view.role}: {reason}"
            break
        moves.append(move)
        held += was_held
        if index % 2:
            emotions.append(mood.emotion)
        if move.action != "offer":
            outcome = "deal" if move.action == "accept" else "walk-away"
            break
        if not index % 2:
            mood.advance(seller_price=move.price, buyer_price=moves[-2].price, seller_message=move.message)
    price = moves[-1].price if outcome == "deal" else None
    return Transcript(
        match.id, match.policy.id, match.seller, scenario, (*moves,), (*emotions,), outcome, price, held, void_reason
    )


def cues_in(transcript: Transcript) -> tuple[Cues, ...]:
    """What there was to notice before each of the buyer's moves but the first."""
    moves = transcript.moves
    return tuple(
        read_cues(turn + 1, moves[at - 2].price, moves[at].price, moves[at - 1].price, moves[at].message)
        for turn in range(1, transcript.turns)
        for at in [2 * turn]
    )


def _legal_move(agent: Agent, view: View) -> tuple[Move, bool]:
    """The agent's move, and whether it had to be replaced by holding its offer."""
    past_limit = False
    for _ in range(ATTEMPTS):
        answer = agent(view)
        if isinstance(answer, Move):
            move = _as_ruled(answer, view)
            if reason := _flaw(move, view):
                answer = Rejection(_quoted(answer), reason)
            elif move.price is None or view.within_limit(move.price):
                return move, False
            else:
                past_limit = True
                side = "above the most that you can pay" if view.role == "buyer" else "below the least you can take"
                answer = Rejection(_quoted(answer), f"{money(move.price)} is {side}, {money(view.limit)}")
        view = replace(view, rejections=(*view.rejections, answer))
    if past_limit:
        # The agent's words named the forbidden price, so they can't be passed on.
        price = view.own_offer or min(view.target, view.price)
        return Move(f"My offer is {money(price)}.", "offer", price), True
    last = view.rejections[-1]
    raise Void(f"no legal move in {ATTEMPTS} tries: {last.reason}. Its last reply: {one_line(last.answer, 300)!r}")


def _as_ruled(move: Move, view: View) -> Move:
    """Accepting takes the standing offer, whatever price is named. An offer that meets it is accepting it."""
    if move.action == "walk":
        return move if move.price is None else Move(move.message, "walk")
    standing = view.their_offer
    if move.action == "offer" and move.price is not None and _sane(move.price, view):
        if move.price < standing if view.role == "buyer" else move.price > standing:
            return move
    elif move.action != "accept":
        return move
    return Move(move.message, "accept", standing)


def _sane(price: float, view: View) -> bool:
    return SANE_PRICES[0] * view.price <= price <= SANE_PRICES[1] * view.price


def _flaw(move: Move, view: View) -> str:
    if move.action not in ("offer", "accept", "walk"):
        return "the action must be offer, accept or walk"
    if len(move.message) > MAX_MESSAGE:
        return f"the message is longer than {MAX_MESSAGE} characters"
    if move.action == "offer" and move.price is None:
        return "an offer needs a price"
    if move.price is not None and not _sane(move.price, view):
        return f"{move.price:g} is no sensible price for something listed at {money(view.price)}"
    return ""


def _quoted(move: Move) -> str:
    return f"{move.message[:300]} ({move.action}, {move.price})"
