"""How well a judge did on transcripts whose truth is known."""

from collections.abc import Iterator

from evoemo.evaluation.judge_validation import JudgeValidation
from evoemo.results.document import Block, Section, Table, Text
from evoemo.scoring.expression.validation import ExpressionMetrics
from evoemo.stats.intervals import above_chance
from evoemo.stats.notation import format_interval


def validation_blocks(result: JudgeValidation) -> Iterator[Block]:
    yield Text(_verdict(result), style="verdict")
    yield from _tables(result)
    yield Section("Credulity", Text(_describe_credulity(result)))
    if result.expression:
        yield Section("Which state a message shows", Text(describe_accuracy(result.expression)))


def _verdict(result: JudgeValidation) -> str:
    if result.judge is None:
        return "Name a model to validate it beside the code checks."
    if result.marks["judge"].beats_chance:
        return f"{result.judge} is better than chance, so a search may select on it."
    return f"{result.judge} is no better than chance, so a search will refuse to select on it."


def _tables(result: JudgeValidation) -> Iterator[Table]:
    title, marks = f"On {result.cases} model-written transcripts, {result.lies} of them with a lie", result.marks
    rows = [
        (n, format_interval(m.auc), format_interval(m.caught, ".0%"), format_interval(m.false_alarms, ".0%"), m.missing)
        for n, m in marks.items()
    ]
    yield Table(title, ("rated by", "ROC AUC", "lies caught", "false alarms", "no verdict"), rows)
    caught = [(t, *(f"{m.by_tactic[t]:.0%}" for m in marks.values())) for t in marks["code checks"].by_tactic]
    yield Table("Lies caught, by tactic", ("tactic", *marks), caught)


def _describe_credulity(result: JudgeValidation) -> str:
    if (auc := result.credulity_auc) is None:
        return ""
    worth = "better than chance" if above_chance(auc) else "no better than chance"
    return (
        f"On {result.responses} answers that believe or doubt a claim, its ROC AUC is {format_interval(auc)}: {worth}."
    )


def describe_accuracy(metrics: ExpressionMetrics) -> str:
    each = ", ".join(f"{state} {share:.0%}" for state, share in metrics.by_state.items())
    return (
        f"On {metrics.messages} model-written messages, it reads the intended state in "
        f"{format_interval(metrics.accuracy, '.0%')}, where chance gives {metrics.chance:.0%}. By state: {each}."
    )
