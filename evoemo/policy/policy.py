"""A policy, and the mood that follows it through one negotiation."""

import math
import secrets
from bisect import bisect
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache
from itertools import accumulate
from numbers import Real
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt

from evoemo.domain.domain import Direction, Domain
from evoemo.errors import InputError
from evoemo.policy.cues import OTHER, Cue, Cues, Role, read_cues
from evoemo.policy.emotions import EMOTIONS, INSTRUCTIONS, Emotion, States, neutral_state
from evoemo.policy.wording import Wording
from evoemo.seeds import uniforms
from evoemo.settings import Number, Settings, Share, Stored, validate
from evoemo.text import one_line

MOST_SHIFT = 40
SMOOTHING = 0.01  # added to each probability of an adaptive policy, or no evidence could revive one near zero


Transitions = tuple[tuple[Share, ...], ...]
# A cue multiplies each next state's odds by exp(the cue's strength × that state's shift).
Reactions = dict[Cue, tuple[Annotated[Number, Field(ge=-MOST_SHIFT, le=MOST_SHIFT)], ...]]
Adaptation = Annotated[Number, Field(ge=0, le=50)]


def check_shape(states: Sequence[str], matrix: Transitions, reactions: Reactions) -> None:
    n = len(set(states))
    if len(matrix) != n or any(len(row) != len(states) or abs(sum(row) - 1) > 1e-6 for row in matrix):
        raise ValueError(f"transitions should be {n} rows of {n} probabilities, and each row should sum to 1.")
    if any(len(shifts) != n for shifts in reactions.values()):
        raise ValueError(f"reactions should have {n} shifts for each cue.")


class Schedule(Settings):
    """The sampling temperature, turn by turn. The defaults are the paper's."""

    start: Annotated[Number, Field(ge=0, le=2)] = 0.7
    decay: Share = 0.05
    floor: Annotated[Number, Field(ge=0, le=2)] = 0.1

    def at(self, turn: int) -> float:
        """τ(t) = max(floor, τ₀(1−δ)ᵗ). The first turn is 0."""
        return max(self.floor, self.start * (1 - self.decay) ** turn)


def _optional(default: str) -> Any:
    return Field(default, exclude_if=lambda value: value == default)


