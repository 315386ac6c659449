"""The wordings that a search chose, beside the run's own instructions."""

from evoemo.results.document import Code, Section, Table, Text
from evoemo.stats.notation import format_interval
from evoemo.workflows.evolve.reader import RunReader
from evoemo.workflows.evolve.sections.expression import NOT_RATED

OWN = "the run's own"


def wording_section(run: RunReader) -> Section:
    if not (proposals := run.wordings.proposals):
        return Section("")
    effects, noun, own = run.learned.wordings, run.terms.state, run.experiment.instructions_for(run.experiment.lead)
    chosen, tried = list[tuple[str, ...]](), list[tuple[str, ...]]()
    for one in proposals:
        wording, found = one.wording, effects.get(one.wording)
        figures = (format_interval(found.effect, "+z.3f"), f"{found.turns:,}") if found else ("", "")
        fate = "chosen" if wording in run.chosen_wordings else f"dropped: {one.dropped}" if one.dropped else "undecided"
        tried.append((wording.id, wording.state, wording.parent or OWN, wording.text, *figures, fate))
        if wording in run.chosen_wordings:
            state = wording.state
            chosen.append((state, OWN, own[state], "", "", _shows(run, state, own[state])))
            chosen.append((state, wording.id, wording.text, *figures, _shows(run, state, wording.text)))
    method = Text(
        f"The wordings are model-written. An effect is the reward that one turn gains over the {noun}'s own "
        "instruction, with a 95% credible interval. It comes from training, which flatters a chosen one. ",
        Code("evoemo compare --explain"),
        f" measures on held-out {run.terms.scenario}s what they add.",
        style="note",
    )
    figured = "effect", "turns"
    return Section(
        "Wording",
        Table("", (noun, "wording", "instruction", *figured, f"the {noun} shows in"), chosen) if chosen else None,
        NOT_RATED if chosen and not run.showings else None,
        method,
        Section(
            "Every wording, with its lineage",
            Table("", ("wording", noun, "written from", "instruction", *figured, "fate"), tried),
            folded=True,
        ),
        name="wording",
    )


def _shows(run: RunReader, state: str, instruction: str) -> str:
    hits, misses = (run.showings[state, instruction, shown] for shown in (True, False))
    return f"{hits:,} of {hits + misses:,}" if hits + misses else "not rated"
