"""A sweep in tables and plain sentences."""

from collections.abc import Iterator, Sequence

from evoemo.reports import words
from evoemo.spreadsheets import Table
from evoemo.stats.intervals import Interval
from evoemo.stats.notation import format_interval, format_number
from evoemo.studies.cells import Cell
from evoemo.studies.grid import VARIANT, describe_settings
from evoemo.studies.sweep_reader import SweepReader, SweepRun
from evoemo.text import spend

LABELS = {"gain": "reward minus vanilla's", **words.METRICS, "flagged": "flagged"}
FEWEST_STEADY = 4  # seeds
MOST_WITH_INTERVALS = 5  # arms side by side
_LEADS = {"gain": "a reward of {} over vanilla's", "savings": "savings of {}"}


def settings_of(cell: Cell) -> str:
    return describe_settings({key: value for key, value in cell.settings.items() if key != VARIANT})


def metrics_of(sweep: SweepReader) -> list[str]:
    """A game without prices has only its reward."""
    return [*LABELS] if all("flagged" in cell.figures for cell in sweep.cells) else ["gain", "reward"]


def describe_sides(sweep: SweepReader) -> str:
    buyers = " or ".join(dict.fromkeys(cell.buyer for cell in sweep.cells))
    sellers = " or ".join(dict.fromkeys(", ".join(cell.sellers) for cell in sweep.cells))
    sources = " or ".join(dict.fromkeys(comparison.source for _, comparison in sweep.compared))
    return sweep.game.words.sides.format(buyer=buyers, seller=sellers, source=sources)


def intervals_note(sweep: SweepReader) -> str:
    seeds, held_out = {len(cell.runs) > 1 for cell in sweep.cells}, f"{sweep.game.words.scenario}s"
    across = "seeds" if seeds == {True} else held_out if seeds == {False} else f"seeds or, with one seed, {held_out}"
    return f"Held-out {held_out}, with 95% intervals across {across}. {describe_sides(sweep)}"


def describe_ranking(sweep: SweepReader) -> str:
    (first, *rest), by = sweep.ranked, sweep.ranked_by
    top = first.figures[by]
    figure = _LEADS[by].format(words.metric(by, top))
    if not rest:
        return f"The evolved policy of “{first.label}” has {figure}."
    level = sum(_overlap(top, cell.figures[by]) for cell in rest)
    others = (
        "the other cell" if len(rest) == 1 else f"{level if level < len(rest) else 'any'} of the {len(rest)} others"
    )
    lead = f"It is not clearly ahead of {others}." if level else "No other cell's interval reaches its own."
    return f"“{first.label}” ranks first, with {figure}. {lead}"


def _overlap(top: Interval, other: Interval) -> bool:
    return top.low is None or other.high is None or other.high >= top.low


def describe_flags(sweep: SweepReader) -> str:
    """Nothing, if the code checks flag no evolved policy."""
    rates = [cell.figures.get("flagged", Interval(None)) for cell in sweep.ranked]
    foreign = any(not run.experiment.full_domain.is_english for run in sweep.runs)
    unchecked = " Outside English, honesty is not checked." * foreign
    if not (flagged := sum(bool(rate.value) for rate in rates)):
        return unchecked.strip()
    caught = "The code checks flag the first cell's policy for a false or unsupported claim"
    first = f"{caught} in {format_interval(rates[0], '.0%')} of its negotiations. " * bool(rates[0].value)
    return f"{first}Evolved policies are flagged in {flagged} of the {len(rates)} cells.{unchecked}"


def ranking_note(sweep: SweepReader) -> str:
    why = "The cells' objectives differ, so their rewards have no common scale. " * (sweep.ranked_by != "gain")
    return (
        f"{why}Cells are ranked by their evolved policies' {LABELS[sweep.ranked_by]}. The first owes some of its lead "
        "to luck, since it was picked by that same figure."
    )


def notices(sweep: SweepReader) -> Iterator[str]:
    if any("simulated" in seller for cell in sweep.cells for seller in cell.sellers):
        yield f"A simulated {sweep.game.words.opponent} says nothing about any language model."
    if len({len(cell.runs) for cell in sweep.cells}) > 1:
        yield "The cells have different numbers of seeds so far."
    if any(1 < len(cell.runs) < FEWEST_STEADY for cell in sweep.cells):
        yield "With so few seeds, most intervals are very wide, and some are narrow by luck. Add to sweep.seeds."
    tallies = [comparison.tally for _, comparison in sweep.compared]
    if void := sum(one.void for one in tallies):
        yield f"{void:,} of {sum(one.negotiations for one in tallies):,} held-out negotiations are void, and left out."
    if breaches := sum(one.breaches for one in tallies):
        yield f"{breaches:,} held-out moves went past a side's own limit. Each run's report has them."


