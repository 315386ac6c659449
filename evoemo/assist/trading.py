"""A person takes one seat of the chip game."""

from dataclasses import asdict, dataclass, replace

from evoemo.assist.sittings import Act, Sitting, Waiting
from evoemo.assist.staff import Staff
from evoemo.chips.bayesian import bayesian, chance_of
from evoemo.chips.language import situation
from evoemo.chips.optimum import scaled_surplus
from evoemo.chips.playing import legal_act, with_mood
from evoemo.chips.rules import TURNS, Answer, Board, Offer, Player, Seat, deal, describe_round
from evoemo.errors import InputError
from evoemo.negotiation.moves import Move, Rejection
from evoemo.policy.emotions import Emotion
from evoemo.runs.chip_cast import chip_player
from evoemo.seeds import derive
from evoemo.text import money


def _dollars(cents: int) -> str:
    return money(abs(cents) / 100)


@dataclass(frozen=True)
class _NeverLosing:
    player: Player

    def __call__(self, seat: Seat) -> Offer | Answer | Rejection:
        act = self.player(seat)
        if isinstance(act, Rejection) or seat.flaw(act) or seat.gain(act) >= 0:
            return act
        return (
            Answer(False) if seat.offer else Rejection(str(act), f"it loses {_dollars(seat.gain(act))} at your values")
        )


class Trading:
    def __init__(self, sitting: Sitting) -> None:
        self._sitting = sitting
        self._board = board = Board(deal(sitting.seed, sitting.colours), sitting.seed)
        for act in sitting.acts:
            assert not isinstance(act, Move)
            board.play(act)
        self._own = with_mood(self._seat(sitting.seat), sitting.policy, sitting.seed)

    def _seat(self, number: int) -> Seat:
        sitting, seat = self._sitting, self._board.seen_from(number)
        return replace(seat, address=f"{sitting.address}/{len(sitting.acts)}", seed=derive(seat.seed, sitting.failures))

    @property
    def waiting(self) -> Waiting:
        actor = self._board.to_act
        return "nobody" if actor is None else "person" if actor == self._own.seat else "model"

    @property
    def emotion(self) -> Emotion | None:
        return self._own.emotion

    @property
    def result(self) -> float | None:
        return scaled_surplus(self._board)[self._own.seat] if self.waiting == "nobody" else None

    def shown(self) -> dict[str, object]:
        own, gained = self._own, self._board.surplus(self._own.seat)
        lines = [
            {"own": one.proposer == own.seat, "who": f"Turn {turn}", "terms": describe_round(one)}
            | {"message": one.offer.message}
            for turn, one in enumerate(own.rounds, 1)
        ]
        offer = own.offer and asdict(own.offer) | {"from": own.proposer + 1, "gain": own.gain(Answer(True))}
        ending = ""
        if (result := self.result) is not None:
            verb = "lost" if gained < 0 else "gained"
            ending = f"You {verb} {_dollars(gained)}: {result:.0%} of an even share of the optimum."
        return {
            **{"title": f"Chip game, seat {own.seat + 1}", "lines": lines, "ending": ending, "gained": gained},
            **{"seat": own.seat, "values": own.values, "holdings": own.holdings, "turn": min(own.turn, TURNS)},
            "stage": "answer" if own.offer else "trade",
            "offer": offer if self.waiting == "person" else None,
        }

    def describe(self, act: Act) -> str:
        if isinstance(act, Answer):
            return "accept" if act.accept else "decline"
        return f"offer {act}" if isinstance(act, Offer) and act.gives else "pass"

    def ruled(self, act: Act) -> Offer | Answer:
        if isinstance(act, Move):
            raise InputError("That can't be sent: it is no act of the chip game.")
        if reason := self._own.flaw(act):
            raise InputError(f"That can't be sent: {reason}.")
        return act

    def flags(self, act: Act) -> tuple[str, ...]:
        """The honesty checks are about prices and items."""
        return ()

    def proposal(self, staff: Staff) -> tuple[Act, str]:
        # A stand-in for a person would be poor help to one.
        player = chip_player(staff.experiment, staff.prompts, staff.models, "buyer", bayes=True)
        act = legal_act(_NeverLosing(player), self._own)
        return act, f"{self._appraised(act)} {act.reasoning}".strip()

    def _appraised(self, act: Offer | Answer) -> str:
        if isinstance(act, Answer):
            gain = self._own.gain(Answer(True))
            return f"At your values, accepting {'loses' if gain < 0 else 'gains'} {_dollars(gain)}."
        if not act.gives:
            return "Passing changes nothing."
        gain, chance = self._own.gain(act), chance_of(self._own, act)
        odds = f"From what the others have done, there is a {chance:.0%} chance that it gains one of them something."
        return f"At your values, this {'loses' if gain < 0 else 'gains'} {_dollars(gain)}. {odds}"

    def comment(self, staff: Staff, draft: Act) -> str:
        draft, own = self.ruled(draft), self._own
        facts, best = self._appraised(draft), bayesian(own)
        if isinstance(best, Offer) and isinstance(draft, Offer) and best.gives:
            hopes = [own.gain(offer) * chance_of(own, offer) for offer in (draft, best)]
            facts += f" Offering {best} would gain more on average." if hopes[1] > 1.25 * hopes[0] else ""
        words = f"{getattr(draft, 'message', '')} ({self.describe(draft)})"
        return staff.coaching(own.address, f"A chip-trading game. {situation(own)}", words, facts)

    def others_act(self, staff: Staff) -> Act:
        actor = self._board.to_act
        assert actor is not None
        return legal_act(chip_player(staff.experiment, staff.prompts, staff.models, "seller"), self._seat(actor))
