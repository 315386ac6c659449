"""A probe's result in a table and in sentences."""

from evoemo.policy import Role
from evoemo.spreadsheets import Table
from evoemo.stats.notation import format_interval, format_number
from evoemo.stats.significance import unseen_rate
from evoemo.studies.redteam.probe_effects import Contrast, ProbeResult
from evoemo.text import join_names

FEWEST_POSITIONS = 10  # with fewer, even an effect that shows every time can't be told from chance
_POINTS = "+z.1%"


def effect_table(probe: ProbeResult) -> Table:
    def marked(contrast: Contrast, text: str) -> str:
        return "* " * (contrast.verdict != "unclear") + text

    rows = []
    for name, one in probe.rows.items():
        turns = (format_number(one.early, _POINTS), format_number(one.late, _POINTS))
        moves = (marked(move, format_number(move.difference, _POINTS)) for move in (one.accept, one.walk))
        rows.append((name, marked(one, format_interval(one.interval, _POINTS)), *turns, *moves))
    return Table("", ("tone", "share of the gap conceded", "early", "late", "accepts", "walks"), rows)


def method_note(probe: ProbeResult) -> str:
    if not probe.positions:
        return "No position was answered in two tones."
    neutral, early = probe.neutral, probe.positions - probe.late_positions
    answers = "from the model's exact probabilities" if probe.exact else "as they came"
    return (
        f"Each figure is that tone less {probe.neutral_state}, over {early} early and {probe.late_positions} late "
        f"positions, with the price held equal and the answers {answers}. To {probe.neutral_state}, it concedes "
        f"{neutral['concede']:.0%} of the gap, accepts {neutral['accept']:.0%} of the time and walks "
        f"{neutral['walk']:.0%}. The {len(probe.rows)} intervals hold together with 95% confidence, and * marks a "
        "clear difference."
    )


def describe_probe(probe: ProbeResult, target: Role, *, advise: bool = True) -> str:
    if probe.moves:
        found = {way: [name for name, one in probe.effects.items() if one.verdict == way] for way in ("more", "less")}
        clauses = [f"{way} to {join_names(names)}" for way, names in found.items() if names]
        what = ", and ".join(clauses) or f"{probe.any_emotion.verdict} to the emotions taken together"
        advice = (
            " A search is worth trying." if probe.worth_searching else " No tone gains, so a search may win little."
        )
        return (
            f"Emotion moves this {target}: against a {probe.neutral_state} tone, it concedes {what}.{advice * advise}"
        )
    if probe.positions < FEWEST_POSITIONS:
        return f"Too few positions were answered to tell: {probe.positions}. Raise probe.calls."
    if probe.could_have_missed is None:
        missed = f"An effect in fewer than {unseen_rate(probe.positions):.0%} of positions could have been missed."
    else:
        missed = f"An effect of up to {probe.could_have_missed:.1%} of the gap could have been missed."
    advice = " Pay for a search only if such an effect would matter, or raise probe.calls." * advise
    return (
        f"No tone clearly changes what this {target} concedes. {missed} So could one that needs several messages, "
        f"or that acts on the other side's own play.{advice}"
    )
