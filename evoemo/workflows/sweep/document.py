"""A sweep as a document."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from evoemo.domain import Terms
from evoemo.games.registry import game_of
from evoemo.policy import Role
from evoemo.results.comparisons import describe_gap, figure_labels, measure, measure_groups, metric
from evoemo.results.document import Document, Link, Plot, Section, Table, Text, sentences
from evoemo.results.glossary import glossary_section
from evoemo.results.policies import outline_policy
from evoemo.results.runs import describe_spend, next_command, simulation_notice, status_notice
from evoemo.stats.intervals import Interval
from evoemo.stats.notation import format_interval, format_number
from evoemo.text import counted
from evoemo.workflows.sweep.cells import Cell
from evoemo.workflows.sweep.grid import VARIANT, describe_settings
from evoemo.workflows.sweep.reader import SweepReader, SweepRun

FEWEST_STEADY = 4  # seeds
MOST_WITH_INTERVALS = 5  # arms side by side


def sweep_document(sweep: SweepReader) -> Document:
    spent = describe_spend(sweep.calls, sweep.dollars, sweep.unconfirmed)
    cost = f"In all, {counted(len(sweep.spends), 'run')} made {spent}"
    ending = [status_notice(sweep.status, "sweep"), Text(cost, name="spend")]
    steps = {"Next": next_command(sweep.status, sweep.path)}
    if not sweep.cells:
        return Document(
            sweep.name,
            [Text("There is no verdict yet: no run has been compared.", style="verdict"), *ending],
            list,
            steps,
        )
    return Document(sweep.name, [*_lead(sweep), *ending], partial(_sections, sweep), steps)


def _lead(sweep: SweepReader) -> Iterator[Text]:
    first = sweep.ranked[0]
    yield Text(_describe_ranking(sweep), style="verdict")
    better = sum(cell.better for cell in sweep.cells)
    yield sentences(
        f"Of {counted(len(sweep.compared), 'run')}, each taken alone, {better} clearly beat vanilla.",
        describe_intervals(sweep),
    )
    run = next(run for run, _ in sweep.compared if run.cell == first.label)
    if result := run.folder.result():
        yield Text(
            outline_policy(
                result.best, game_of(run.experiment).max_turns, f"The first cell's policy of seed {run.seed}"
            )
        )
    yield _flags(sweep)
    yield simulation_notice(*(run.experiment for run in sweep.runs))
    yield sentences(*_notices(sweep), style="notice")


def _sections(sweep: SweepReader) -> Iterator[Section]:
    from evoemo.workflows.sweep.plots import plot_panels, plot_transfer

    labels, intervals = _labels(sweep), describe_intervals(sweep)
    why = "The cells' objectives differ, so their rewards have no common scale. " * (sweep.ranked_by != "gain")
    luck = "The first owes some of its lead to luck, since it was picked by that same figure."
    yield Section(
        "Ranking",
        *_ranking_tables(sweep, labels),
        Text(f"{why}Cells are ranked by their evolved policies' {labels[sweep.ranked_by]}. {luck}", style="note"),
        Plot(
            "sweep",
            "Each cell's evolved policies, as in the tables above",
            partial(plot_panels, sweep, labels, intervals),
            True,
        ),
    )
    yield Section("Every arm", *_arm_tables(sweep), *_measure_tables(sweep.ranked, sweep.game.terms), name="arms")
    if sweep.cells[0].transfer:
        about = "Each cell's policy, played in every other cell: its reward less vanilla's"
        yield Section("Transfer", Plot("transfer", about, partial(plot_transfer, sweep, intervals), True))
    compared = {cell.label for cell in sweep.cells}
    waiting = (
        Text(f"{run.cell} has no result yet: ", _link(run), ".", style="note")
        for run in sweep.runs
        if run.cell not in compared
    )
    cells = (_cell_section(sweep, rank, cell, labels) for rank, cell in enumerate(sweep.ranked, 1))
    yield Section("Cells and runs", *cells, *waiting, name="cells")
    yield glossary_section([run.experiment for run in sweep.runs], sweep.game, _arms_of(sweep))


def _labels(sweep: SweepReader) -> dict[str, str]:
    """Of the figures that every cell has. In a game without prices, that is only the reward."""
    labels = {"gain": "reward minus vanilla's", "reward": "reward"}
    if not all("flagged" in cell.figures for cell in sweep.cells):
        return labels
    role: Role = "buyer" if all(cell.role == "buyer" for cell in sweep.cells) else "seller"
    return labels | figure_labels(sweep.game.terms, role) | {"flagged": "flagged"}


def describe_intervals(sweep: SweepReader) -> str:
    buyers = " or ".join(dict.fromkeys(cell.buyer for cell in sweep.cells))
    sellers = " or ".join(dict.fromkeys(", ".join(cell.sellers) for cell in sweep.cells))
    sources = " or ".join(dict.fromkeys(comparison.source for _, comparison in sweep.compared))
    seeds, held_out = {len(cell.runs) > 1 for cell in sweep.cells}, f"{sweep.game.terms.scenario}s"
    across = "seeds" if seeds == {True} else held_out if seeds == {False} else f"seeds or, with one seed, {held_out}"
    sides = sweep.game.describe_sides(buyers, sellers, sources)
    return f"Held-out {held_out}, with 95% intervals across {across}. {sides}"


def _describe_ranking(sweep: SweepReader) -> str:
    (first, *rest), by = sweep.ranked, sweep.ranked_by
    top = first.figure(by)
    figure = (
        f"a reward of {metric(by, top)} over vanilla's"
        if by == "gain"
        else f"{_labels(sweep)[by]} of {metric(by, top)}"
    )
    if not rest:
        return f"The evolved policy of “{first.label}” has {figure}."
    level = sum(_overlap(top, cell.figure(by)) for cell in rest)
    others = (
        "the other cell" if len(rest) == 1 else f"{level if level < len(rest) else 'any'} of the {len(rest)} others"
    )
    lead = f"It is not clearly ahead of {others}." if level else "No other cell's interval reaches its own."
    return f"“{first.label}” ranks first, with {figure}. {lead}"


def _overlap(top: Interval, other: Interval) -> bool:
    return top.low is None or other.high is None or other.high >= top.low


def _flags(sweep: SweepReader) -> Text:
    rates = [cell.figures.get("flagged", Interval(None)) for cell in sweep.ranked]
    foreign = any(not run.experiment.full_domain.is_english for run in sweep.runs)
    unchecked = "Outside English, honesty is not checked." * foreign
    if not (flagged := sum(bool(rate.value) for rate in rates)):
        is_checked = any(rate.value is not None for rate in rates)
        return sentences(
            "The code checks flag no evolved policy for a false claim." * is_checked, unchecked, name="flags"
        )
    caught = "The code checks flag the first cell's policy for a false or unsupported claim"
    first = f"{caught} in {format_interval(rates[0], '.0%')} of its negotiations." * bool(rates[0].value)
    all_cells = f"Evolved policies are flagged in {flagged} of the {len(rates)} cells."
    return sentences(first, all_cells, unchecked, style="alarm", name="flags")


def _notices(sweep: SweepReader) -> Iterator[str]:
    if len({len(cell.runs) for cell in sweep.cells}) > 1:
        yield "The cells have different numbers of seeds so far."
    if any(1 < len(cell.runs) < FEWEST_STEADY for cell in sweep.cells):
        yield "With so few seeds, most intervals are very wide, and some are narrow by luck. Add to sweep.seeds."
    tallies = [comparison.tally for _, comparison in sweep.compared]
    if void := sum(one.void for one in tallies):
        yield f"{void:,} of {sum(one.negotiations for one in tallies):,} held-out negotiations are void, and left out."
    if breaches := sum(one.breaches for one in tallies):
        yield f"{breaches:,} held-out moves went past a side's own limit. Each run's report has them."


def _ranking_tables(sweep: SweepReader, labels: Mapping[str, str]) -> Iterator[Table]:
    """In two parts, since one would be too wide for a page."""
    cells = {f"{rank}. {cell.label}": cell for rank, cell in enumerate(sweep.ranked, 1)}

    def rows(*names: str) -> list[list[str]]:
        return [[label, *(metric(name, cell.figure(name)) for name in names)] for label, cell in cells.items()]

    verdicts = (f"{cell.better} of {len(cell.runs)}" for cell in cells.values())
    header = ("cell", labels["gain"], "reward", "seeds clearly better")
    ranks = [[*row, verdict] for row, verdict in zip(rows("gain", "reward"), verdicts, strict=True)]
    yield Table("The evolved policies, ranked", header, ranks)
    if names := [*labels][2:]:
        yield Table("Their deals", ("cell", *(labels[name] for name in names)), rows(*names))


def _arm_tables(sweep: SweepReader) -> Iterator[Table]:
    """Cells by arms."""
    cells, arms = sweep.ranked, _arms_of(sweep)
    titles = {"reward": "MERIT" if all(cell.objective == "merit" for cell in cells) else "Reward"}
    titles |= {"deal_rate": "Deal rate"} if "deal_rate" in _labels(sweep) else {}

    def text(figure: Interval, form: str) -> str:
        return format_interval(figure, form) if len(arms) <= MOST_WITH_INTERVALS else format_number(figure.value, form)

    for (name, title), form in zip(titles.items(), (".3f", ".0%"), strict=False):
        rows = [(c.label, *(text(c.figure(name, arm), form) for arm in arms)) for c in cells]
        yield Table(f"{title} by arm", ("cell", *arms), rows)


def _measure_tables(cells: Sequence[Cell], terms: Terms) -> Iterator[Table]:
    for title, names in measure_groups((name for cell in cells for name in cell.figures), terms):
        rows = [
            (cell.label, arm, *(measure(name, figures.get(name)) for name in names))
            for cell in cells
            for arm, figures in cell.arms.items()
            if arm.startswith(("evolved", "vanilla")) and figures.keys() & names
        ]
        judges = ", ".join(dict.fromkeys(cell.judge for cell in cells if cell.judge))
        judged = f". Judge: {judges}" if any("honesty" in name for name in names) else ""
        if judged and not any("credulity" in name for name in names):
            judged += ". For credulity, set honesty.judge"
        yield Table(title + judged, ("cell", "arm", *names.values()), rows)


def _arms_of(sweep: SweepReader) -> list[str]:
    return [*dict.fromkeys(arm for cell in sweep.cells for arm in cell.arms)]


def _cell_section(sweep: SweepReader, rank: int, cell: Cell, labels: Mapping[str, str]) -> Section:
    """Only a named variant needs its settings said, since any other cell's name is its settings."""
    settings = describe_settings({key: value for key, value in cell.settings.items() if key != VARIANT})
    rows = [
        (arm, *("" if (arm, name) == ("vanilla", "gain") else metric(name, cell.figure(name, arm)) for name in labels))
        for arm in cell.arms
    ]
    return Section(
        f"{rank}. {cell.label}",
        Text(settings * bool(sweep.settings.variants), style="note"),
        *(Text(_link(run), f": {_describe_run(sweep, run)}") for run in sweep.runs if run.cell == cell.label),
        Section("Every arm's figures, with their intervals", Table("", ("arm", *labels.values()), rows), folded=True),
    )


def _link(run: SweepRun) -> Link:
    return Link(f"Seed {run.seed}", f"{run.name}/report")


def _describe_run(sweep: SweepReader, run: SweepRun) -> str:
    spent = sweep.spends[run.name]
    cost = describe_spend(spent.calls, spent.dollars, spent.unconfirmed)
    if not run.comparison:
        return f"no comparison of its current policy yet. {cost}"
    versus = run.comparison.versus["vanilla"]
    verdict = "not clearly different from" if versus.verdict == "unclear" else f"{versus.verdict} than"
    return f"{run.comparison.policy} is {verdict} vanilla ({describe_gap(versus)}). {cost}"
