"""A sweep's results as tidy tables."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from pathlib import Path

from evoemo.results.exports.tables import chats, negotiation_columns, negotiation_rows, write_csv, write_json_lines
from evoemo.stats.intervals import Interval
from evoemo.workflows.evolve.reader import RunReader
from evoemo.workflows.sweep.cells import Factors, Figures
from evoemo.workflows.sweep.reader import SweepReader

_RESULT_COLUMNS = ("seed", "arm", "run", "policy", "evolved_in", "buyer", "seller", "negotiations", "void")


def write_sweep_exports(sweep: SweepReader, folder: Path) -> list[Path]:
    factors = _factor_columns(sweep, taken := ("cell", "run", *negotiation_columns()))
    rows = (
        (run.cell, *_values(run.factors), run.name, *row)
        for run in sweep.runs
        for row in negotiation_rows(RunReader(run.folder.path))
    )
    played = (
        chat | {"cell": run.cell, "settings": run.factors, "run": run.name, "seed": run.seed}
        for run in sweep.runs
        for chat in chats(RunReader(run.folder.path))
    )
    return [
        _write_results(sweep, folder),
        write_means(sweep, folder),
        write_csv(folder / "negotiations.csv", ("cell", *factors, *taken[1:]), rows),
        write_json_lines(folder / "transcripts.jsonl", played),
    ]


def _write_results(sweep: SweepReader, folder: Path) -> Path:
    """A row for each cell, seed and arm. Its intervals are across listings."""
    names = _names(arm.figures() for _, comparison in sweep.compared for arm in comparison.arms.values())
    own = (*_RESULT_COLUMNS, *_figure_columns(names), "verdict_on_evolved", "p_adjusted", "run_dollars", "format")
    cells = {run.name: run.cell for run in sweep.runs}

    def rows() -> Iterator[Sequence[object]]:
        for run, comparison in sweep.compared:
            for name, arm in comparison.arms.items():
                versus, evolved = comparison.versus.get(name), name == "evolved"
                yield (
                    *(run.cell, *_values(run.factors), run.seed, "transferred" if name in cells else name, run.name),
                    *(comparison.policy if evolved else None, run.cell if evolved else cells.get(name)),
                    *(comparison.buyer, ", ".join(comparison.sellers), arm.negotiations, arm.void),
                    *_figures(arm.figures(), names),
                    *(versus and versus.verdict, versus and versus.p_adjusted, sweep.spends[run.name].dollars, 1),
                )

    return write_csv(folder / "results.csv", ("cell", *_factor_columns(sweep, own), *own), rows())


def write_means(sweep: SweepReader, folder: Path) -> Path:
    """A row for each cell and arm, with its means over seeds."""
    names = _names(figures for cell in sweep.cells for figures in cell.arms.values())
    own = ("cell", "arm", "seller", "seeds", "better_than_vanilla", *_figure_columns(names), "format")
    rows = (
        (
            *(cell.label, arm, ", ".join(cell.sellers), len(cell.runs), cell.better if arm == "evolved" else None),
            *(*_figures(figures, names), 1, *_values(cell.settings)),
        )
        for cell in sweep.cells
        for arm, figures in cell.arms.items()
    )
    return write_csv(folder / "sweep.csv", (*own, *_factor_columns(sweep, own)), rows)


def _factor_columns(sweep: SweepReader, taken: Sequence[str]) -> list[str]:
    return [f"setting.{key}" if key in taken else key for key in sweep.runs[0].factors]


def _values(factors: Factors) -> Iterator[object]:
    return (json.dumps(value) if isinstance(value, bool | list | dict) else value for value in factors.values())


def _names(figures: Iterable[Figures]) -> list[str]:
    return [*dict.fromkeys(name for each in figures for name in each)]


def _figure_columns(names: Sequence[str]) -> list[str]:
    return [name + end for name in names for end in ("", "_low", "_high")]


def _figures(figures: Figures, names: Sequence[str]) -> list[float | None]:
    return [number for name in names for number in astuple(figures.get(name, Interval(None)))]
