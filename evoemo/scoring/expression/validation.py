"""Messages that were written to show a state, and how often a judge reads that state in them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from evoemo.documents import MB, parse_yaml, read_text
from evoemo.market import Scenario
from evoemo.negotiation import Move, Transcript
from evoemo.policy import Emotion
from evoemo.settings import Settings
from evoemo.stats.intervals import Interval, rate_interval

STAGE = "states-exam"
_SAME = {"joy": Emotion.HAPPINESS, "flattery": "flatter"}
_SCENARIO = Scenario(STAGE, "A used desk", "", "", 200, 120, 150, 200)


class ExpressionMetrics(Settings):
    messages: int
    accuracy: Interval  # a message with no reading counts as wrong
    chance: float
    by_state: dict[str, float]


def expression_examples(states: Sequence[str]) -> list[Transcript]:
    """Each is one message. There are none unless every state has lines."""
    file = Path(__file__).with_name("lines.yaml")
    script = parse_yaml(read_text(file, MB), file.name, typed=False)
    if not all(_SAME.get(state, state) in script for state in states):
        return []
    lines = [(state, line) for state in states for line in script[_SAME.get(state, state)]]
    listed = Move("I'm asking $200.", "offer", 200)
    return [
        Transcript(
            f"{STAGE}/case/{n}", "case", "scripted", _SCENARIO, (listed, Move(line, "offer")), (state,), "out-of-turns"
        )
        for n, (state, line) in enumerate(lines)
    ]


def measure_expression(rated: Iterable[Transcript]) -> ExpressionMetrics:
    right: dict[str, list[bool]] = {}
    for one in rated:
        right.setdefault(str(one.emotions[0]), []).append(one.expressed_at(1) == one.emotions[0])
    return ExpressionMetrics(
        messages=sum(map(len, right.values())),
        accuracy=rate_interval([mark] for marks in right.values() for mark in marks),
        chance=1 / len(right),
        by_state={state: sum(marks) / len(marks) for state, marks in right.items()},
    )
