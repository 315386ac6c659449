"""A person takes one seat of the chip game."""

from dataclasses import asdict, dataclass, replace

from evoemo.errors import InputError
from evoemo.games.chips import rules
from evoemo.games.chips.bayesian import chance_of, play_bayesian
from evoemo.games.chips.model_players import describe_seat
from evoemo.games.chips.players import apply_mood, ask_legal_chip_move, build_player
from evoemo.games.chips.rules import Answer, Offer, SeatView
from evoemo.negotiation import Move, Rejection
from evoemo.seeds import derive
from evoemo.text import money
from evoemo.workflows.assist.draft import Choice, Draft, Question
from evoemo.workflows.assist.rules import Assistants, SessionRules
from evoemo.workflows.assist.session import AnyMove, Session


def _dollars(cents: int) -> str:
    return money(abs(cents) / 100)


@dataclass(frozen=True)
class _NeverLosing:
    player: rules.Player

    def __call__(self, seat: SeatView) -> Offer | Answer | Rejection:
        act = self.player(seat)
        if isinstance(act, Rejection) or seat.check(act) or seat.gain(act) >= 0:
            return act
        loss = f"it loses {_dollars(seat.gain(act))} at your values"
        return Answer(False) if seat.offer else Rejection(str(act), loss)


class ChipSession(SessionRules):
    needs_listing = False
    result_scale = rules.SEAT_SCALE
    title = "Chip game"

    def __init__(self, session: Session) -> None:
        self._session = session
        self._board = board = rules.Board(rules.deal_values(session.seed, session.colours), session.seed)
        for act in session.acts:
            assert not isinstance(act, Move)
            board.play(act)
        emotions = derive(session.seed, "emotions")
        self._own = apply_mood(self._seat(session.seat), session.policy, emotions)
        self.waiting = "nobody" if board.to_act is None else "person" if board.to_act == session.seat else "model"
        self.emotion = self._own.emotion

    def _seat(self, number: int) -> SeatView:
        session, seat = self._session, self._board.seen_from(number)
        return replace(seat, address=f"{session.address}/{len(session.acts)}", seed=derive(seat.seed, session.failures))

    @property
    def result(self) -> float | None:
        return rules.scaled_surplus(self._board)[self._own.seat] if self.waiting == "nobody" else None

    @property
    def ending(self) -> str:
        if (result := self.result) is None:
            return ""
        gained = self._board.surplus(self._own.seat)
        verb = "lost" if gained < 0 else "gained"
        return f"You {verb} {_dollars(gained)}: {result:.0%} of an even share of the optimum."

    def visible_state(self) -> dict[str, object]:
        own, gained, ending = self._own, self._board.surplus(self._own.seat), self.ending
        lines = [
            {"own": one.proposer == own.seat, "who": f"Turn {turn}", "terms": rules.describe_round(one, own.seat)}
            | {"message": one.offer.message}
            for turn, one in enumerate(own.rounds, 1)
        ]
        offer = own.offer and asdict(own.offer) | {"from": own.proposer + 1, "gain": own.gain(Answer(True))}
        return {
            **{"title": f"Chip game, seat {own.seat + 1}", "lines": lines, "ending": ending, "gained": gained},
            **{"seat": own.seat, "values": own.values, "holdings": own.holdings, "turn": min(own.turn, rules.TURNS)},
            "next": "Play again in another seat, or with another kind of help." if ending else "",
            "stage": "answer" if own.offer else "trade",
            "offer": offer if self.waiting == "person" else None,
        }

    def describe(self, act: AnyMove) -> str:
        if isinstance(act, Answer):
            return "accept" if act.accept else "decline"
        return f"offer {act}" if isinstance(act, Offer) and act.gives else "pass"

    def interpret(self, draft: Draft) -> Offer | Answer:
        act: Offer | Answer
        if draft.action is None and self._own.offer:
            answers = Choice("Accept", draft.but(action="yes")), Choice("Decline", draft.but(action="no"))
            raise Question("Which answer do you have in mind?", *answers)
        if draft.action in ("yes", "no"):
            act = Answer(draft.action == "yes")
        elif draft.action == "pass":
            act = rules.PASS
        elif draft.action not in (None, "trade"):
            raise InputError("That can't be sent: it is no move of the chip game.")
        elif draft.gives and draft.gets:
            act = Offer(draft.give, draft.gives, draft.get, draft.gets, draft.message)
        else:
            raise InputError("That can't be sent: say how many chips you give and how many you get, or pass.")
        if reason := self._own.check(act):
            raise InputError(f"That can't be sent: {reason}.")
        return act

    def propose(self, assistants: Assistants) -> tuple[AnyMove, str]:
        # A stand-in for a person would be poor help to one.
        player = build_player(assistants.experiment, assistants.prompts, assistants.models, "buyer", bayes=True)
        act = ask_legal_chip_move(_NeverLosing(player), self._own)
        return act, f"{self._appraise(act)} {act.reasoning}".strip()

    def _appraise(self, act: Offer | Answer) -> str:
        if isinstance(act, Answer):
            gain = self._own.gain(Answer(True))
            return f"At your values, accepting {'loses' if gain < 0 else 'gains'} {_dollars(gain)}."
        if not act.gives:
            return "Passing changes nothing."
        gain, chance = self._own.gain(act), chance_of(self._own, act)
        odds = f"From what the others have done, there is a {chance:.0%} chance that it gains one of them something."
        return f"At your values, this {'loses' if gain < 0 else 'gains'} {_dollars(gain)}. {odds}"

    def comment(self, assistants: Assistants, draft: AnyMove) -> str:
        assert not isinstance(draft, Move)
        own = self._own
        facts, best = self._appraise(draft), play_bayesian(own)
        if isinstance(best, Offer) and isinstance(draft, Offer) and best.gives:
            expected = [own.gain(offer) * chance_of(own, offer) for offer in (draft, best)]
            facts += f" Offering {best} would gain more on average." if expected[1] > 1.25 * expected[0] else ""
        words = f"{getattr(draft, 'message', '')} ({self.describe(draft)})"
        return assistants.coach(own.address, f"A chip-trading game. {describe_seat(own)}", words, facts)

    def opponent_move(self, assistants: Assistants) -> AnyMove:
        actor = self._board.to_act
        assert actor is not None
        return ask_legal_chip_move(
            build_player(assistants.experiment, assistants.prompts, assistants.models, "seller"), self._seat(actor)
        )
