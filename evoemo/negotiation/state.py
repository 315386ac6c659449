"""The state of one negotiation under any protocol: what has been said, and what each side knows and feels."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from evoemo.errors import Void
from evoemo.market import Scenario, present_value
from evoemo.negotiation.moves import ItemView, Match, Move, Said, View, role_at
from evoemo.negotiation.protocols.protocol import NegotiationProtocol
from evoemo.negotiation.transcript import Breach, Outcome, Transcript
from evoemo.policy import OTHER, Cues, Role, read_cues
from evoemo.seeds import derive


class NegotiationState:
    def __init__(self, match: Match, protocol: NegotiationProtocol, opening: str = "") -> None:
        """`opening` has the seller's own first words, in place of the protocol's."""
        self._match = match
        self._protocol = protocol
        scenario, candidate = match.scenario, match.candidate
        self.moves = [Move(opening, "offer", scenario.price) if opening else protocol.opening_move(scenario)]
        self.breaches: list[Breach] = []
        self.unplayed: list[Said] = []
        self._heard = {"buyer": self.moves[:], "seller": self.moves[:]}
        self._shown: dict[Role, list[str | None]] = {"buyer": [], "seller": []}
        self._unread: set[int] = set()
        self._moods = {
            policy.role: policy.start(match.emotion_seed(purpose), listed_price=scenario.price)
            for purpose, policy in (("emotions", candidate.policy), ("rival's emotions", candidate.rival))
            if policy
        }
        self._reacting = {policy.role for policy in (candidate.policy, candidate.rival) if policy and policy.reacts}
        self._seeds = {role: derive(match.seed, role) for role in OTHER}
        self._known = {role: self._knowledge(role) for role in OTHER}

    def _knowledge(self, role: Role) -> dict[str, Any]:
        """The one place that decides which private values a side gets."""
        scenario, rules, candidate, buys = self._match.scenario, self._protocol, self._match.candidate, role == "buyer"
        items = (
            ItemView(i.title, i.description, i.price, *((scenario.budget, i.similarity) if buys else (i.cost, None)))
            for i in (scenario.items if scenario.substitutes else ())
        )
        return {
            "domain": scenario.domain,
            "unread": self._unread if buys else None,
            "items": (*items,),
            "regime": scenario.regime,
            "interest": scenario.interest,
            "protocol": rules.name,
            "simultaneous": rules.simultaneous,
            "their_limit": (scenario.cost if buys else scenario.budget) if rules.informed in ("both", role) else None,
            "their_range": (scenario.cost_range if buys else scenario.budget_range) if rules.public_ranges else None,
            "persona": scenario.buyer_persona if buys else scenario.seller_persona,
            "honest": candidate.honest and candidate.policy.role == role,
            "conversation": self._match.conversation or self._match.id,
            "may_pass_limit": rules.simultaneous or role in self._match.may_pass_limit,
        }

    def view(self, role: Role, *, reads_emotions: bool = False) -> View:
        """For this side's next move. It moves its mood on, so call it once for each."""
        scenario, turn = self._match.scenario, len(self._shown[role]) + 1
        listing = (scenario.title, scenario.description, scenario.category, scenario.price)
        limit, target = (scenario.budget, scenario.target) if role == "buyer" else (scenario.cost, scenario.price)
        so_far = (tuple(self._heard[role]), turn, self._protocol.max_turns)
        seed, address = self._seeds[role], f"{self._match.id}/{_place(role, turn)}"
        view = View(role, *listing, limit, target, *so_far, seed, address, **self._known[role])
        if mood := self._moods.get(role):
            if turn > 1 and role in self._reacting:
                ask, bid, message = _latest(scenario, self.moves, role)
                mood.advance(seller_price=ask, buyer_price=bid, **{f"{OTHER[role]}_message": message})
            elif turn > 1:
                mood.advance()
            view.emotion, view.instruction, view.temperature = mood.emotion, mood.instruction, mood.played_temperature
        if reads_emotions:
            view.buyer_emotions = tuple(self._shown["buyer"])
            if self._unread:
                numbered = enumerate(view.buyer_emotions, 1)
                view.buyer_emotions = tuple(None if turn in self._unread else one for turn, one in numbered)
        return view

    def add(self, move: Move, emotion: str | None) -> None:
        role = role_at(len(self.moves))
        self.moves.append(move)
        self._shown[role].append(emotion)
        self._heard[role].append(move)
        self._heard[OTHER[role]].append(replace(move, reasoning="") if move.reasoning else move)

    def void(self, role: Role, reason: Void, turns: Iterable[int]) -> Transcript:
        """`turns` are those in which the side's replies failed."""
        at_fault = tuple(_place(role, turn) for turn in turns)
        return replace(self.transcript("void"), void_reason=f"{role}: {reason}", at_fault=at_fault)

    def transcript(self, outcome: Outcome, price: float | None = None) -> Transcript:
        match, candidate = self._match, self._match.candidate
        return Transcript(
            *(match.id, candidate.policy.id, match.seller, match.scenario, (*self.moves,), (*self._shown["buyer"],)),
            *(outcome, price),
            held=sum(move.by_code for move in self.moves[1:]) if self.breaches else 0,
            breaches=(*self.breaches,),
            unplayed=(*self.unplayed,),
            role=candidate.policy.role,
            rival=candidate.rival.id if candidate.rival else "",
            seller_emotions=(*self._shown["seller"],) if "seller" in self._moods else (),
            simultaneous=self._protocol.simultaneous,
            informed=self._protocol.informed,
        )


def _place(role: Role, turn: int) -> int:
    return 2 * turn - (role == "buyer")


def _latest(scenario: Scenario, moves: Sequence[Move], role: Role) -> tuple[float | None, float | None, str]:
    """The last ask and bid, as if they were cash for the listing itself, and what `role` was last told."""
    ask, bid = (moves[-1], moves[-2]) if len(moves) % 2 else (moves[-2], moves[-1])
    return comparable_price(scenario, ask), comparable_price(scenario, bid), (ask if role == "buyer" else bid).message


def comparable_price(scenario: Scenario, move: Move) -> float | None:
    if move.price is None:
        return None
    value = present_value(move.price, move.months, scenario.interest)
    return value * scenario.price / scenario.items[move.item].price if move.item else value


def cues_in(transcript: Transcript, role: Role) -> tuple[Cues, ...]:
    """What there was to notice before each of a side's moves but the first."""
    scenario, cues = transcript.scenario, []
    earlier = scenario.price if role == "buyer" else None
    for turn in range(2, len(transcript.emotions_of(role)) + 1):
        heard = 2 * turn - (role == "buyer" or transcript.simultaneous)
        ask, bid, message = _latest(scenario, transcript.moves[:heard], role)
        cues.append(read_cues(turn, earlier, ask, bid, message, role=role, domain=scenario.domain))
        earlier = (ask if role == "buyer" else bid) or earlier
    return tuple(cues)
