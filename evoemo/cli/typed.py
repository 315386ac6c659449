"""What a line that a person types in a session means."""

import re
from string import ascii_lowercase
from typing import Any, get_args

from evoemo.domain import Domain, Terms
from evoemo.errors import InputError
from evoemo.market import read_amount
from evoemo.market.amounts import amounts_in
from evoemo.text import with_article
from evoemo.workflows.assist.draft import Choice, Draft, Question
from evoemo.workflows.assist.session import Mode, Stage

_TRADE = re.compile(r"(?P<gives>\d{1,4}) (?P<give>\w+) for (?P<gets>\d{1,4}) (?P<get>\w+)[.,]? ?(?P<message>.*)", re.I)
_ENDINGS = {"/accepted": "accept", "/left": "walk"}
_ACTIONS = {"buy": ("accept", "walk"), "trade": ("pass",), "answer": ("yes", "no")}


def how_to_type(stage: Stage, terms: Terms) -> str:
    return {
        "buy": f"Type {with_article(terms.price)} and your message (700 Would you take this?), accept or walk and your "
        "message, or words alone.",
        "paste": f"Paste the {terms.seller}'s reply. Start it with =850 to give its {terms.price}, or with /accepted "
        "or /left.",
        "trade": "Type a trade and your message (3 red for 2 green Good for us both!), or pass.",
        "answer": "Type yes or no.",
    }[stage]


def list_commands(terms: Terms, *, pasted: bool = False) -> str:
    usual = (
        "/none, /advisor, /coach and /delegate switch the help, and /delegate 10 sets the veto window too. /undo takes "
        f"a step back. /target 80 and /budget 100 change your target and your {terms.budget}. /quit leaves, and loses "
        "nothing."
    )
    more = f" /seller and /me say who writes next. /correct 850 changes the {terms.price} read from their last message."
    return usual + more * pasted


def _split(line: str) -> tuple[str, str]:
    first, rest, *_ = [*line.split(maxsplit=1), "", ""]
    return first, rest


def is_command(line: str) -> bool:
    return line.startswith("/") and _split(line)[0].lower() not in _ENDINGS


def command_in(line: str, last_seller_line: int, terms: Terms) -> dict[str, Any]:
    first, rest = _split(line)
    name = first[1:].lower()
    if name in get_args(Mode):
        return {"do": "choose", "mode": name, **({"veto": rest} if rest else {})}
    if name in ("target", "budget") and rest:
        return {"do": "limits", name: rest}
    if name == "correct":
        return {"do": "correct", "line": last_seller_line, "price": rest}
    if name == "undo":
        return {"do": name}
    raise InputError(list_commands(terms))


def draft_in(line: str, stage: Stage, domain: Domain, *, live: bool) -> dict[str, Any]:
    first, rest = _split(line)
    word = {"y": "yes", "n": "no"}.get(first.lower(), first.lower())
    if stage == "paste" and line:
        action, words = (_ENDINGS[word], rest) if word in _ENDINGS else ("offer", line)
        price, message = _split(words)
        return {
            "action": action,
            **({"price": price[1:], "message": message} if price[:1] == "=" else {"message": words}),
        }
    if word in _ACTIONS.get(stage, ()):
        if stage == "buy" and rest[:1].islower() and (live or "?" in rest):  # as in "walk me through it"
            meant = Choice(f"Yes, {word}", Draft.model_validate({"action": word}).but(message=rest))
            raise Question(
                f"Do you mean to {word}?", meant, Choice("No, send it all as words", Draft().but(message=line))
            )
        return {"action": word, "message": rest}
    if stage == "buy" and line and word not in _ENDINGS:
        if (one := next(amounts_in(line, domain), None)) and not (one.start or one.doubt) and one.end > len(first):
            first, rest = line[: one.end], line[one.end :].lstrip(",:. ")  # as in 1.2 million
        priced = re.search(r"\d", first) and not first.endswith("?")
        return {"action": "offer", **({"price": first.rstrip(",:"), "message": rest} if priced else {"message": line})}
    if stage == "trade" and (trade := _TRADE.fullmatch(line)):
        return {"action": "trade", **trade.groupdict(), "give": trade["give"].lower(), "get": trade["get"].lower()}
    raise InputError(how_to_type(stage, domain.terms))


def price_in(line: str, domain: Domain) -> float | None:
    """If that is all that it holds."""
    try:
        return read_amount(line.removeprefix("="), domain)
    except ValueError:
        return None


def lettered(choices: tuple[Choice, ...]) -> dict[str, Choice]:
    return dict(zip(ascii_lowercase, choices, strict=False))
