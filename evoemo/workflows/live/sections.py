"""A live study's report: its verdict over time, its policy and its search."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from evoemo.policy import Policy
from evoemo.policy.states import state_noun
from evoemo.results.document import Plot, Section, Table, Text
from evoemo.results.plotting import INK, SERIES, draw_curve, new_figure
from evoemo.results.policies import describe_policy
from evoemo.results.population import TREE_GENERATIONS, Generations, lineage_section, matrix_blocks
from evoemo.search.breeding.genome import Member, as_policy
from evoemo.search.effects.rewards import estimate_effects
from evoemo.search.learning.posterior import Posterior
from evoemo.search.learning.priors import OPEN
from evoemo.search.methods.guided import one_thread
from evoemo.search.methods.live import SETTINGS
from evoemo.search.methods.population import PopulationState
from evoemo.stats.intervals import mean_interval
from evoemo.stats.notation import format_number
from evoemo.stats.sequences import Differences
from evoemo.text import with_article
from evoemo.workflows.evolve.sections.effects import effect_table, effects_figure
from evoemo.workflows.live.evidence import current_evidence
from evoemo.workflows.live.lead import TURNS, describe_difference
from evoemo.workflows.live.reader import LiveReader

STRETCHES, LEAST_STRETCH = 12, 100  # of the conversations, in the plot of rewards
POINTS = 400  # of the interval's plot


def study_sections(study: LiveReader) -> Iterator[Section]:
    caption = f"A live study of {study.begun:,} conversations, as of {_date(time.time())}."
    path, best, noun = study.standing.path, study.best, state_noun(study.settings.states)
    rewards = Plot("fitness", "Each arm's reward as the study went on", partial(_rewards, study, caption))
    yield Section(
        "Against the control",
        path and Plot("verdict", "The difference and its interval", partial(_sequence, study, path, caption)),
        *_tables(study),
        rewards if study.reported else None,
    )
    if best:
        founders = [as_policy(one, SETTINGS) for one in _states(study, 0, 0)[0].upcoming]
        yield Section(
            f"Policy {best.id}",
            Text(describe_policy(best, TURNS)),
            *matrix_blocks(best, founders, caption),
            Section(
                f"The instruction for each {noun}",
                Table("", (noun, "instruction"), [*best.instructions.items()]),
                folded=True,
            ),
        )
    if study.generations:
        yield _learned_section(study, caption)


def _date(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(moment))


def _tables(study: LiveReader) -> Iterator[Table]:
    header = ("arm", "conversations", "reported", "awaited", "expired", "mean of the reported")
    yield Table(
        "",
        header,
        [
            (name, arm.conversations, arm.reported, arm.awaited, arm.expired, format_number(arm.reward, "z,.3f"))
            for name, arm in study.standing.arms.items()
        ],
    )
    if len(study.phases) > 1:
        found = {phase: describe_difference(own.difference) for phase, own in study.standings.items() if own.path}
        rows = [(_date(phase.began), phase.kind, found.get(phase, "n/a")) for phase in study.phases]
        yield Table("Each phase has its own verdict", ("from", "phase", "reward over the control"), rows)


def _sequence(study: LiveReader, path: Differences, caption: str) -> Figure:
    figure = new_figure(f"{caption} The band is a 95% confidence sequence: it holds at all its points at once.")
    axes, standing = figure.subplots(), study.standing
    at = np.unique(np.linspace(np.isfinite(path.low).argmax(), standing.units - 1, POINTS).astype(int))
    axes.fill_between(at + 1, path.low[at], path.high[at], color=INK, alpha=0.13, linewidth=0)
    axes.plot(at + 1, path.value[at], color=INK, label="mean so far")
    last = standing.counted - 1
    axes.vlines(last + 1, path.low[last], path.high[last], color=INK, linewidth=2.5, label="the verdict's interval")
    axes.axhline(0, color="#999999", linewidth=0.8, zorder=0)
    axes.set(title="The study against its control", xlabel=f"{standing.unit}s", ylabel="reward over the control")
    axes.legend()
    return figure


def _rewards(study: LiveReader, caption: str) -> Figure:
    figure = new_figure(
        f"{caption} Means of the rewards that were reported, with plain 95% intervals. They are no verdict."
    )
    axes, step = figure.subplots(), max(-(-study.begun // STRETCHES), LEAST_STRETCH)
    query = (
        'SELECT number, coalesce("group", number), reward FROM conversations '
        "WHERE (policy IS NULL) = ? AND reward IS NOT NULL"
    )
    for is_control, (name, colour) in enumerate(zip(("study", "control"), SERIES, strict=False)):
        stretches: dict[int, dict[object, list[float]]] = {}
        for number, unit, reward in study.database.rows(query, is_control):
            end = min(-(-number // step) * step, study.begun)
            stretches.setdefault(end, {}).setdefault(unit, []).append(reward)
        draw_curve(axes, {end: mean_interval(own.values()) for end, own in stretches.items()}, colour, name)
    axes.set(
        title="Reward as the study went on", xlabel=f"conversations, in stretches of {step:,}", ylabel="mean reward"
    )
    axes.legend()
    return figure


@one_thread()
def _learned_section(study: LiveReader, caption: str) -> Section:
    (name,) = study.database.row("SELECT best FROM generations WHERE number = ?", study.generations)
    best = study.database.policy(name)  # a frozen one may be a stranger to the search
    evidence, noun = current_evidence(study.database)[0].without_foreign(), state_noun(best.states)
    lineage = lineage_section(partial(_generations, study, best), best, SETTINGS, caption)
    if not evidence.batches:
        return lineage
    effects = estimate_effects(Posterior(evidence, cued=True, belief=OPEN))
    note = (
        f"An effect is the reward gained by showing {with_article(noun)} for one turn, at the usual price. It is "
        f"from {effects.negotiations:,} conversations, with a 95% credible interval that allows for one look."
    )
    draw = partial(effects_figure, effects, f"{caption} {note} Boxed cells are clear.", best.states)
    plot = Plot("effects", f"Each {noun}'s and transition's effect", draw, True)
    return Section("What the search learned", plot, effect_table(effects, noun), Text(note, style="note"), lineage)


def _states(study: LiveReader, first: int, last: int) -> list[PopulationState]:
    rows = study.database.rows(
        "SELECT search FROM generations WHERE number BETWEEN ? AND ? ORDER BY number", first, last
    )
    return [study.database.parse(PopulationState, row) for row in rows]


def _generations(study: LiveReader, best: Policy) -> Generations:
    """The latest. Of the one that is playing now, which has no ranks yet, only the best."""
    states = _states(study, max(study.generations - TREE_GENERATIONS, 1), study.generations)
    playing = [Member(genome=genome, fitness=None) for genome in states[-1].upcoming if genome.id == best.id]
    return {state.generation - 1: state.evaluated for state in states} | {study.generations: playing}
