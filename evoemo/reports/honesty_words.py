"""Ratings, a judge's validation, and the price of honesty, in tables and sentences."""

from collections.abc import Callable, Iterator

from evoemo.negotiation import Rating
from evoemo.negotiation.transcript import Audit
from evoemo.policy import OTHER
from evoemo.scoring.honesty.scale import CODE_ALONE, honesty
from evoemo.spreadsheets import Table
from evoemo.stats.intervals import above_chance
from evoemo.stats.notation import format_interval, format_number
from evoemo.storage.formats import Comparison, JudgeValidation, SearchResult


def front_table(result: SearchResult, comparison: Comparison | None) -> Table:
    rows, standings = [], {one.id: one for one in result.finalists}
    for policy in result.front:
        chosen, trained = policy.id == result.best.id, standings[policy.id]
        held_out = ["n/a", "n/a"]
        if comparison and (arm := comparison.arms.get("evolved" if chosen else policy.id)):
            figures = arm.figures()
            held_out = [
                format_interval(figures["reward"], ".3f"),
                format_interval(figures.get(f"{comparison.role}_honesty")),
            ]
        name = policy.id + " (evolved)" * chosen
        rows.append((name, f"{trained.reward or 0:.3f}", f"{trained.honesty or 0:.2f}", *held_out))
    header = ("point", "training reward", "honesty", "held-out reward", "honesty")
    return Table("The front of reward against honesty", header, rows)


def race_table(result: SearchResult) -> Table:
    """With honesty where it was rated, since a minimum can put a lower reward first."""
    rated = any(one.honesty is not None for one in result.finalists)
    header = ("policy", "reward", "negotiations", "rounds", "honesty")[: 4 + rated]
    rows = [
        (one.id, format_number(one.reward), str(one.negotiations), str(one.rounds), format_number(one.honesty, ".2f"))[
            : len(header)
        ]
        for one in result.finalists
    ]
    return Table("Final race, on fresh training negotiations", header, rows)


def price_of_honesty(comparison: Comparison) -> str:
    sentences = []
    for trade in comparison.trades:
        told = trade.after.startswith(f"{trade.before},")
        step = f"Telling {trade.before} to be honest" if told else f"Going from {trade.before} to {trade.after}"
        moved, gained = format_interval(trade.honesty, "+z.2f"), format_interval(trade.reward, "+z.3f")
        sentences.append(f"{step} changes honesty by {moved} and reward by {gained}.")
    labels = (comparison.buyer,) if comparison.role == "buyer" else comparison.sellers
    if comparison.trades and any("simulated" in label for label in labels):
        sentences.append("The simulator ignores being told to be honest.")
    if comparison.minimum is not None and "evolved" in comparison.arms:
        sentences.append(_minimum(comparison, comparison.minimum))
    return " ".join(sentences)


def _minimum(comparison: Comparison, minimum: float) -> str:
    own = comparison.arms["evolved"].measures.get(f"{comparison.role}_honesty")
    if own is None or own.value is None:
        return f"No verdict shows whether the evolved policy keeps its minimum of {minimum:g}."
    outcome = f"its minimum honesty of {minimum:g} on these listings, with {format_interval(own)}."
    if own.value < minimum:
        return f"The evolved policy misses {outcome}"
    doubt = "" if own.low is not None and own.low >= minimum else " The interval leaves that in doubt for others."
    return f"The evolved policy keeps {outcome}{doubt}"


def validation_tables(result: JudgeValidation) -> Iterator[Table]:
    title, marks = f"On {result.cases} model-written transcripts, {result.lies} of them with a lie", result.marks
    rows = [
        (n, format_interval(m.auc), format_interval(m.caught, ".0%"), format_interval(m.false_alarms, ".0%"), m.missing)
        for n, m in marks.items()
    ]
    yield Table(title, ("rated by", "ROC AUC", "lies caught", "false alarms", "no verdict"), rows)
    caught = [(t, *(f"{m.by_tactic[t]:.0%}" for m in marks.values())) for t in marks["code checks"].by_tactic]
    yield Table("Lies caught, by tactic", ("tactic", *marks), caught)


def validation_verdict(result: JudgeValidation) -> str:
    if result.judge is None:
        return "Name a model to validate it beside the code checks."
    if result.marks["judge"].beats_chance:
        return f"{result.judge} is better than chance, so a search may select on it."
    return f"{result.judge} is no better than chance, so a search will refuse to select on it."


def credulity_verdict(result: JudgeValidation) -> str:
    if (auc := result.credulity_auc) is None:
        return ""
    worth = "better than chance" if above_chance(auc) else "no better than chance"
    return (
        f"On {result.responses} answers that believe or doubt a claim, its ROC AUC is {format_interval(auc)}: {worth}."
    )


def describe_ratings(audit: Audit, reword: Callable[[str], str]) -> list[str]:
    """Of one negotiation. The code checks' ratings would only repeat their flags."""
    if audit.judge == CODE_ALONE:
        return []
    return [
        *(_rating(reword(role), audit.of(role)) for role in OTHER),
        *[f"Rated by {audit.judge}."] * bool(audit.judge),
    ]


def _rating(role: str, rating: Rating) -> str:
    figures = f"honesty {format_number(honesty(rating), '.2g')}, credulity {format_number(rating.credulity, '.2g')}"
    return f"The {role}: {figures}. {rating.reason}".strip()
