"""Why the evolved policy wins: what its gain is made of, and what each of its parts is worth."""

from evoemo.comparison.formats import Comparison, Versus
from evoemo.policy import neutral_state
from evoemo.results.comparisons import source_labels, verdict_of, versus_row
from evoemo.results.document import Section, Table, Text, sentences
from evoemo.stats.notation import format_span, format_value
from evoemo.text import join_names
from evoemo.workflows.evolve.reader import RunReader

_IN_PLACE = {
    "opening": "opens neutral",
    "order": "draws its later states at random, as often as before",
    "temperature": "has the baselines' schedule",
    "reactions": "heeds no cue",
    "wording": "has the run's own instructions",
}


def ablation_rows(run: RunReader, comparison: Comparison) -> dict[str, Versus]:
    """The evolved policy against each ablation, always-neutral, and the fixed state that earned most."""
    if not comparison.ablations:
        return {}
    rows = {arm: comparison.versus[arm] for arm in comparison.ablations.values() if arm}
    neutral = str(neutral_state(run.experiment.state_names))
    best = min(_fixed_arms(run, comparison), key=lambda state: comparison.versus[state].difference or 0)
    rows[f"always {neutral}"] = comparison.versus[neutral]
    return rows | {f"always {best}, the best fixed {run.terms.state}": comparison.versus[best]}


def _fixed_arms(run: RunReader, comparison: Comparison) -> list[str]:
    return [str(state) for state in run.experiment.state_names if state in comparison.versus]


def _how_picked(run: RunReader, comparison: Comparison) -> str:
    if len(played := _fixed_arms(run, comparison)) < len(run.experiment.state_names):
        return f"No fixed {run.terms.state} but {join_names(played, 'and')} was played, so another may be better."
    return f"The best fixed {run.terms.state} was picked by these same figures, which flatters it a little."


def explanation_section(run: RunReader, comparison: Comparison) -> Section:
    if not (rows := ablation_rows(run, comparison)):
        return Section("")
    parts = [
        (label, format_value(part, "+z.3f"), format_span(part.low, part.high, "+z.3f"))
        for name, label in source_labels(run.terms).items()
        if (part := comparison.sources.get(name))
    ]
    gaps = [versus_row(name, one, verdict_of(one, "evolved")) for name, one in rows.items()]
    lacking = [part for part, arm in comparison.ablations.items() if not arm]
    return Section(
        "Why it wins" if comparison.versus["vanilla"].verdict == "better" else "What its parts are worth",
        Table("", ("against", "verdict", "evolved minus it", "95% interval", "adjusted p"), gaps),
        sentences(
            *(f"Without its {part}, it {_IN_PLACE[part]}." for part, arm in comparison.ablations.items() if arm),
            f"It would play just the same without its {join_names(lacking, 'or')}." if lacking else "",
            _how_picked(run, comparison),
            style="note",
        ),
        Table("Its reward less vanilla's, by source", ("source", "reward", "95% interval"), parts) if parts else None,
        Text(
            "Where only one of the two made a deal, the whole difference goes to deals. The three add up."
            * bool(parts),
            style="note",
        ),
        name="explanation",
    )
