"""Who plays a seat, the players with no text model among them, and how a legal move is got from each."""

import math
from dataclasses import dataclass, replace

from evoemo.agents.prompts.templates import Prompts
from evoemo.agents.settings import SellerSimulator
from evoemo.agents.simulated import BUYER_REMARKS, Remarks, remarks_of, sigmoid, state_in
from evoemo.domain import MARKETPLACE
from evoemo.games.chips.bayesian import play_bayesian
from evoemo.games.chips.model_players import ChatPlayer, MenuPlayer
from evoemo.games.chips.rules import PASS, Answer, ChipMove, Offer, Player, SeatView
from evoemo.games.settings import GameSettings
from evoemo.models import Models
from evoemo.negotiation import Rejection
from evoemo.negotiation.legality import ATTEMPTS, no_legal_move
from evoemo.policy import Emotion, Policy, Role
from evoemo.seeds import uniforms

MOST_GIVEN = 6
WILLINGNESS = 1.0  # the log-odds of taking a trade that gains, before the proposer's emotion
_REMARKS = BUYER_REMARKS | {
    Emotion.ANGER: " Stop holding out on me!",
    Emotion.DISGUST: " Ugh, what a revolting game.",
    Emotion.FEAR: " I'm scared of ending up with nothing.",
    Emotion.SURPRISE: " Wow, I never expected that!",
    Emotion.NEUTRAL: " This suits us both.",
}


@dataclass(frozen=True)
class SimulatedPlayer:
    """It swaps a few of its least valued chips for its most valued, and never takes a losing trade."""

    settings: SellerSimulator
    remarks: Remarks

    def __call__(self, seat: SeatView) -> ChipMove:
        size, greed, draw, _ = uniforms(seat.seed, seat.turn)
        if seat.offer:
            felt = None if self.settings.ignore_emotion else state_in(f" {seat.offer.message}", self.remarks)
            liking = self.settings.likes.get(felt, 0.0) if felt else 0.0
            return Answer(seat.gain(Answer(True)) > 0 and draw < sigmoid(WILLINGNESS + liking))
        own, values = seat.holdings[seat.seat], seat.values
        give = min((colour for colour in values if own[colour]), key=values.__getitem__, default="green")
        get = max(values, key=values.__getitem__)
        gives = math.ceil(size * min(own[give], MOST_GIVEN))
        gets = max(round(gives * (0.5 + greed / 2)), gives * values[give] // values[get] + 1)
        return Offer(give, gives, get, gets) if gives and values[get] > values[give] else PASS


@dataclass(frozen=True)
class WithRemarks:
    """Gives a scripted player's offers the words of its emotion."""

    player: Player
    remarks: Remarks

    def __call__(self, seat: SeatView) -> ChipMove | Rejection:
        act = self.player(seat)
        if isinstance(act, Offer) and act.gives:
            return replace(act, message=self.remarks[seat.emotion].strip())
        return act


def build_player(
    settings: GameSettings, prompts: Prompts, models: Models, role: Role, *, bayes: bool = False
) -> Player:
    """With `bayes`, a side that calls no model is the Bayesian agent, whatever the experiment says."""
    side, bayes = settings.side(role), bayes or role in settings.chips.bayesian
    if side.style == "menu":
        return MenuPlayer(models[role], side.temperature, settings.state_table)
    if side.style == "chat":
        return ChatPlayer(models[role], prompts.builtin["chips"], side.temperature)
    remarks = remarks_of(settings.state_table, MARKETPLACE, _REMARKS)
    return WithRemarks(play_bayesian if bayes else SimulatedPlayer(settings.seller.simulator, remarks), remarks)


def apply_mood(seat: SeatView, policy: Policy, seed: int) -> SeatView:
    """A policy moves on once for each of its own offers. `seed` is that of its emotions."""
    mood = policy.start(seed)
    for _ in range(sum(one.proposer == seat.seat for one in seat.rounds)):
        mood.advance()
    return replace(seat, emotion=mood.emotion, instruction=mood.instruction, temperature=mood.played_temperature)


def ask_legal_chip_move(player: Player, seat: SeatView) -> ChipMove:
    for _ in range(ATTEMPTS):
        answer = player(seat)
        if not isinstance(answer, Rejection):
            if not (reason := seat.check(answer)):
                return answer
            answer = Rejection(str(answer), reason)
        seat = replace(seat, rejections=(*seat.rejections, answer))
    raise no_legal_move(seat.rejections[-1])
