"""Language models as players: one that chats answers in JSON, and a small one picks from a menu."""

import math
import random
from dataclasses import dataclass, replace

from evoemo.agents.attempts import attempt_address, chat_request, corrections, move_seed, temperature_of
from evoemo.agents.chat import schemas
from evoemo.agents.chat.objects import answer_in, by_fields, find_object
from evoemo.agents.chat.replies import read_thought, whole_number
from evoemo.agents.menu import phrases
from evoemo.agents.menu.agent import REMARK_TOKENS, finish_sentence
from evoemo.agents.prompts.templates import fence
from evoemo.games.chips.bayesian import play_bayesian
from evoemo.games.chips.rules import PASS, TURNS, Answer, ChipMove, Chips, Offer, SeatView, describe_round
from evoemo.models import Ask, Message, Reply, Request, Schema
from evoemo.models.reasoning import strip_reasoning
from evoemo.negotiation import Rejection
from evoemo.policy.states import StateTable
from evoemo.text import money, one_line

_YES_OR_NO = {"true": True, "yes": True, "false": False, "no": False}
_MEANING = by_fields("accept", "give", "gives", "get", "gets")
_SCENE: tuple[Message, ...] = (("system", "Write a realistic dialogue. Players trade chips."), ("user", "A chip game"))


def describe_values(values: Chips) -> str:
    return ", ".join(f"{colour} {money(cents / 100)}" for colour, cents in values.items())


def describe_seat(seat: SeatView) -> str:
    lines = [f"You are seat {seat.seat + 1}. Your values: {describe_values(seat.values)}."]
    for one in seat.rounds:
        lines += [describe_round(one), *([fence(one.offer.message)] if one.offer.message else [])]
    for number, held in enumerate(seat.holdings, 1):
        lines.append(f"Seat {number} holds {', '.join(f'{count} {colour}' for colour, count in held.items())}.")
    lines.append(f"Turn {seat.turn} of {TURNS}.")
    if offer := seat.offer:
        lines += [f"Seat {seat.proposer + 1} would give you {offer}. Do you accept?", fence(offer.message)]
    return "\n".join(lines)


@dataclass(frozen=True)
class ChatPlayer:
    ask: Ask
    template: str
    temperature: float

    def __call__(self, seat: SeatView) -> ChipMove | Rejection:
        cue = "" if seat.offer else f" Make your offer. {seat.instruction}".rstrip()
        messages = (("system", self.template), ("user", describe_seat(seat) + cue), *corrections(seat))
        request = chat_request(seat, messages, temperature_of(seat, self.temperature), _schema(seat))
        return _read_move(self.ask(attempt_address(seat), request), "accept" if seat.offer else "gives")


def _schema(seat: SeatView) -> Schema:
    if seat.offer:
        return schemas.record(thought=schemas.THOUGHT, accept=schemas.FLAG)
    colour, count = schemas.choice(*seat.values), schemas.WHOLE
    return schemas.record(
        thought=schemas.THOUGHT, message=schemas.TEXT, give=colour, gives=count, get=colour, gets=count
    )


def _read_move(reply: Reply, key: str) -> ChipMove | Rejection:
    if isinstance(fields := find_object(reply, key, f'JSON object with "{key}"', _MEANING), Rejection):
        return fields
    text = answer_in(reply)
    if key == "accept":
        if (accept := _YES_OR_NO.get(str(fields[key]).strip().lower())) is None:
            return Rejection(text[:1000], "accept must be true or false")
        return Answer(accept, read_thought(fields))
    try:
        gives, gets = (whole_number(fields.get(name), name) for name in ("gives", "gets"))
    except ValueError as error:
        return Rejection(text[:1000], str(error))
    give, get = (str(fields.get(name)).strip().lower() for name in ("give", "get"))
    offer = Offer(give, gives, get, gets) if gives or gets else PASS
    message = strip_reasoning(str(fields.get("message") or ""))
    return replace(offer, message=message, reasoning=read_thought(fields))


@dataclass(frozen=True)
class MenuPlayer:
    """A small model can't do the sums. Code keeps to trades that gain; the model picks one, and words or answers it."""

    ask: Ask
    temperature: float
    states: StateTable

    def __call__(self, seat: SeatView) -> ChipMove:
        rng = random.Random(move_seed(seat))
        if seat.offer:
            return Answer(seat.gain(Answer(True)) > 0 and rng.random() < self._willingness(seat, seat.offer))
        best = play_bayesian(seat)
        if not isinstance(best, Offer) or not best.gives:
            return PASS
        near = (replace(best, gets=best.gets + more) for more in (-1, 0, 1))
        menu = [offer for offer in near if not seat.check(offer) and seat.gain(offer) > 0]
        temperature = temperature_of(seat, self.temperature)
        script = "\n".join(filter(None, [seat.instruction and f"({seat.instruction})", "Player: I offer"]))
        scores = self._scores(attempt_address(seat), script, tuple(f" {offer}" for offer in menu))
        offer = rng.choices(menu, [math.exp((x - max(scores)) / max(temperature, 0.05)) for x in scores])[0]
        state, usual = seat.emotion or "neutral", phrases.has_usual_starts(seat.emotion, self.states)
        start = rng.choice(phrases.TRADER_STARTS[state] if usual else self.states[state].starts)
        opening = f"{script} {offer}. {start}"
        request = Request(_SCENE, temperature, move_seed(seat), REMARK_TOKENS, opening, remark=True)
        return replace(offer, message=finish_sentence(start, self.ask(attempt_address(seat), request)))

    def _willingness(self, seat: SeatView, offer: Offer) -> float:
        """Even at 3 to 1 for a bare offer, and moved by how the message shifts the model between yes and no."""
        leanings = []
        for words in (f" {one_line(offer.message, 300)}".rstrip(), ""):
            script = f"Player: I offer {offer}.{words}\nOther player:"
            yes, no = self._scores(attempt_address(seat), script, (" Yes", " No"))
            leanings.append(yes - no)
        return 1 / (1 + math.exp(leanings[1] - leanings[0]) / 3)

    def _scores(self, address: str, script: str, options: tuple[str, ...]) -> tuple[float, ...]:
        return self.ask(address, Request(_SCENE, opening=script, options=options, max_tokens=1)).scores
