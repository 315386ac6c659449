"""Prompt templates, the system prompt that they make, and the quoting that keeps a text from being an order."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from evoemo.agents.prompts.jinja import compile_template
from evoemo.agents.prompts.rendering import TemplateFailed, render_limited, variables_of
from evoemo.documents import read_text
from evoemo.domain import MARKETPLACE, Domain
from evoemo.domain.notation import name_language
from evoemo.errors import InputError, Stopped
from evoemo.market import Weights, discount, parts
from evoemo.negotiation import Move, Strategy, View, role_at
from evoemo.policy import OTHER
from evoemo.settings import Settings
from evoemo.text import one_line

MAX_BYTES = 100_000
DESCRIPTION_SHOWN = 1500  # characters in a hosted prompt
SUBSTITUTE_SHOWN = 300
_SHARED = {"title", "description", "category", "price", "max_turns", "domain"}
VARIABLES = {"buyer": _SHARED | {"target", "budget"}, "seller": _SHARED | {"cost", "persona"}}


class Prompts(Settings):
    """A run's templates, stored with it so that its requests never change."""

    buyer: str
    sellers: dict[str, str]  # by label
    builtin: dict[str, str]  # the package's own as they were then, by name


def builtin_templates() -> dict[str, str]:
    """Those in this folder, and those that a game or a protocol keeps beside its code."""
    return {file.stem: read_text(file, MAX_BYTES) for file in sorted(Path(__file__).parents[2].rglob("*.j2"))}


def builtin_name(role: str, style: str | None, domain: Domain) -> str:
    """That of a side's own template. Outside the marketplace, both sides share one."""
    return f"{style}_" * (style in ("menu", "compact")) + (role if domain.is_marketplace else "domain")


def read_template(path: Path, role: str) -> str:
    """A user's template, checked before anything is paid for."""
    check_template(source := read_text(path, MAX_BYTES), role, str(path))
    return source


def check_template(source: str, role: str, place: str) -> None:
    known = VARIABLES[role]
    try:
        if unknown := variables_of(source) - known:
            raise InputError(
                f"{place}: a {role}'s prompt has no {min(unknown)}. It can use {', '.join(sorted(known))}."
            )
        texts = dict.fromkeys(("title", "description", "category", "persona"), "text")
        render_limited(source, {**dict.fromkeys(known, 100), **texts, "domain": MARKETPLACE})
    except TemplateFailed as error:
        if error.line:
            raise InputError(f"{place}, line {error.line}: {error}") from None
        raise InputError(f"{place}: the template fails ({one_line(str(error), 160)}). Correct it.") from None
    if single := re.search(rf"(?<!\{{)\{{({'|'.join(known)})\}}", source):
        raise InputError(f"{place}: {single[0]} would be sent as it stands. Write {{{{ {single[1]} }}}}.")


@cache
def _our_own() -> frozenset[str]:
    return frozenset({"", *builtin_templates().values()})


def render(source: str, **values: object) -> str:
    """Any template but today's own may come from a stranger's run."""
    if source in _our_own():
        return compile_template(source).render(values)
    try:
        return render_limited(source, values)
    except TemplateFailed as error:
        raise Stopped(f"A prompt template fails ({one_line(str(error), 160)}). Start a run with another.") from None


def render_side(source: str, view: View, persona: str = "") -> str:
    """The system prompt. A side's template is given only what that side may know."""
    own = {"target": view.target, "budget": view.limit} if view.role == "buyer" else {"cost": view.limit}
    listing = {"title": view.title, "description": view.description, "category": view.category, "price": view.price}
    known = {"persona": persona, "max_turns": view.max_turns, "domain": view.domain, "role": view.role}
    try:
        return render(source, **listing, **own, **known).strip()
    except Stopped as error:
        raise Stopped(f"The {view.role}'s prompt fails on {view.title!r}. {error}") from None


def fence(text: str) -> str:
    """`text` word for word, inside a fence that it can't close."""
    marks = "~" * max([3, *(len(run) + 1 for run in re.findall("~+", text))])
    return f"{marks}\n{text}\n{marks}"


