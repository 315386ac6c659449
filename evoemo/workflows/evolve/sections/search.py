"""How a search went: its generations, its final race and its family tree."""

from collections import defaultdict
from functools import partial

from matplotlib.figure import Figure

from evoemo.comparison.verdicts import mean_scores, observe
from evoemo.negotiation.measures import savings
from evoemo.policy import Policy
from evoemo.results.comparisons import describe_scores, measure_labels
from evoemo.results.document import Plot, Section, Table, Text
from evoemo.results.plotting import SERIES, draw_curve, new_figure
from evoemo.results.population import Generations, lineage_section
from evoemo.scoring.scorer import Scorer
from evoemo.search.breeding.genome import Member
from evoemo.stats.intervals import Interval
from evoemo.stats.notation import format_interval, format_number
from evoemo.workflows.evolve.folder import generation_stage
from evoemo.workflows.evolve.formats import SearchResult
from evoemo.workflows.evolve.reader import RunReader
from evoemo.workflows.evolve.sections.fitness import fitness_plots

MOST_GENERATIONS = 25  # in the table


def search_section(run: RunReader, best: Policy) -> Section:
    fitness, *raw = fitness_plots([run])
    means, result = describe_scores(run.generations[-1].measures, run.terms), run.result
    welfare = Plot("welfare", "Total welfare and each side's utility by generation", partial(_welfare, run))
    lineage = lineage_section(partial(_generations, run, best), best, run.experiment.search, run.describe_sides())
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
        lineage if run.state and run.state.evaluated else None,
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


def _generations(run: RunReader, best: Policy) -> Generations:
    members = [checkpoint.search.evaluated for checkpoint in run.folder.checkpoints()]
    if run.state and best.id not in {member.genome.id for member in members[-1]}:
        # The guided search can return a policy that was bred after the last generation.
        members += [tuple(Member(genome=genome, fitness=None) for genome in run.state.upcoming if genome.id == best.id)]
    return dict(enumerate(members))
