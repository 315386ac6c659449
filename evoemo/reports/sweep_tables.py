"""A sweep's tables."""

from collections.abc import Iterator, Sequence
from typing import get_args

from evoemo.negotiation import Strategy
from evoemo.reports import words
from evoemo.spreadsheets import Table
from evoemo.studies.cells import Cell


def intervals_note(cells: Sequence[Cell]) -> str:
    seeds = {len(cell.runs) > 1 for cell in cells}
    across = "seeds" if seeds == {True} else "listings" if seeds == {False} else "seeds or, with one seed, listings"
    sellers = ", ".join(dict.fromkeys(seller for cell in cells for seller in cell.sellers))
    return f"Held-out scenarios, with 95% intervals across {across}. Seller: {sellers}."


def cell_tables(cells: Sequence[Cell]) -> Iterator[Table]:
    columns = {**words.METRICS, "gain": "reward minus vanilla's"}
    rows = [
        (c.label, *(words.metric(name, c.figures[name]) for name in columns), f"{c.better} of {len(c.runs)}")
        for c in cells
    ]
    yield Table("The evolved policies", ("cell", *columns.values(), "seeds clearly better"), rows)
    if any(name in cell.arms for cell in cells for name in get_args(Strategy)):
        buyers = [name for name in cells[0].arms if name in ("evolved", "vanilla", *get_args(Strategy))]
        reward = "MERIT" if all(cell.objective == "merit" for cell in cells) else "Reward"
        for title, metric, form in ((reward, "reward", ".2f"), ("Deal rate", "deal_rate", ".0%")):
            rows = [
                (cell.label, *(words.interval(cell.arms.get(name, {}).get(metric), form) for name in buyers))
                for cell in cells
            ]
            yield Table(f"{title} by buyer", ("cell", *buyers), rows)
    for title, names in words.measure_groups(name for cell in cells for name in cell.figures):
        rows = [
            (cell.label, arm, *(words.measure(name, figures.get(name)) for name in names))
            for cell in cells
            for arm, figures in cell.arms.items()
            if arm.startswith(("evolved", "vanilla"))
        ]
        judges = ", ".join(dict.fromkeys(cell.judge for cell in cells if cell.judge))
        judged = f". Judge: {judges}" if any("honesty" in name for name in names) else ""
        if judged and not any("credulity" in name for name in names):
            judged += ". For credulity, set honesty.judge"
        yield Table(title + judged, ("cell", "arm", *(words.measure_labels()[name] for name in names)), rows)