def listing_block(view: View, *, private: bool = True) -> str:
    """What is for sale. With `private`, it has what this side alone knows of it."""
    lines = [view.title, view.category, one_line(view.description, DESCRIPTION_SHOWN)]
    domain, amount = view.domain, view.domain.write_for_model
    at = "at" if domain.is_marketplace else "with an opening offer of"
    blocks = [
        f"The {domain.scenario}{', item 1' * bool(view.items)}, {at} {amount(view.price)}:\n{fence(_join(lines))}"
    ]
    for number, one in enumerate(view.items[1:], 2):
        own = f"your floor {amount(one.limit)}" if one.similarity is None else f"likeness {one.similarity:.2f}"
        text = fence(_join([one.title, one_line(one.description, SUBSTITUTE_SHOWN)]))
        blocks.append(f"Item {number}, at {amount(one.price)}{f' ({own})' * private}:\n{text}")
    if view.persona and private:
        blocks.append(f"Your background:\n{fence(view.persona)}")
    return "\n\n".join(blocks)


def _join(lines: list[str]) -> str:
    return "\n".join(filter(None, lines))


def move_block(speaker: str, move: Move, domain: Domain) -> str:
    if move.action == "pass":
        return f"{speaker} sent nothing valid in this round."
    terms = [f"action {move.action}"]
    terms += [] if move.item is None else [f"item {move.item + 1}"]
    terms += [] if move.price is None else [f"{domain.terms.price} {domain.write_for_model(move.price)}"]
    terms += [f"in {move.months} monthly payments"] if move.months > 1 else []
    return f"{speaker} ({', '.join(terms)}):\n{fence(move.message)}"


def move_blocks(view: View) -> list[str]:
    """The negotiation so far, for a model that takes no side."""
    side = view.domain.terms.side
    return [move_block(f"The {side(role_at(index))}", move, view.domain) for index, move in enumerate(view.moves)]


def language_order(domain: Domain, what: str = "every message") -> str:
    """Our own text stays English, so a model must be told."""
    return "" if domain.language == "en" else f"Write {what} in {name_language(domain.language)}."


@dataclass(frozen=True)
class SystemPrompt:
    template: str
    parts: Mapping[str, str]  # the built-in templates, by name
    persona: str = ""
    strategy: Strategy = "plain"
    weights: Weights = field(default_factory=Weights)

    @property
    def is_own(self) -> bool:
        """Whether the user wrote it. Then it comes first. Ours come after the format, which all negotiations share."""
        return self.template not in self.parts.values()

    def text(self, view: View, prefix: str = "") -> str:
        """`prefix` picks the shorter templates of a small model, which go on one line."""
        facts = {
            name: getattr(view, name)
            for name in ("regime", "interest", "max_turns", "honest", "their_limit", "their_range", "domain")
        }
        facts |= {"several": bool(view.items), "buyer": view.role == "buyer", "year": discount(12, view.interest)}
        sources = (self.parts.get(prefix + name, "") for name in (self.strategy, view.protocol, "situation"))
        facts |= {"weights": self.weights, "example": partial(_example, self.weights)}
        facts |= {"terms": view.domain.terms, "role": view.role, "other": OTHER[view.role]}
        text = "\n".join(render(source, **facts) for source in sources)
        lines = filter(None, [*text.splitlines(), language_order(view.domain)])
        return (" " if prefix else "\n").join([render_side(self.template, view, self.persona), *lines])

    def turn(self, view: View, *, current: bool) -> str:
        """What a side is told before a move. Our prompts also spell out its choice, where that is plain."""
        is_plain = not (view.items or view.regime == "installment" or view.may_pass_limit)
        reminds = is_plain and self.strategy != "og-narrator" and not self.is_own
        facts = {name: getattr(view, name) for name in ("turn", "max_turns", "role", "domain", "their_offer")}
        can_accept = view.their_offer is not None and view.within_limit(view.their_offer, view.item)
        return render(self.parts["turn"], **facts, reminds=reminds, can_accept=can_accept, current=current).strip()

    def last_turn(self, view: View, prefix: str = "") -> str:
        """For the seller's last move under alternating offers, which nobody answers."""
        is_last = view.role == "seller" and view.turn == view.max_turns and not view.simultaneous
        return render(self.parts[f"{prefix}last_turn"], terms=view.domain.terms).strip() if is_last else ""


def _example(weights: Weights, price: float, similarity: float) -> str:
    return f"{weights.of(parts(price, ask=500, cost=300, budget=450, similarity=similarity)):.2f}"
