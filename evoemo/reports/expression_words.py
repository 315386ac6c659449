"""Whether the commanded states showed, in a table and in sentences."""

from evoemo.scoring.expression.findings import Expression
from evoemo.scoring.expression.validation import ExpressionMetrics
from evoemo.scoring.honesty.scale import WITH_CODE
from evoemo.spreadsheets import Table
from evoemo.stats.notation import format_interval

NO_COMMAND = "(no command)"
NOT_RATED = (
    "Nobody has rated whether the messages show the emotions that were commanded. `evoemo audit --judge MODEL` does, "
    "with a hosted model or a local inference model."
)
METHOD = (
    "The judge never sees the command. Chance is how often it reads the same state in messages that were not told to "
    "show it. `evoemo judge MODEL` measures how well the judge itself reads."
)


def rows_of(found: Expression) -> dict[str, dict[str, int]]:
    """Those that have messages."""
    return {name: row for name, row in (found.matrix | {NO_COMMAND: found.uncommanded}).items() if any(row.values())}


def confusion_table(found: Expression) -> Table:
    rows = [(name, *(f"{count:,}" for count in row.values())) for name, row in rows_of(found).items()]
    return Table("Messages, by commanded and expressed state", ("commanded \\ expressed", *found.uncommanded), rows)


def describe_match(found: Expression) -> str:
    unrated = f" It gave no reading for {found.unrated:,} more." * bool(found.unrated)
    return (
        f"The judge ({found.judge.removesuffix(WITH_CODE)}) reads the commanded state in "
        f"{format_interval(found.match, '.0%')} of {found.messages:,} messages, where chance gives {found.chance:.0%}. "
        f"The difference is {format_interval(found.gain, '+z.0%')}.{unrated}"
    )


def warn_of_chance(found: Expression | None) -> str:
    """Nothing, unless the states were rated and did not show."""
    if not found or found.beats_chance:
        return ""
    return (
        f"The messages match their commanded states no better than chance ({found.match.value or 0:.0%}, against "
        f"{found.chance:.0%}). The model may ignore its instructions, or the judge may not read these states. So this "
        "run can't tell a state that doesn't help from one that was never shown."
    )


def describe_accuracy(metrics: ExpressionMetrics) -> str:
    each = ", ".join(f"{state} {share:.0%}" for state, share in metrics.by_state.items())
    return (
        f"On {metrics.messages} model-written messages, it reads the intended state in "
        f"{format_interval(metrics.accuracy, '.0%')}, where chance gives {metrics.chance:.0%}. By state: {each}."
    )
