"""Who plays a seat, and how a legal move is got from them."""

from dataclasses import replace

from evoemo.agents.templates import Prompts
from evoemo.games.chips.bayesian import play_bayesian
from evoemo.games.chips.model_players import ChatPlayer, MenuPlayer
from evoemo.games.chips.rules import ChipMove, Player, SeatView
from evoemo.games.chips.simulated import SimulatedPlayer, WithRemarks
from evoemo.games.settings import GameSettings
from evoemo.models.calls import Models
from evoemo.negotiation.legality import ATTEMPTS, no_legal_move
from evoemo.negotiation.moves import Rejection
from evoemo.policy.cues import Role
from evoemo.policy.policy import Policy
from evoemo.seeds import derive


def build_player(
    settings: GameSettings, prompts: Prompts, models: Models, role: Role, *, bayes: bool = False
) -> Player:
    """With `bayes`, a side that calls no model is the Bayesian agent, whatever the experiment says."""
    side, bayes = settings.side(role), bayes or role in settings.chips.bayesian
    if side.style == "menu":
        return MenuPlayer(models[role], side.temperature)
    if side.style == "chat":
        return ChatPlayer(models[role], prompts.builtin["chips"], side.max_tokens, side.temperature)
    return WithRemarks(play_bayesian if bayes else SimulatedPlayer(settings.seller.simulator))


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
