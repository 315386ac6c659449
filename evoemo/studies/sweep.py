"""A grid of experiments over seeds: each is run and compared, under one dollar cap."""

from contextlib import ExitStack
from itertools import product
from pathlib import Path

from evoemo.comparison.compare import compare_run
from evoemo.documents import store
from evoemo.errors import InputError, log
from evoemo.evaluation.cost import check_prices
from evoemo.evaluation.progress import Progress
from evoemo.evolution.start import prepare_setup, refuse_changes, resume_run, start_run
from evoemo.experiment.loading import (
    NamedExperiment,
    Overrides,
    apply_overrides,
    differences,
    load_experiment,
)
from evoemo.experiment.schema import Experiment
from evoemo.market.sources import resolve_source
from evoemo.models import CapReached, spend_in
from evoemo.models.backends.registry import backend_of
from evoemo.storage.folder import SWEEP, RunFolder, holds_sweep, sole_writer
from evoemo.storage.formats import StatusFile
from evoemo.storage.home import new_folder
from evoemo.storage.spend import JOURNAL, refuse_loss
from evoemo.studies.grid import expand_grid, use_simulator
from evoemo.studies.sweep_reader import SweepFile, SweepReader, load_sweep, run_folders
from evoemo.text import spend


def run_sweep(given: str, out: Path | None, overrides: Overrides, simulated: bool, progress: Progress) -> SweepReader:
    """Start a sweep, or go on with the one in the folder `given`."""
    with ExitStack() as resources:
        if holds_sweep(given):
            if out or simulated:
                raise InputError(f"{given} is a sweep under way, so --out and --simulated don't apply. Leave them out.")
            path = Path(given)
            resources.enter_context(sole_writer(path))
            stored = load_sweep(path)
            name, experiment = stored.name, apply_overrides(stored.experiment, overrides)
            keys = differences(stored.experiment, experiment)
            refuse_changes(path, [key for key in keys if key != "sweep.seeds"])
            cells = _check_cells(experiment)
        else:
            loaded = load_experiment(given, overrides)
            name, experiment = loaded.name, loaded.experiment
            if experiment.sweep is None:
                raise InputError(f"{given} has no sweep section. Add one, or try --set sweep.seeds=[0,1,2].")
            if simulated:
                experiment = use_simulator(experiment)
            if any(cell.full_domain.is_marketplace for cell in expand_grid(experiment).values()):
                source = resolve_source(experiment.listings)  # the same for all its runs
                experiment = apply_overrides(experiment, {"listings": source})
            cells = _check_cells(experiment)
            for cell in cells.values():
                prepare_setup(NamedExperiment(name, cell))
            if out and holds_sweep(out):
                raise InputError(
                    f"{out} already holds a sweep. Go on with `evoemo sweep {out}`, or choose another --out."
                )
            path = new_folder(name, out).path
            path.mkdir(parents=True, exist_ok=True)
            resources.enter_context(sole_writer(path))
        store(path / SWEEP, SweepFile(name=name, experiment=experiment))
        log.info("The sweep is kept in %s.", path)
        return SweepReader(path, _Sweeper(path, experiment, progress).run(name, cells))


def _check_cells(experiment: Experiment) -> dict[str, Experiment]:
    """So that a mistake in the last cell shows before the first one is paid for."""
    cells = expand_grid(experiment)
    if experiment.sweep and experiment.sweep.transfer and len({cell.lead for cell in cells.values()}) > 1:
        raise InputError("sweep.transfer needs all cells to evolve the same side. Remove it, or keep to one role.")
    if experiment.sweep and experiment.sweep.transfer and len({(*sorted(c.state_names),) for c in cells.values()}) > 1:
        raise InputError("sweep.transfer needs all cells to have the same states. Remove it, or keep to one set.")
    for cell in cells.values():
        if not cell.scenarios.holdout:
            raise InputError("A sweep compares its runs, so scenarios.holdout can't be 0. Raise it.")
        check_prices(cell)
        for place, model in cell.all_models().items():
            if not (backend := backend_of(model)).in_process and not cell.limits.scheduler:
                backend.open(place, cell.limits.timeout).close()  # for a missing key
    return cells


class _Sweeper:
    def __init__(self, path: Path, experiment: Experiment, progress: Progress) -> None:
        assert experiment.sweep
        self._path = path
        self._seeds = list(dict.fromkeys(experiment.sweep.seeds))
        self._transfer = experiment.sweep.transfer
        self._cap = experiment.limits.dollars
        self._progress = progress
        for file in path.glob("*/experiment.json"):  # the others would spend a lost journal's dollars again
            refuse_loss(RunFolder(file.parent).journal_loss(), "start a new sweep")
        self._spent = {file.parent: spend_in(file) for file in path.glob(f"*/{JOURNAL}")}

    def run(self, name: str, cells: dict[str, Experiment]) -> StatusFile:
        ended = StatusFile(status="finished")
        for seed in self._seeds:  # seed by seed, so that a sweep cut short still covers its grid evenly
            if (ended := self._one_seed(name, seed, cells)).status != "finished":
                break
        if self._cap and isinstance(ended.error, CapReached):
            way_out = f"Raise it with --set limits.dollars={2 * self._cap:g}."
            return StatusFile(status="stopped", reason=f"The sweep's cap of {spend(self._cap)} is reached. {way_out}")
        return ended

    def _one_seed(self, name: str, seed: int, cells: dict[str, Experiment]) -> StatusFile:
        folders = run_folders(self._path, cells, seed)
        steps = list(product(cells, ("search", "comparison")))
        if self._transfer:  # every policy must be there before any comparison
            steps.sort(key=lambda step: step[1] == "comparison")
        for label, step in steps:
            log.info("Seed %d, %s: the %s.", seed, label, step)
            folder, experiment = (
                folders[label],
                self._apply_cap(apply_overrides(cells[label], {"seed": seed}), folders[label]),
            )
            if step == "comparison":
                others = [str(other.best) for other in folders.values() if self._transfer and other is not folder]
                changes = {
                    "compare.policies": [*experiment.compare.policies, *others],
                    "limits": experiment.limits.model_dump(),
                }
                ended = compare_run(folder, changes, self._progress).ended
            elif folder.holds_run:
                ended = resume_run(folder, experiment.model_dump(mode="json"), self._progress)
            else:
                ended = start_run(NamedExperiment(name, experiment), folder, self._progress)
            self._spent[folder.path] = spend_in(folder.journal)
            if ended.status != "finished":
                break
        return ended

    def _apply_cap(self, experiment: Experiment, folder: RunFolder) -> Experiment:
        """With what the other runs have left of the cap."""
        if not self._cap:
            return experiment
        others = sum(one.priced + one.unconfirmed for path, one in self._spent.items() if path != folder.path)
        return apply_overrides(experiment, {"limits.dollars": max(self._cap - others, 1e-12)})
