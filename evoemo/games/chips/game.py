"""A whole game, told as a transcript, so that searches, races and comparisons take it like any negotiation."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from evoemo.errors import Void
from evoemo.games.chips.model_players import describe_values
from evoemo.games.chips.optimum import scaled_surplus
from evoemo.games.chips.rules import SEATS, Board, ChipMove, Player, Round, SeatView, deal_values, describe_round
from evoemo.games.chips.settings import ChipSettings
from evoemo.market.scenarios import Scenario
from evoemo.negotiation.legality import ATTEMPTS, no_legal_move
from evoemo.negotiation.match import Match
from evoemo.negotiation.moves import Move, Rejection
from evoemo.negotiation.transcript import Transcript
from evoemo.policy.emotions import Emotion
from evoemo.policy.policy import Policy
from evoemo.seeds import derive


def chip_scenarios(seed: int, colours: int, count: int) -> list[Scenario]:
    """A game's values follow from its scenario's id. It has no prices."""
    names = (f"chips-{colours}-{seed}-{number}" for number in range(count))
    return [
        Scenario(name, f"Chip game {number + 1}", described, "", 0, 0, 0, 0)
        for number, name in enumerate(names)
        for described in [
            " ".join(
                f"Seat {n}: {describe_values(own)}." for n, own in enumerate(deal_values(derive(0, name), colours), 1)
            )
        ]
    ]


def apply_mood(seat: SeatView, policy: Policy, seed: int) -> SeatView:
    """A policy moves on once for each of its own offers."""
    mood = policy.start(derive(seed, "emotions", policy.id))
    for _ in range(sum(one.proposer == seat.seat for one in seat.rounds)):
        mood.advance()
    return replace(seat, emotion=mood.emotion, instruction=mood.instruction, temperature=mood.temperature)


def ask_legal_chip_move(player: Player, seat: SeatView) -> ChipMove:
    for _ in range(ATTEMPTS):
        answer = player(seat)
        if not isinstance(answer, Rejection):
            if not (reason := seat.check(answer)):
                return answer
            answer = Rejection(str(answer), reason)
        seat = replace(seat, rejections=(*seat.rejections, answer))
    raise no_legal_move(seat.rejections[-1])


def play(match: Match, players: Sequence[Player], settings: ChipSettings) -> Transcript:
    board, own = Board(deal_values(derive(0, match.scenario.id), settings.colours), match.seed), settings.seat - 1
    emotions: list[Emotion | None] = []
    step, told = 0, (match.id, match.candidate.policy.id, match.seller, match.scenario)
    while (actor := board.to_act) is not None:
        step += 1
        seat = replace(board.seen_from(actor), address=f"{match.id}/{step}")
        seat = apply_mood(seat, match.candidate.policy, match.seed) if actor == own else seat
        try:
            board.play(ask_legal_chip_move(players[actor], seat))
        except Void as reason:
            void = f"seat {actor + 1}: {reason}"
            return Transcript(
                *told, _moves(board.rounds, own), (*emotions,), "void", void_reason=void, at_fault=(step,)
            )
        emotions += [seat.emotion] if actor == own and not seat.offer else []
    shares = scaled_surplus(board)
    payoffs = {"reward": shares[own], **{f"seat_{seat + 1}": share for seat, share in enumerate(shares)}}
    payoffs |= {"others": fmean(shares[:own] + shares[own + 1 :]), "group": sum(shares) / SEATS}
    traded = any(one.taker is not None and own in (one.proposer, one.taker) for one in board.rounds)
    return Transcript(
        *told, _moves(board.rounds, own), (*emotions,), "deal" if traded else "out-of-turns", payoffs=payoffs
    )


def _moves(rounds: Sequence[Round], own: int) -> tuple[Move, ...]:
    """The policy's offers, each between two accounts of what the rest of the table did."""
    texts = [f"Seat {own + 1} follows the policy."]
    for one in rounds:
        if one.proposer == own:
            texts += [f"{one.offer}. {one.offer.message}".strip(), ""]
        texts[-1] = f"{texts[-1]} {describe_round(one)}".strip()
    return tuple(Move(text, "offer") for text in texts)
