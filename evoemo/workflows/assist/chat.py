"""A person's chat with a seller, in which either may write twice, or name no price."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from evoemo.negotiation import Move
from evoemo.policy import EMOTIONS, emotion_of_words
from evoemo.workflows.assist.position import Position
from evoemo.workflows.assist.session import Session, Turn, words_of


class ChatLine(NamedTuple):
    move: Move  # an offer with no price leaves that side's last one standing
    turn: Turn | None  # if it is the person's
    after: Position

    @property
    def standing(self) -> float | None:
        return self.after.bid if self.turn else self.after.ask


def first_position(session: Session) -> Position:
    listing = session.scenario
    assert listing
    price, text = listing.price, f"{listing.title} {listing.description}"
    return Position(price, price, None, False, text, (price,), listing.domain)


def lines_of(session: Session) -> Iterator[ChatLine]:
    turns, at = {turn.step: turn for turn in session.turns}, first_position(session)
    for step, move in enumerate(session.acts):
        assert isinstance(move, Move)
        if move.price and step in turns:
            at = replace(at, bid=move.price, bid_is_last=True, is_answered=False, earlier=(*at.earlier, move.price))
        elif move.price and move.price != at.ask:
            at = replace(at, ask=move.price, bid_is_last=False, earlier=(*at.earlier, move.price))
        at = at if step in turns else replace(at, is_answered=True)
        yield ChatLine(move, turns.get(step), at)


def alternate(lines: list[ChatLine]) -> Iterator[tuple[Move, Turn | None]]:
    """As agents know a negotiation: each side's messages in a row are one move, at the price that then stood."""
    for _, run in groupby(lines, lambda line: bool(line.turn)):
        *before, last = run
        words = "\n".join(line.move.message for line in (*before, last) if line.move.message)
        yield replace(last.move, message=words, price=last.standing), last.turn


def emotion_shown(turn: Turn, session: Session) -> str | None:
    """The policy's, if the person sent the helper's words. Otherwise that of their own words, whatever the policy.

    Our word list knows only the seven emotions, and only English.
    """
    sent = _wording(words_of(turn.sent))
    proposed = (_wording(words_of(given.act)) for given in turn.help if given.mode != "coach")
    if any(words and words in sent for words in proposed):
        return turn.emotion
    readable = session.policy.states == EMOTIONS and session.domain.is_english
    return str(emotion_of_words(words_of(turn.sent))) if readable else None


def _wording(message: str) -> str:
    """Without its figures, which the person may have changed."""
    return " ".join(re.findall(r"[^\W\d]+", message.casefold()))
