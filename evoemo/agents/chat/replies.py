"""Reading a move, or words alone, from a model's reply."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from evoemo.agents.chat.objects import Fields, answer_in, find_object
from evoemo.agents.chat.wording import contradiction
from evoemo.market import read_amount
from evoemo.market.mentions import marked_in
from evoemo.models import Reply
from evoemo.models.reasoning import strip_reasoning
from evoemo.negotiation import Action, Move, Rejection, View
from evoemo.negotiation.legality import MAX_MESSAGE
from evoemo.policy import OTHER
from evoemo.text import one_line

MAX_THOUGHT = 4000
_ACTIONS: dict[str, Action] = {
    **dict.fromkeys(("offer", "counter", "counteroffer", "counter offer"), "offer"),
    **dict.fromkeys(("accept", "accepted"), "accept"),
    **dict.fromkeys(("walk", "walk away"), "walk"),
}


def read_words(reply: Reply, key: str = "message") -> str | Rejection:
    """One text, from a model that was asked for no move."""
    wanted = f"JSON object with a {key}"
    if isinstance(fields := find_object(reply, key, wanted, lambda fields: fields[key]), Rejection):
        return fields
    if not isinstance(fields[key], str):
        return Rejection(answer_in(reply)[:1000], f"the reply holds no {wanted}")
    return strip_reasoning(fields[key])


def read_move(reply: Reply, view: View) -> Move | Rejection:
    fields = find_object(reply, "action", "JSON object with an action", partial(_meaning, view))
    if isinstance(fields, Rejection):
        return fields
    text, action, message = answer_in(reply)[:1000], _action(fields), fields.get("message") or ""
    if action is None or not isinstance(message, str):
        return Rejection(text, "the message must be text, and the action must be offer, accept or walk")
    if fields.get("price") in (0, ""):  # a schema that demands a price leaves no other way to name none
        fields = fields | {"price": None}
    try:
        price, item, months = read_terms(fields if action == "offer" else {"item": fields.get("item")}, view)
    except ValueError as error:
        return Rejection(text, str(error))
    move = Move(strip_reasoning(message), action, price, item, months, read_thought(fields))
    if action == "accept" and (theirs := other_terms(move, fields, view)):
        other, price_noun = view.domain.terms.side(OTHER[view.role]), view.domain.terms.price
        reason = f'accepting takes the {other}\'s {theirs}. Give that as the {price_noun}, or make the action "offer"'
        return Rejection(text, reason, unclear=True)
    return Rejection(text, reason, unclear=True) if (reason := contradiction(move, view)) else move


def _action(fields: Fields) -> Action | None:
    return _ACTIONS.get(re.sub("[_-]", " ", str(fields["action"]).strip().lower()))


def _meaning(view: View, fields: Fields) -> object:
    return _action(fields), price_in(fields, view), fields.get("item"), fields.get("months")


def price_in(fields: Fields, view: View) -> float | None:
    try:
        return read_amount(fields.get("price"), view.domain)
    except ValueError:
        return None


def other_terms(accept: Move, fields: Fields, view: View) -> str:
    """The standing offer, in words, if an accept names terms that are better for its own side. Else nothing."""
    item = view.item if accept.item is None else accept.item
    if item not in range(len(view.items) or 1) or not (offer := view.standing(OTHER[view.role], item)):
        return ""
    total, sign, months = offer.price or 0.0, 1 if view.domain.wants_low(view.role) else -1, offer.months
    rounding = min(0.99, 0.01 * total) + 0.005
    if named := price_in(fields, view):
        with suppress(ValueError):
            months = read_terms(fields, view)[2] if fields.get("months") else months
        meant = view.value(replace(offer, price=named, months=months)) or 0.0
        differs = sign * ((view.value(offer) or 0.0) - meant) > rounding
    else:  # its words then stand in
        spoken = marked_in(accept.message[:MAX_MESSAGE], view.domain)
        differs = bool(spoken) and all(sign * (total - one) > rounding for one in spoken)
    terms = f" over {offer.months} months" * (offer.months > 1)
    return f"offer of {view.domain.write(total)}{terms}" if differs else ""


def read_thought(fields: dict[str, Any]) -> str:
    return one_line(str(fields.get("thought") or fields.get("reasoning") or ""), MAX_THOUGHT)


def read_terms(fields: dict[str, Any], view: View) -> tuple[float | None, int | None, int]:
    """The price, the item and the months. A field that means nothing in this market is passed over."""
    price, item, months = fields.get("price"), fields.get("item"), fields.get("months")
    try:
        amount = None if price is None else read_amount(price, view.domain)
    except ValueError as error:
        raise ValueError(f"the {view.domain.terms.price} {one_line(repr(price), 40)} {error}") from None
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
