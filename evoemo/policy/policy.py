"""A policy, and the mood that follows it through one negotiation."""

import secrets
from bisect import bisect
from collections.abc import Mapping
from itertools import accumulate
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from evoemo.errors import InputError
from evoemo.policy.emotions import EMOTIONS, INDEX, INSTRUCTIONS, Emotion
from evoemo.seeds import uniforms
from evoemo.settings import Number, Settings, Share, Stored, validate


def _stochastic(rows: tuple[tuple[float, ...], ...]) -> tuple[tuple[float, ...], ...]:
    if len(rows) != len(EMOTIONS) or any(len(row) != len(EMOTIONS) or abs(sum(row) - 1) > 1e-6 for row in rows):
        raise ValueError("should be 7 rows of 7 probabilities, and each row should sum to 1.")
    return rows


def _complete(instructions: dict[Emotion, str]) -> dict[Emotion, str]:
    if instructions and len(instructions) != len(EMOTIONS):
        raise ValueError("should have an entry for each of the seven emotions.")
    return instructions


Transitions = Annotated[tuple[tuple[Share, ...], ...], AfterValidator(_stochastic)]


class Schedule(Settings):
    """The sampling temperature, turn by turn. The defaults are the paper's."""

    start: Annotated[Number, Field(ge=0, le=2)] = 0.7
    decay: Share = 0.05
    floor: Annotated[Number, Field(ge=0, le=2)] = 0.1

    def at(self, turn: int) -> float:
        """τ(t) = max(floor, τ₀(1−δ)ᵗ). The first turn is 0."""
        return max(self.floor, self.start * (1 - self.decay) ** turn)


class Policy(Stored):
    """Which emotion a negotiator shows next, and how freely it words it."""

    id: str
    role: Literal["buyer"] = "buyer"
    transitions: Transitions  # the probabilities really sampled from
    temperature: Schedule = Schedule()
    first: Emotion | None = Emotion.NEUTRAL  # None: no emotion is ever named
    instructions: Annotated[dict[Emotion, str], AfterValidator(_complete)] = Field(default_factory=INSTRUCTIONS.copy)
    trained_with: dict[str, str] = Field(default_factory=dict)
    trained_on: tuple[str, ...] = ()  # scenario ids, so that no comparison takes them for held-out ones

    def start(self, seed: int | None = None) -> "Mood":
        """The mood at a negotiation's first turn. Equal seeds give equal sequences of emotions."""
        return Mood(self, secrets.randbits(31) if seed is None else seed, 0, self.first)

    def restore(self, state: Mapping[str, Any]) -> "Mood":
        """The mood that `Mood.state` described."""
        saved = validate(_MoodState, state, "mood state")
        if saved.policy != self.id:
            raise InputError(f"This mood belongs to policy {saved.policy}, not {self.id}. Restore it with its own.")
        return Mood(self, saved.seed, saved.turn, saved.emotion)


class _MoodState(Stored):
    policy: str
    seed: int
    turn: int = Field(ge=0, le=10**9)
    emotion: Emotion | None


class Mood:
    """One negotiation's emotional state."""

    def __init__(self, policy: Policy, seed: int, turn: int, emotion: Emotion | None) -> None:
        self._policy = policy
        self._seed = seed
        self._turn = turn
        self.emotion = emotion

    @property
    def temperature(self) -> float:
        return self._policy.temperature.at(self._turn)

    @property
    def instruction(self) -> str:
        return self._policy.instructions.get(self.emotion, "") if self.emotion else ""

    def advance(self, **observed: object) -> None:
        """Move to the next turn, after the seller's reply. A plain policy ignores what was observed."""
        self._turn += 1
        if self.emotion is not None:
            totals = list(accumulate(self._policy.transitions[INDEX[self.emotion]]))
            self.emotion = EMOTIONS[bisect(totals, uniforms(self._seed, self._turn)[0] * totals[-1])]

    def state(self) -> dict[str, Any]:
        """Plain JSON, for `Policy.restore`."""
        saved = _MoodState(policy=self._policy.id, seed=self._seed, turn=self._turn, emotion=self.emotion)
        return saved.model_dump(mode="json")
