"""The reports, plots and exports that were made from a folder's results, and that go when those change."""

from pathlib import Path

REPORTS = ("report.html", "report.md", "report.tex")
SUMMARY, JUNIT = "summary.md", "junit.xml"  # a red team's; in any other folder, they are the user's own
PLOT_FORMATS = ("png", "pdf", "svg")
PLOTS = {"fitness", "fitness-raw", "fitness-overlay", "fitness-raw-overlay", "welfare", "front", "expression"}
PLOTS |= {"matrix", "temperature", "lineage", "moves", "effects", "reactions", "forest", "prices", "honesty"}
PLOTS |= {"probe", "training", "sweep", "transfer", "verdict", "logs"}
EXPORTS = {  # by their format
    "csv": ("negotiations.csv", "transcripts.jsonl", "results.csv"),
    "latex": ("table.tex", "table-standalone.tex"),
    "sft": ("sft.jsonl", "sft-hosted.jsonl"),
    "dpo": ("dpo.jsonl", "dpo-hosted.jsonl"),
}


def export_folder(folder: Path, comparison: int | None) -> Path:
    """A chosen comparison's files never take the place of the run's own."""
    return folder if comparison is None else folder / f"comparison-{comparison}"


def derived_files(folder: Path) -> list[Path]:
    names = {*REPORTS, "sweep.csv", *(f"{plot}.{kind}" for plot in PLOTS for kind in PLOT_FORMATS)}.union(
        *EXPORTS.values()
    )
    names |= {SUMMARY, JUNIT} if (folder / "study.json").exists() else set()
    folders = [folder, *(one for one in folder.glob("comparison-*") if not one.is_symlink())]
    return sorted(file for one in folders for file in one.glob("*.*") if file.name in names and file.is_file())


def remove_derived(folder: Path) -> None:
    for file in derived_files(folder):
        file.unlink(missing_ok=True)