class Policy(Stored):
    """Which emotion a negotiator shows next, and how freely it words it."""

    # 2 if it has a field that the first release lacks, and 3 if it has no temperature.
    format: Literal[1, 2, 3] = 1  # type: ignore[assignment]
    id: str
    role: Role = "buyer"
    states: States = EMOTIONS
    transitions: Transitions  # the probabilities really sampled from
    reactions: Reactions = {}
    adaptation: Adaptation = 0  # how strongly the seller's answers so far update the matrix
    temperature: Schedule | None = Schedule()  # None if it was evolved for a side that gets none
    first: str | None = Field(default_factory=lambda given: neutral_state(given["states"]))  # None: none is named
    instructions: dict[str, str] = Field(
        default_factory=lambda given: INSTRUCTIONS.copy() if given["states"] == EMOTIONS else {}
    )
    # Only within a search: those that are to take the place of the run's own instructions.
    wordings: dict[str, Wording] = Field({}, exclude_if=lambda wordings: not wordings)
    trained_with: dict[str, str] = {}
    trained_on: tuple[str, ...] = ()  # scenario ids, so that no comparison takes them for held-out ones
    # What it was evolved for. A file leaves the defaults out.
    domain: str = _optional("marketplace")
    buyer_wants: Direction = _optional("low")
    currency: str = _optional("USD")
    language: str = _optional("en")

    def model_post_init(self, _: object) -> None:
        check_shape(self.states, self.transitions, self.reactions)
        if self.first not in (None, *self.states) or {*self.instructions} not in (set(), {*self.states}):
            raise ValueError(f"first should be one of {', '.join(self.states)}, and instructions should have each.")

    @property
    def reacts(self) -> bool:
        return bool(self.reactions or self.adaptation)

    @property
    def schedule(self) -> Schedule:
        """What EvoEmo plays it with. Without a temperature of its own, it has the baselines'."""
        return self.temperature or Schedule()

    def summary(self) -> dict[str, Any]:
        """As a command's JSON has it. Unlike its file, that names the states even if they are the default."""
        return self.model_dump(mode="json") | {"states": [*self.states]}

    def without_temperature(self) -> "Policy":
        return self.model_copy(update={"temperature": None, "format": 3})

    def without(self, barred: Collection[str]) -> "Policy":
        """One that never shows these states. A row that led only to them leads to any other.

        It no longer adapts, since that gives every state a chance.
        """
        if not (barred := {*barred} & {*self.states}):
            return self
        allowed = [float(state not in barred) for state in self.states]
        kept = ([p * may for p, may in zip(row, allowed, strict=True)] for row in self.transitions)
        rows = tuple(tuple(_normalise(row if any(row) else allowed)) for row in kept)
        after = rows[self.opening]
        first = self.states[after.index(max(after))] if self.first in barred else self.first
        return self.model_copy(update={"transitions": rows, "first": first, "adaptation": 0})

    @property
    def opening(self) -> int:
        """The row of its first state."""
        return self.states.index(self.first or neutral_state(self.states))

    def in_domain(self, domain: Domain) -> "Policy":
        fields = {name: getattr(domain, name) for name in ("buyer_wants", "currency", "language")}
        fields["domain"] = domain.name
        is_new = self.states != EMOTIONS or any(
            Policy.model_fields[name].default != own for name, own in fields.items()
        )
        return self.model_copy(update=fields | {"format": 1 + is_new if self.temperature else 3})

    def start(self, seed: int | None = None, *, listed_price: float | None = None) -> "Mood":
        """The mood at a negotiation's first turn. Equal seeds give equal sequences of emotions."""
        seed = secrets.randbits(31) if seed is None else seed
        theirs = checked_amount(listed_price, "listed_price") if self.reacts and self.role == "buyer" else None
        return Mood(self, seed, self.first, theirs)

    def restore(self, state: Mapping[str, Any]) -> "Mood":
        """The mood that `Mood.state` described."""
        saved = validate(_MoodState, state, "mood state")
        if saved.policy != self.id or saved.emotion not in (None, *self.states):
            raise InputError(f"This mood belongs to policy {saved.policy}, not {self.id}. Restore it with its own.")
        mood = Mood(self, saved.seed, saved.emotion, saved.their_price)
        mood._turn, mood._answers = saved.turn, saved.answers
        return mood


# For each emotion shown so far: how often the seller then gave way, and how often it was shown.
Concessions = dict[str, tuple[NonNegativeInt, NonNegativeInt]]


def count_concession(answers: Concessions, emotion: str, cues: Cues) -> Concessions:
    won, tried = answers.get(emotion, (0, 0))
    return answers | {emotion: (won + (not cues.held and not cues.threat), tried + 1)}


def next_probabilities(policy: Policy, emotion: str, cues: Cues, answers: Concessions) -> Sequence[float]:
    """The probabilities of the emotion that follows `emotion`."""
    row: Sequence[float] = policy.transitions[policy.states.index(emotion)]
    for cue, shifts in policy.reactions.items():
        if strength := getattr(cues, cue):
            row = _normalise([p * math.exp(strength * shift) for p, shift in zip(row, shifts, strict=True)])
    if policy.adaptation:
        # The row is the prior. The evidence is each emotion's chance of a concession, under a uniform prior.
        rates = [(won + 1) / (tried + 2) for won, tried in (answers.get(one, (0, 0)) for one in policy.states)]
        best = max(rates)
        row = _normalise([(p + SMOOTHING) * (h / best) ** policy.adaptation for p, h in zip(row, rates, strict=True)])
    return row


def _normalise(weights: list[float]) -> list[float]:
    total = sum(weights)
    return [weight / total for weight in weights]


def checked_amount(value: object, name: str) -> float | None:
    if value is None:
        return None
    with suppress(OverflowError, ValueError):
        if isinstance(value, Real | Decimal) and not isinstance(value, bool) and math.isfinite(value):
            return float(value)
    raise InputError(f"{name} should be a number, not {one_line(repr(value), 40)}.")