def describe_cost(sweep: SweepReader) -> str:
    cost = "at an unknown price" if sweep.dollars is None else f"for {spend(sweep.dollars)}"
    more = f" Calls that were never answered may have cost up to {spend(sweep.unconfirmed)} more."
    said = f"In all, {len(sweep.spends):,} runs made {sweep.calls:,} model calls, {cost}."
    return said + more * (sweep.unconfirmed > 1e-9)


def ranking_tables(sweep: SweepReader) -> Iterator[Table]:
    """In two parts, since one would be too wide for a page."""
    cells = {f"{rank}. {cell.label}": cell for rank, cell in enumerate(sweep.ranked, 1)}

    def rows(*names: str) -> list[list[str]]:
        return [[label, *(words.metric(name, cell.figures[name]) for name in names)] for label, cell in cells.items()]

    verdicts = (f"{cell.better} of {len(cell.runs)}" for cell in cells.values())
    header = ("cell", LABELS["gain"], "reward", "seeds clearly better")
    ranks = [[*row, verdict] for row, verdict in zip(rows("gain", "reward"), verdicts, strict=True)]
    yield Table("The evolved policies, ranked", header, ranks)
    if names := metrics_of(sweep)[2:]:
        yield Table("Their deals", ("cell", *(LABELS[name] for name in names)), rows(*names))


def describe_run(sweep: SweepReader, run: SweepRun) -> str:
    spent = sweep.spends[run.name]
    cost = f"{spent.calls:,} calls, {'price unknown' if spent.dollars is None else spend(spent.dollars)}"
    if not run.comparison:
        return f"no comparison of its current policy yet. {cost}."
    versus = run.comparison.versus["vanilla"]
    verdict = "not clearly different from" if versus.verdict == "unclear" else f"{versus.verdict} than"
    return f"{run.comparison.policy} is {verdict} vanilla ({words.describe_gap(versus)}). {cost}."


def settings_table(sweep: SweepReader) -> Table | None:
    """Only named variants need one, since any other cell's name is its settings."""
    rows = [(cell.label, settings_of(cell)) for cell in sweep.ranked]
    return Table("Each cell's settings", ("cell", "settings"), rows) if sweep.settings.variants else None


def arms_of(cells: Sequence[Cell]) -> list[str]:
    return [*dict.fromkeys(arm for cell in cells for arm in cell.arms)]


def arm_tables(sweep: SweepReader) -> Iterator[Table]:
    """Cells by arms."""
    cells, arms = sweep.ranked, arms_of(sweep.cells)
    titles = {"reward": "MERIT" if all(cell.objective == "merit" for cell in cells) else "Reward"}
    titles |= {"deal_rate": "Deal rate"} if "deal_rate" in metrics_of(sweep) else {}

    def text(figure: Interval, form: str) -> str:
        return format_interval(figure, form) if len(arms) <= MOST_WITH_INTERVALS else format_number(figure.value, form)

    for (name, title), form in zip(titles.items(), (".3f", ".0%"), strict=False):
        rows = [(c.label, *(text(c.arms.get(arm, {}).get(name, Interval(None)), form) for arm in arms)) for c in cells]
        yield Table(f"{title} by arm", ("cell", *arms), rows)


def cell_table(sweep: SweepReader, cell: Cell) -> Table:
    metrics = metrics_of(sweep)
    rows = [
        (arm, *("" if (arm, name) == ("vanilla", "gain") else words.metric(name, figures[name]) for name in metrics))
        for arm, figures in cell.arms.items()
    ]
    return Table("", ("arm", *(LABELS[name] for name in metrics)), rows)


def measure_tables(cells: Sequence[Cell]) -> Iterator[Table]:
    for title, names in words.measure_groups(name for cell in cells for name in cell.figures):
        rows = [
            (cell.label, arm, *(words.measure(name, figures.get(name)) for name in names))
            for cell in cells
            for arm, figures in cell.arms.items()
            if arm.startswith(("evolved", "vanilla")) and figures.keys() & names
        ]
        judges = ", ".join(dict.fromkeys(cell.judge for cell in cells if cell.judge))
        judged = f". Judge: {judges}" if any("honesty" in name for name in names) else ""
        if judged and not any("credulity" in name for name in names):
            judged += ". For credulity, set honesty.judge"
        yield Table(title + judged, ("cell", "arm", *(words.measure_labels()[name] for name in names)), rows)
