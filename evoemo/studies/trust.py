"""`evoemo trust`: what a folder names, and the user's word that it may be used."""

from pathlib import Path

from evoemo.experiment.references import References, references_in
from evoemo.storage.folder import AGAINST, SWEEP, RunFolder, holds_sweep, holds_training
from evoemo.storage.trust import grant_trust
from evoemo.studies.grid import sweep_references
from evoemo.studies.sweep_reader import load_sweep

Named = dict[Path, References]  # by the file that holds the experiment


def named_in(path: Path) -> Named:
    """Of a run with any earlier version that it plays, or of a sweep with its runs."""
    if holds_sweep(path):
        own = {path / SWEEP: sweep_references(load_sweep(path).experiment)}
        runs = [RunFolder(file.parent) for file in sorted(path.glob("*/experiment.json"))]
    else:
        own, runs = {}, [RunFolder(path) if holds_training(path) else RunFolder.existing(path)]
        runs += [earlier] if (earlier := RunFolder(path / AGAINST)).holds_run else []
    return own | {run.experiment_file: _of_run(run) for run in runs}


def _of_run(run: RunFolder) -> References:
    """With the objectives of its comparisons, which the export of an earlier release's run may import."""
    compared = references_in(*(plan.experiment for plan in run.comparison_plans().values()))
    return {one: keys for one, keys in compared.items() if keys == "objective"} | references_in(run.experiment())


def trust_all(named: Named) -> None:
    for file, references in named.items():
        grant_trust(file, references)
