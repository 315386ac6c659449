"""The reports, plots and exports that were made from a folder's results, and that go when those change."""

from pathlib import Path

from evoemo.errors import log
from evoemo.text import join_names

REPORT = "report.html"
PLOT_FORMATS = ("png", "pdf", "svg")
PLOTS = {"fitness", "fitness-raw", "fitness-overlay", "fitness-raw-overlay", "welfare", "front", "expression"}
PLOTS |= {"matrix", "temperature", "lineage", "moves", "effects", "reactions", "forest", "prices", "honesty"}
PLOTS |= {"probe", "training", "sweep", "transfer"}
EXPORTS = {"negotiations.csv", "transcripts.jsonl", "results.csv", "table.tex", "table-standalone.tex"}
EXPORTS |= {"sft.jsonl", "sft-hosted.jsonl", "dpo.jsonl", "dpo-hosted.jsonl"}


def derived_files(folder: Path) -> list[Path]:
    names = {REPORT, "sweep.csv", *EXPORTS, *(f"{plot}.{kind}" for plot in PLOTS for kind in PLOT_FORMATS)}
    return sorted(file for file in folder.glob("*.*") if file.name in names and file.is_file())


def remove_derived(folder: Path) -> None:
    files = derived_files(folder)
    for file in files:
        file.unlink(missing_ok=True)
    if exports := [file.name for file in files if file.name in EXPORTS]:
        log.info("Removed from %s, as out of date: %s. `evoemo export` writes them anew.", folder, join_names(exports))
