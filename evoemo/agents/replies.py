"""Finding the answer in what a model really wrote."""

import json
import re
from typing import Any

from evoemo.market import read_price
from evoemo.models import Reply
from evoemo.negotiation import Action, Move, Rejection, View
from evoemo.text import one_line, printable

MAX_ANSWER = 20_000  # characters, after the reasoning
MAX_OBJECTS = 50
MAX_THOUGHT = 4000
_THINK = "think|thinking|reasoning"
_ACTIONS: dict[str, Action] = {
    **dict.fromkeys(("offer", "counter", "counteroffer", "counter offer"), "offer"),
    **dict.fromkeys(("accept", "accepted"), "accept"),
    **dict.fromkeys(("walk", "walk away"), "walk"),
}
_DECODER = json.JSONDecoder(strict=False, parse_int=float)


def strip_reasoning(text: str) -> str:
    """The text without its reasoning, whose opening or closing tag may be missing."""
    kept: list[str] = []
    thinking = False
    for index, part in enumerate(re.split(rf"<(/?)(?:{_THINK})>", text, flags=re.IGNORECASE)):
        if index % 2:
            if part and not thinking:
                kept.clear()  # the chat template opened the block
            thinking = not part
        elif not thinking:
            kept.append(part)
    return printable("".join(kept)).strip()


def last_object(text: str, key: str) -> dict[str, Any] | None:
    """The last JSON object with this key: a model that corrects itself means the later one."""
    found, end = None, 0
    text = text[-MAX_ANSWER:]
    for start in [match.start() for match in re.finditer(r'\{\s*"', text)][-MAX_OBJECTS:]:
        if start >= end:
            try:
                value, stop = _DECODER.raw_decode(text, start)
            except (ValueError, RecursionError):
                continue
            if key in (fields := {name.strip().lower(): field for name, field in value.items()}):
                found, end = fields, stop
    return found


def reject_unreadable(reply: Reply, wanted: str) -> Rejection:
    text = strip_reasoning(reply.text)
    if reply.cut_off:
        return Rejection(text[:1000], "the reply ran into max_tokens before the answer, so be brief", cut_off=True)
    return Rejection(text[:1000], f"the reply holds no {wanted}" if text else "the reply is empty")


def read_words(reply: Reply, key: str = "message") -> str | Rejection:
    """One text, from a model that was asked for no move."""
    message = (last_object(strip_reasoning(reply.text), key) or {}).get(key)
    return (
        strip_reasoning(message) if isinstance(message, str) else reject_unreadable(reply, f"JSON object with a {key}")
    )


def read_move(reply: Reply, view: View) -> Move | Rejection:
    text = strip_reasoning(reply.text)
    fields = last_object(text, "action")
    if fields is None:
        return reject_unreadable(reply, "JSON object with an action")
    action = _ACTIONS.get(re.sub("[_-]", " ", str(fields["action"]).strip().lower()))
    message = fields.get("message") or ""
    if action is None or not isinstance(message, str):
        return Rejection(text[:1000], "the message must be text, and the action must be offer, accept or walk")
    try:
        price, item, months = read_terms(fields if action == "offer" else {"item": fields.get("item")}, view)
    except ValueError as error:
        return Rejection(text[:1000], str(error))
    return Move(strip_reasoning(message), action, price, item, months, read_thought(fields))


def read_thought(fields: dict[str, Any]) -> str:
    return one_line(str(fields.get("thought") or fields.get("reasoning") or ""), MAX_THOUGHT)


def read_terms(fields: dict[str, Any], view: View) -> tuple[float | None, int | None, int]:
    """The price, the item and the months. A field that means nothing in this market is passed over."""
    price, item, months = fields.get("price"), fields.get("item"), fields.get("months")
    try:
        amount = None if price is None else read_price(price)
    except ValueError as error:
        raise ValueError(f"the price {one_line(repr(price), 40)} {error}") from None
    place = None
    if view.items and item is not None:
        titles = [one.title.casefold() for one in view.items]
        name = str(item).strip().casefold()
        place = titles.index(name) if name in titles else whole_number(item, "item") - 1
    return amount, place, whole_number(months, "months") if months and view.regime == "installment" else 1


def whole_number(value: object, name: str) -> int:
    if found := re.fullmatch(r"\D{0,12}?(?<!-)(\d{1,4})(\.0)?[a-z ]{0,20}", str(value).strip(), re.IGNORECASE):
        return int(found[1])
    raise ValueError(f"{name} must be a whole number")
