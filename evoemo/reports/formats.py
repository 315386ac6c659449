"""Each format of `evoemo export`, with its writer."""

from pathlib import Path

from evoemo.reports.datasets import write_dpo, write_sft
from evoemo.reports.export import write_exports
from evoemo.reports.latex import write_latex
from evoemo.reports.readers import Readable
from evoemo.reports.sweeps.export import write_sweep_exports
from evoemo.studies.sweep_reader import SweepReader


def _write_tables(result: Readable, folder: Path) -> list[Path]:
    return write_sweep_exports(result, folder) if isinstance(result, SweepReader) else write_exports(result, folder)


WRITERS = {"csv": _write_tables, "latex": write_latex, "sft": write_sft, "dpo": write_dpo}
