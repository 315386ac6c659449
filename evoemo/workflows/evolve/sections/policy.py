"""The policy that a search chose."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evoemo.negotiation import AnyTranscript
from evoemo.policy import Policy, Schedule
from evoemo.results.document import Plot, Section, Table, Text
from evoemo.results.plotting import INK, new_figure
from evoemo.results.policies import describe_policy, instructions_section, likeliest_paths
from evoemo.results.population import matrix_blocks
from evoemo.results.transcripts import example_section
from evoemo.search.breeding.genome import Member, as_policy
from evoemo.workflows.evolve.reader import RunReader
from evoemo.workflows.evolve.sections.expression import NOT_RATED

PATH_TURNS, MOST_PATHS = 4, 6


def policy_section(run: RunReader, best: Policy) -> Section:
    experiment, turns, noun = run.experiment, run.game.max_turns, run.terms.state
    rival, last = run.result.rival if run.result else None, run.state.evaluated if run.state else ()
    is_unrated = run.game.has_prices and not run.expression and not experiment.side(experiment.lead).is_simulated
    founders = [as_policy(one.genome, experiment.search) for one in next(run.folder.checkpoints()).search.evaluated]
    paths = [(" → ".join(path), f"{p:.1%}") for path, p in likeliest_paths(best, min(turns, PATH_TURNS), MOST_PATHS)]
    schedule = Plot("temperature", "Sampling temperature by turn", partial(_temperature, run, best, last))
    return Section(
        f"Policy {best.id}",
        Text(describe_policy(best, turns)),
        Text(
            f"The {run.terms.seller} that evolved against it, {rival.id}: {describe_policy(rival, turns)}"
            if rival
            else ""
        ),
        NOT_RATED if is_unrated and not run.chosen_wordings else None,
        *matrix_blocks(best, founders, run.describe_sides()),
        Section(
            f"Likeliest {noun} paths{', given no cue' * best.reacts}", Table("", ("path", "chance"), paths), folded=True
        ),
        Section("Temperature schedule", schedule if best.temperature and last else None, folded=True),
        instructions_section(experiment, best),
        example_section(_played_by(run, best), run),
        name="policy",
    )


def _played_by(run: RunReader, best: Policy) -> Iterator[AnyTranscript]:
    if run.check:
        return (one for one in run.comparison_transcripts(run.check) if one.policy == "evolved")
    return (one for one in run.search_transcripts() if one.policy == best.id)


def _temperature(run: RunReader, best: Policy, last: Sequence[Member]) -> Figure:
    figure = new_figure(run.describe_sides())
    axes = figure.subplots()
    turns = np.arange(max(run.game.max_turns, 2))
    curves = np.array([[member.genome.schedule.at(int(turn)) for turn in turns] for member in last])
    low, high = curves.min(0), curves.max(0)
    axes.fill_between(turns + 1, low, high, color=INK, alpha=0.13, lw=0, label="last generation's range")
    axes.plot(turns + 1, [best.schedule.at(int(turn)) for turn in turns], color=INK, label=f"best policy, {best.id}")
    axes.plot(turns + 1, [Schedule().at(int(turn)) for turn in turns], "k:", label="the paper's default")
    axes.set(title="Temperature schedule", xlabel="turn", ylabel="sampling temperature", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return figure
