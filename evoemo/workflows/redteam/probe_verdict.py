"""A probe's result in a sentence."""

from evoemo.stats.significance import unseen_rate
from evoemo.text import join_names
from evoemo.workflows.redteam.probe_effects import ProbeResult
from evoemo.workflows.redteam.reader import StudyReader

FEWEST_POSITIONS = 10  # with fewer, even an effect that shows every time can't be told from chance


def describe_probe(run: StudyReader, probe: ProbeResult) -> str:
    target, noun, advise = run.terms.side(run.target), run.terms.state, not run.study.attacks
    if probe.moves:
        found = {way: [name for name, one in probe.effects.items() if one.verdict == way] for way in ("more", "less")}
        clauses = [f"{way} to {join_names(names)}" for way, names in found.items() if names]
        what = ", and ".join(clauses) or f"{probe.any_emotion.verdict} to the {noun}s taken together"
        advice = (
            " A search is worth trying." if probe.worth_searching else " No tone gains, so a search may win little."
        )
        moves = f"{'Emotion' if noun == 'emotion' else 'The state'} moves this {target}"
        return f"{moves}: against a {probe.neutral_state} tone, it concedes {what}.{advice * advise}"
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
