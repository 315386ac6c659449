"""The chip game, behind the interface of a game."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean

from evoemo.agents.prompts.templates import Prompts
from evoemo.domain import Terms
from evoemo.errors import Void
from evoemo.games.chips.bayesian import play_bayesian
from evoemo.games.chips.model_players import describe_values
from evoemo.games.chips.players import apply_mood, ask_legal_chip_move, build_player
from evoemo.games.chips.rules import (
    SEAT_SCALE,
    SEATS,
    TURNS,
    Board,
    Chips,
    Player,
    Round,
    deal_values,
    describe_round,
    scaled_surplus,
)
from evoemo.games.game import Game, ScenarioPool
from evoemo.market import BaseScenario
from evoemo.models import Models
from evoemo.negotiation import AnyTranscript, Match, Move, Transcript
from evoemo.policy import OTHER
from evoemo.seeds import derive
from evoemo.stats.intervals import SHARE, Scale

Seatings = Mapping[str | None, Sequence[Player]]  # the three players, by a candidate's variant
_SEAT_SCORES = {f"seat_{number}": f"seat {number}" for number in range(1, SEATS + 1)}


class ChipGame(Game):
    name = scenario_noun = "chip game"
    reward = "The scaled surplus of the delegate's seat: its gain, over a third of the most that all could gain."
    note = (
        "In “unaided” no seat has a delegate, and in “all Bayesian” every seat is Bayesian. A simulated player that "
        "isn't Bayesian is a stand-in for a person, and says nothing about real ones."
    )
    measures = {"Surplus, scaled by the optimum": _SEAT_SCORES | {"group": "the group"}}
    max_turns = TURNS // SEATS
    variants = ("unaided", "all Bayesian")
    control = "unaided"

    @property
    def terms(self) -> Terms:
        return replace(super().terms, buyer="delegate", seller="rest of the table")

    def scenarios(self) -> ScenarioPool:
        scenarios, split = [], self.settings.scenarios
        for number in range(split.train + split.holdout):
            name = f"chips-{self.settings.chips.colours}-{split.seed}-{number}"
            seats = (f"Seat {seat}: {describe_values(own)}." for seat, own in enumerate(self._values(name), 1))
            scenarios.append(BaseScenario(name, f"Chip game {number + 1}", " ".join(seats)))
        return ScenarioPool("chip games", scenarios)

    def _values(self, scenario_id: str) -> tuple[Chips, ...]:
        return deal_values(derive(0, scenario_id), self.settings.chips.colours)

    def sampling(self) -> object:
        return self.settings.chips.colours

    def agents(self, prompts: Prompts, models: Models) -> Seatings:
        own, other = (build_player(self.settings, prompts, models, role) for role in OTHER)
        delegated = [own if seat + 1 == self.settings.chips.seat else other for seat in range(SEATS)]
        return {None: delegated, "unaided": [other] * SEATS, "all Bayesian": [play_bayesian] * SEATS}

    def play(self, match: Match, agents: Seatings) -> AnyTranscript:
        board, own = Board(self._values(match.scenario.id), match.seed), self.settings.chips.seat - 1
        players, policy, emotions, step = agents[match.candidate.variant], match.candidate.policy, list[str | None](), 0
        told = partial(Transcript, match.id, policy.id, match.seller, match.scenario)
        while (actor := board.to_act) is not None:
            step += 1
            seat = replace(board.seen_from(actor), address=f"{match.id}/{step}")
            seat = apply_mood(seat, policy, match.emotion_seed()) if actor == own else seat
            try:
                board.play(ask_legal_chip_move(players[actor], seat))
            except Void as reason:
                void = f"seat {actor + 1}: {reason}"
                return told(_moves(board.rounds, own), (*emotions,), "void", void_reason=void, at_fault=(step,))
            emotions += [seat.emotion] if actor == own and not seat.offer else []
        shares = scaled_surplus(board)
        payoffs = {"reward": shares[own], **dict(zip(_SEAT_SCORES, shares, strict=True))}
        payoffs |= {"others": fmean(shares[:own] + shares[own + 1 :]), "group": sum(shares) / SEATS}
        traded = any(one.taker is not None and own in (one.proposer, one.taker) for one in board.rounds)
        return told(_moves(board.rounds, own), (*emotions,), "deal" if traded else "out-of-turns", payoffs=payoffs)

    def scales(self) -> dict[str, Scale]:
        return dict.fromkeys(("reward", "others", *_SEAT_SCORES), SEAT_SCALE) | {"group": SHARE}

    def conditions(self) -> tuple[str, ...]:
        chips, words = self.settings.chips, {"buyer": "the delegate is Bayesian", "seller": "the others are Bayesian"}
        bayesian = (words[role] for role in chips.bayesian if self.settings.side(role).is_simulated)
        return f"{chips.colours} colours", f"the delegate has seat {chips.seat}", *bayesian

    def sample_reply(self, place: str, scenario: BaseScenario) -> str:
        return '{"accept": false, "give": "green", "gives": 1, "get": "red", "gets": 1}'

    def describe_sides(self, buyer: str, seller: str, source: str) -> str:
        return f"Delegate: {buyer}. Other seats: {seller}."

    def describe_move(self, transcript: AnyTranscript, index: int) -> tuple[str, str]:
        return ("delegate", "offer") if index % 2 else ("table", "news")

    def describe_outcome(self, transcript: AnyTranscript) -> str:
        return f"Its scaled surplus is {(transcript.payoffs or {})['reward']:.2f}."


def _moves(rounds: Sequence[Round], own: int) -> tuple[Move, ...]:
    """The policy's offers, each between two accounts of what the rest of the table did."""
    texts = [f"Seat {own + 1} follows the policy."]
    for one in rounds:
        if one.proposer == own:
            texts += [f"{one.offer}. {one.offer.message}".strip(), ""]
        texts[-1] = f"{texts[-1]} {describe_round(one)}".strip()
    return tuple(Move(text, "offer") for text in texts)