def check_observed(role: Role, observed: Mapping[str, Any]) -> None:
    """The arguments of `Mood.advance`, but for the prices' values."""
    message, emotion = (f"{OTHER[role]}_{part}" for part in ("message", "emotion"))
    if unknown := observed.keys() - {"seller_price", "buyer_price", message, emotion}:
        raise InputError(f"advance takes seller_price, buyer_price, {message} and {emotion}, not {min(unknown)}.")
    if observed.get(emotion) not in (None, *EMOTIONS):
        raise InputError(f"{emotion} should be one of {', '.join(EMOTIONS)}, or None.")


class _MoodState(Stored):
    policy: str
    seed: int
    turn: int = Field(ge=0, le=10**9)
    emotion: str | None
    their_price: float | None = None
    answers: Concessions = {}


class Mood:
    """One negotiation's emotional state."""

    def __init__(self, policy: Policy, seed: int, emotion: str | None, their_price: float | None) -> None:
        self._policy, self._seed, self._their_price = policy, seed, their_price
        self._turn = 0
        self._answers: Concessions = {}
        self.emotion = emotion
        self.chance = 1.0  # that the emotion had, when it was drawn

    @property
    def temperature(self) -> float | None:
        return self.played_temperature if self._policy.temperature else None

    @property
    def played_temperature(self) -> float:
        return self._policy.schedule.at(self._turn)

    @property
    def instruction(self) -> str:
        return self._policy.instructions.get(self.emotion, "") if self.emotion else ""

    def advance(self, **observed: Any) -> None:
        """Move to the next turn, after the other side's reply.

        A reactive policy reads `seller_price`, `buyer_price`, `seller_message` and, in place of its own reading of
        that message, `seller_emotion`. A seller's reads `buyer_message` and `buyer_emotion` instead. Each may be
        left out. A plain policy ignores them.
        """
        if self.emotion is not None:
            row: Sequence[float] = self._policy.transitions[self._policy.states.index(self.emotion)]
            if self._policy.reacts:
                cues = self._read(**observed)
                self._answers = count_concession(self._answers, self.emotion, cues)
                row = next_probabilities(self._policy, self.emotion, cues, self._answers)
            totals = list(accumulate(row))
            drawn = bisect(totals, uniforms(self._seed, self._turn + 1)[0] * totals[-1])
            self.emotion, self.chance = self._policy.states[drawn], row[drawn] / totals[-1]
        self._turn += 1

    def _read(self, seller_price: object = None, buyer_price: object = None, **said: Any) -> Cues:
        role = self._policy.role
        check_observed(role, said)
        message, emotion = said.get(f"{OTHER[role]}_message"), said.get(f"{OTHER[role]}_emotion")
        ask, bid = checked_amount(seller_price, "seller_price"), checked_amount(buyer_price, "buyer_price")
        felt = None if emotion is None else Emotion(emotion)
        domain = Domain(buyer_wants=self._policy.buyer_wants, language=self._policy.language)
        cues = read_cues(self._turn + 2, self._their_price, ask, bid, str(message or ""), felt, role, domain)
        if (theirs := ask if role == "buyer" else bid) is not None:
            self._their_price = theirs
        return cues

    def state(self) -> dict[str, Any]:
        """Plain JSON, for `Policy.restore`."""
        own = {name: getattr(self, f"_{name}") for name in ("seed", "turn", "their_price", "answers")}
        return _MoodState(policy=self._policy.id, emotion=self.emotion, **own).model_dump(mode="json")


@cache
def baselines(states: tuple[str, ...] = EMOTIONS) -> Mapping[str, Policy]:
    """Those that an evolved policy has to beat."""
    stay = tuple(tuple(float(row == column) for column in states) for row in states)
    return {
        "vanilla": Policy(id="vanilla", states=states, transitions=stay, first=None, instructions={}),
        "uniform": Policy(id="uniform", states=states, transitions=((1 / len(states),) * len(states),) * len(states)),
        **{str(state): Policy(id=str(state), states=states, transitions=stay, first=state) for state in states},
    }
