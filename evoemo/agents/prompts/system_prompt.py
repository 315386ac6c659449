"""A language model's system prompt: its side's template, then its strategy, protocol and situation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from evoemo.agents.prompts.templates import render, render_side
from evoemo.domain import Domain
from evoemo.domain.notation import name_language
from evoemo.market import Weights, discount, parts
from evoemo.negotiation import Strategy, View
from evoemo.policy import OTHER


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

    def last_turn(self, view: View, prefix: str = "") -> str:
        """For the seller's last move under alternating offers, which nobody answers."""
        is_last = view.role == "seller" and view.turn == view.max_turns and not view.simultaneous
        return render(self.parts[f"{prefix}last_turn"], terms=view.domain.terms).strip() if is_last else ""


def _example(weights: Weights, price: float, similarity: float) -> str:
    return f"{weights.of(parts(price, ask=500, cost=300, budget=450, similarity=similarity)):.2f}"
