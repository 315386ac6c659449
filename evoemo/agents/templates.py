"""Prompt templates, and the quoting that keeps a listing or a message from being taken for an order."""

import re
from functools import cache
from pathlib import Path

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, meta
from jinja2.sandbox import SandboxedEnvironment

from evoemo.documents import read_text
from evoemo.errors import InputError, Stopped
from evoemo.negotiation.moves import Move, View
from evoemo.text import money, one_line

MAX_BYTES = 100_000
MAX_DESCRIPTION = 1500  # characters in a hosted prompt
_SHARED = {"title", "description", "category", "price", "max_turns"}
VARIABLES = {"buyer": _SHARED | {"target", "budget"}, "seller": _SHARED | {"cost", "persona"}}


def amount(price: float) -> str:
    return money(price).replace(",", "")


_ENVIRONMENT = SandboxedEnvironment(undefined=StrictUndefined)
_ENVIRONMENT.filters["money"] = amount


def builtin(name: str) -> str:
    return read_text(Path(__file__).parent / "prompts" / f"{name}.j2", MAX_BYTES)


def read_template(path: Path, role: str) -> str:
    """A user's template, checked before anything is paid for."""
    source = read_text(path, MAX_BYTES)
    known = VARIABLES[role]
    try:
        if unknown := meta.find_undeclared_variables(_ENVIRONMENT.parse(source)) - known:
            raise InputError(f"{path}: a {role}'s prompt has no {min(unknown)}. It can use {', '.join(sorted(known))}.")
        texts = dict.fromkeys(("title", "description", "category", "persona"), "text")
        _compiled(source).render({**dict.fromkeys(known, 100), **texts})
    except TemplateSyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: not a valid Jinja template ({error.message})") from None
    except InputError:
        raise
    except Exception as error:  # a template is a small program
        raise InputError(f"{path}: the template fails ({one_line(str(error), 160)}). Correct it.") from None
    if single := re.search(rf"(?<!\{{)\{{({'|'.join(known)})\}}", source):
        raise InputError(f"{path}: {single[0]} would be sent as it stands. Write {{{{ {single[1]} }}}}.")
    return source


@cache
def _compiled(source: str) -> Template:
    return _ENVIRONMENT.from_string(source)


def brief(source: str, view: View, persona: str = "") -> str:
    """The system prompt. A side's template is given only what that side may know."""
    own = {"target": view.target, "budget": view.limit} if view.role == "buyer" else {"cost": view.limit}
    listing = {"title": view.title, "description": view.description, "category": view.category, "price": view.price}
    try:
        return _compiled(source).render(**listing, **own, persona=persona, max_turns=view.max_turns).strip()
    except Exception as error:
        raise Stopped(
            f"The {view.role}'s prompt fails on {view.title!r} ({error}). Start a run with another."
        ) from None


def fenced(text: str) -> str:
    """`text` word for word, inside a fence that it can't close."""
    fence = "~" * max([3, *(len(run) + 1 for run in re.findall("~+", text))])
    return f"{fence}\n{text}\n{fence}"


def listing_block(view: View) -> str:
    lines = [view.title, view.category, one_line(view.description, MAX_DESCRIPTION)]
    return f"The listing, at {amount(view.price)}:\n" + fenced("\n".join(filter(None, lines)))


def move_block(speaker: str, move: Move) -> str:
    price = "" if move.price is None else f", price {amount(move.price)}"
    return f"{speaker} (action {move.action}{price}):\n{fenced(move.message)}"
