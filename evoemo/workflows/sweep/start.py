"""A grid of experiments over seeds: each is run and compared, under one dollar cap."""

from itertools import product
from pathlib import Path

from evoemo.errors import InputError, log
from evoemo.evaluation.cost import ASSUMED_TURNS, check_prices
from evoemo.evaluation.estimate import announce_cost
from evoemo.evaluation.progress import Progress
from evoemo.experiment.loading import NamedExperiment, apply_overrides, differences, load_experiment
from evoemo.experiment.overrides import Overrides
from evoemo.experiment.precision import automatic_models, fix_precision
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sources import check_objective, require_instructions
from evoemo.market.sources import resolve_source
from evoemo.models import CapReached, spend_in
from evoemo.models.backends.registry import backend_of
from evoemo.storage.derived import remove_derived
from evoemo.storage.folder import SWEEP, sole_writer
from evoemo.storage.formats import StatusFile
from evoemo.storage.home import new_folder
from evoemo.storage.spend import JOURNAL, refuse_loss
from evoemo.storage.trust import require_trust, store_as_own
from evoemo.text import spend
from evoemo.workflows.edits import refuse_other_scale
from evoemo.workflows.evolve.compare import compare_run
from evoemo.workflows.evolve.evidence import generation_means
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.evolve.start import SearchJob, refuse_other_search, start_run
from evoemo.workflows.lifecycle import resume
from evoemo.workflows.sweep.estimate import estimate_all
from evoemo.workflows.sweep.grid import expand_grid, sweep_references, use_simulator
from evoemo.workflows.sweep.reader import SweepFile, load_sweep, run_folders


def start_sweep(
    given: str, out: Path | None, overrides: Overrides, simulated: bool, progress: Progress
) -> tuple[Path, StatusFile]:
    if out and (out / SWEEP).exists():
        raise InputError(f"{out} already holds a sweep. Go on with `evoemo resume {out}`, or choose another --out.")
    sweep = _prepare(given, overrides, simulated)
    (path := new_folder(sweep.name, out)).mkdir(parents=True, exist_ok=True)
    with sole_writer(path):
        store_as_own(path / SWEEP, sweep, sweep_references(sweep.experiment))
        return path, _play(path, sweep, progress)


def resume_sweep(path: Path, overrides: Overrides, progress: Progress) -> StatusFile:
    with sole_writer(path):
        return _play(path, _reopen(path, overrides), progress)


def _prepare(given: str, overrides: Overrides, simulated: bool) -> SweepFile:
    loaded = load_experiment(given, overrides)
    if loaded.experiment.sweep is None:
        raise InputError(f"{given} has no sweep section. Add one, or try --set sweep.seeds=[0,1,2].")
    experiment = use_simulator(loaded.experiment) if simulated else loaded.experiment
    if any(cell.full_domain.is_marketplace for cell in expand_grid(experiment).values()):
        source = resolve_source(experiment.listings)  # the same for all its runs
        experiment = apply_overrides(experiment, {"listings": source})
    cells = _check_cells(experiment).values()
    estimate = estimate_all(NamedExperiment(loaded.name, experiment), ASSUMED_TURNS)
    for cell in cells:  # so that a mistake in any cell's code shows now, too
        check_objective(cell, imports=True)
        require_instructions(cell)
    if paid := [cell for cell in cells if cell.costs_money]:
        announce_cost("The sweep", paid[0], estimate["dollars"] or 0.0)
    return SweepFile(name=loaded.name, experiment=experiment)


def _reopen(path: Path, overrides: Overrides) -> SweepFile:
    stored = load_sweep(path)
    experiment = apply_overrides(stored.experiment, overrides)
    keys = differences(stored.experiment, experiment)
    refuse_other_search(path, [key for key in keys if key != "sweep.seeds"])
    known, named = sweep_references(stored.experiment).keys(), sweep_references(experiment).keys()
    require_trust(path / SWEEP, [one for one in sorted(known & named) if one.kind != "file" or Path(one.name).exists()])
    cells = _check_cells(experiment)
    for seed in experiment.sweep.seeds if experiment.sweep else ():  # a cell's runs are averaged, finished ones too
        for label, folder in run_folders(path, cells, seed).items():
            if folder.holds_run:
                refuse_other_scale(folder, cells[label], generation_means(folder, cells[label]))
    store_as_own(path / SWEEP, sweep := SweepFile(name=stored.name, experiment=experiment), named - known)
    if any(key.startswith(("sweep", "search")) for key in keys):
        remove_derived(path)
    return sweep


def _play(path: Path, sweep: SweepFile, progress: Progress) -> StatusFile:
    log.info("The sweep is kept in %s.", path)
    return _Sweeper(path, sweep.experiment, progress).run(sweep.name, expand_grid(sweep.experiment))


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
            refuse_loss(SearchFolder(file.parent).journal_loss(), "start a new sweep")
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
            folder = folders[label]
            experiment = self._apply_cap(apply_overrides(cells[label], {"seed": seed}), folder)
            if automatic_models(experiment):  # all of a cell's runs have one precision
                siblings = (run_folders(self._path, cells, other)[label] for other in (seed, *self._seeds))
                experiment = fix_precision(experiment, *(one.experiment() for one in siblings if one.holds_run))
            if step == "comparison":
                others = [str(other.best) for other in folders.values() if self._transfer and other is not folder]
                changes = {
                    "compare.policies": [*experiment.compare.policies, *others],
                    "compare.other_domains": experiment.compare.other_domains or bool(others),
                    "limits": experiment.limits.model_dump(),
                }
                ended = compare_run(folder, changes, self._progress).ended
            elif folder.holds_run:
                ended = resume(SearchJob, folder, experiment.model_dump(mode="json"), self._progress)
            else:
                ended = start_run(NamedExperiment(name, experiment), folder.path, self._progress)
            self._spent[folder.path] = spend_in(folder.journal)
            if ended.status != "finished":
                break
        return ended

    def _apply_cap(self, experiment: Experiment, folder: SearchFolder) -> Experiment:
        """With what the other runs have left of the cap."""
        if not self._cap:
            return experiment
        others = sum(one.priced + one.unconfirmed for path, one in self._spent.items() if path != folder.path)
        left = {"dollars": max(self._cap - others, 1e-12), "unpriced": experiment.limits.unpriced}
        return apply_overrides(experiment, {"limits": left})
