"""A language model's system prompt: its side's template, then its situation, then its strategy."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from evoemo.agents.templates import render, render_side
from evoemo.market.merit import Weights, parts
from evoemo.market.regimes import discount
from evoemo.negotiation.match import Strategy
from evoemo.negotiation.moves import View


@dataclass(frozen=True)
class SystemPrompt:
    template: str
    parts: Mapping[str, str]  # the built-in templates, by name
    persona: str = ""
    strategy: Strategy = "plain"
    weights: Weights = field(default_factory=Weights)

    def text(self, view: View, *, local: bool = False) -> str:
        prefix = "local_" * local
        situation = render(
            self.parts[f"{prefix}situation"],
            **{name: getattr(view, name) for name in ("regime", "interest", "simultaneous", "max_turns", "honest")},
            **{"their_limit": view.their_limit, "their_range": view.their_range, "several": bool(view.items)},
            buyer=view.role == "buyer",
            year=discount(12, view.interest),
        )
        strategy = render(self.parts.get(prefix + self.strategy, ""), weights=self.weights, example=self._example)
        lines = [line for line in f"{strategy}\n{situation}".splitlines() if line]
        return (" " if local else "\n").join([render_side(self.template, view, self.persona), *lines])

    def _example(self, price: float, similarity: float) -> str:
        return f"{self.weights.of(parts(price, ask=500, cost=300, budget=450, similarity=similarity)):.2f}"
