"""How a search went: its generations, its final race and its family tree."""

from collections import defaultdict
from functools import partial

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from evoemo.comparison.verdicts import mean_scores, observe
from evoemo.negotiation.measures import savings
from evoemo.policy import Policy, colours_of
from evoemo.results.comparisons import describe_scores, measure_labels
from evoemo.results.document import Plot, Section, Table, Text
from evoemo.results.plotting import SERIES, draw_curve, new_figure
from evoemo.scoring.scorer import Scorer
from evoemo.search.breeding.genome import Member, as_policy
from evoemo.stats.intervals import Interval
from evoemo.stats.notation import format_interval, format_number
from evoemo.workflows.evolve.folder import generation_stage
from evoemo.workflows.evolve.formats import SearchResult
from evoemo.workflows.evolve.reader import RunReader
from evoemo.workflows.evolve.sections.fitness import fitness_plots

MOST_GENERATIONS = 25  # in the table
TREE_GENERATIONS = 40


def search_section(run: RunReader, best: Policy) -> Section:
    fitness, *raw = fitness_plots([run])
    means, result = describe_scores(run.generations[-1].measures, run.terms), run.result
    welfare = Plot("welfare", "Total welfare and each side's utility by generation", partial(_welfare, run))
    lineage = Plot("lineage", "The family tree of all policies", partial(_lineage, run, best))
    return Section(
        "Search",
        fitness,
        welfare if run.experiment.role == "both" else None,
        Section(
            "The raw scores",
            *raw,
            _generation_table(run),
            Text(means and f"The last generation's means: {means}"),
            folded=True,
        ),
        Section(
            "Final race, on fresh training negotiations",
            _race_table(result) if result and result.race_stages else None,
            folded=True,
        ),
        Section("Lineage", lineage if run.state and run.state.evaluated else None, folded=True),
    )


def _generation_table(run: RunReader) -> Table:
    header = ("generation", "best", "mean", "spread", "void", "mean gain over uniform")
    rows = [[g.generation, *map(format_number, (g.best, g.mean, g.spread)), g.tally.void] for g in run.generations]
    for row, gain in zip(rows, run.learned.gains, strict=False):
        row.append(format_interval(gain.mean, "+z.3f"))
    return Table("", header[: len(rows[0])], rows[-MOST_GENERATIONS:])


def _race_table(result: SearchResult) -> Table:
    """With honesty where it was rated, since a minimum can put a lower reward first."""
    rated = any(one.honesty is not None for one in result.finalists)
    header = ("policy", "reward", "negotiations", "rounds", "honesty")[: 4 + rated]
    rows = [
        (one.id, format_number(one.reward), str(one.negotiations), str(one.rounds), format_number(one.honesty, ".2f"))[
            : len(header)
        ]
        for one in result.finalists
    ]
    return Table("", header, rows)


def _welfare(run: RunReader) -> Figure:
    note = "Bands are 95% intervals. A deal's two utilities sum to 1, so total welfare is the deal rate."
    figure = new_figure(f"{run.describe_sides()} {note}")
    axes, scorer = figure.subplots(), Scorer(run.game, savings)  # a report must not import the run's own objective
    scales = run.experiment.scales()
    curves: dict[str, dict[int, Interval]] = defaultdict(dict)
    for number in range(len(run.generations)):
        played = run.folder.stage(generation_stage(number))
        for name, value in mean_scores((observe(one, scorer) for one in played), scales).items():
            curves[name][number] = value
    for name, colour in zip(("welfare", "buyer_utility", "seller_utility"), SERIES, strict=False):
        draw_curve(axes, curves[name], colour, measure_labels(run.terms)[name])
    axes.set(title="Welfare as both sides evolve", xlabel="generation", ylabel="share of the surplus")
    axes.legend()
    return figure


def _lineage(run: RunReader, best: Policy) -> Figure:
    members = [checkpoint.search.evaluated for checkpoint in run.folder.checkpoints()]
    if run.state and best.id not in {member.genome.id for member in members[-1]}:
        # The guided search can return a policy that was bred after the last generation.
        members += [tuple(Member(genome=genome, fitness=None) for genome in run.state.upcoming if genome.id == best.id)]
    note = "Dark lines lead to the best policy. Dotted lines carry an elite over unchanged."
    figure = new_figure(f"{run.describe_sides()} {note}", (8, 5))
    axes = figure.subplots()
    first = max(0, len(members) - TREE_GENERATIONS)
    ranks = [{member.genome.id: rank for rank, member in enumerate(generation, 1)} for generation in members]
    ancestors = {best.id}
    edges: dict[tuple[bool, bool], list[list[tuple[int, int]]]] = {}
    for number in range(len(members) - 1, first, -1):
        before: set[str] = set()
        for member in members[number]:
            genome = member.genome
            elite, leads = genome.born < number, genome.id in ancestors
            for parent in [genome.id] if elite else genome.parents:
                ends = [(number - 1, ranks[number - 1][parent]), (number, ranks[number][genome.id])]
                edges.setdefault((leads, elite), []).append(ends)
                before |= {parent} if leads else set()
        ancestors = before
    for (leads, elite), segments in sorted(edges.items()):
        colour, style = "#222222" if leads else "#d5d5d5", ":" if elite else "-"
        axes.add_collection(LineCollection(segments, colors=colour, linestyles=style, linewidths=1.1 if leads else 0.6))

    points = [(n, rank, m) for n in range(first, len(members)) for rank, m in enumerate(members[n], 1)]
    evolved = run.experiment.search.opening == "evolved"
    policies = [as_policy(m.genome, run.experiment.search) for _, _, m in points]
    favourites = [p.states[p.opening if evolved else int(np.argmax(p.transitions[p.opening]))] for p in policies]
    size, colours = min(60, 1000 / len(members[0])), colours_of(best.states)
    axes.scatter([p[0] for p in points], [p[1] for p in points], size, [colours[e] for e in favourites], zorder=3)
    if best.id in ranks[-1]:
        axes.scatter(len(members) - 1, ranks[-1][best.id], 230, "none", edgecolors="black", zorder=4)
    axes.set(title=f"Family tree, with {best.id} circled", xlabel="generation", ylabel="rank in its generation")
    axes.set_ylim(len(members[0]) + 0.7, 0.3)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    handles = [Line2D([], [], marker="o", linestyle="", color=colours[e], label=e) for e in best.states]
    shown = f"opening {run.terms.state}" if evolved else f"likeliest\nsecond {run.terms.state}"
    axes.legend(handles=handles, title=shown, loc="upper left", bbox_to_anchor=(1, 1))
    return figure
