"""Starting a run, and going on with one."""

import logging
import os
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from itertools import count
from pathlib import Path

from evoemo.errors import InputError, Stopped
from evoemo.evaluation.cost import check_prices, warn_of_small_cap
from evoemo.evaluation.evaluator import Venue
from evoemo.evaluation.progress import Progress
from evoemo.evaluation.tasks import read_prompts
from evoemo.evolution.loop import EvolutionLoop
from evoemo.evolution.warm_start import load_warm_start
from evoemo.experiment.loading import NamedExperiment, Overrides, apply_overrides, differences
from evoemo.games.haggling.scenarios import Stock, open_embedder
from evoemo.market.scenarios import split
from evoemo.market.substitutes import Embed
from evoemo.models.journal import Entry
from evoemo.models.settings import LOGISTICS
from evoemo.storage.folder import HOME, RunFolder, sole_writer
from evoemo.storage.formats import Setup, StatusFile

_WITH_MODELS = ("buyer", "seller", "sellers", "negotiation", "honesty", "market")
Location = str | os.PathLike[str]
log = logging.getLogger(__name__)


def new_folder(name: str, out: Location | None) -> RunFolder:
    if out is None:
        stem = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        out = next(HOME / name for name in names if not (HOME / name).exists())
    folder = RunFolder(out)
    folder.check_unused()
    return folder


def prepare_setup(loaded: NamedExperiment, embed: Embed | None = None, *, searches: bool = True) -> Setup:
    """Read all that the experiment names. Without `embed` it makes no call, and serves only to check or estimate."""
    experiment = loaded.experiment
    experiment.scorer()
    prompts = read_prompts(experiment)
    inherited = load_warm_start(experiment)
    stock = Stock(experiment)
    scenarios = split(stock.usable, experiment.scenarios, inherited.trained_on, stock.counted)
    if searches and len(scenarios.train) < (markets := len(experiment.market.kinds())):
        raise InputError(f"The mix has {markets} markets, but scenarios.train is {len(scenarios.train)}. Raise it.")
    return Setup(
        name=loaded.name,
        source=stock.name,
        train=stock.placed(scenarios.train, embed),
        holdout=stock.placed(scenarios.holdout, embed),
        prompts=prompts,
        searches=searches,
        inherited=inherited.genomes,
        prior=inherited.prior,
        trained_on=tuple(sorted(inherited.trained_on | {scenario.id for scenario in scenarios.train})),
    )


def start_run(loaded: NamedExperiment, folder: RunFolder, progress: Progress) -> StatusFile:
    experiment = loaded.experiment
    if experiment.sweep:
        raise InputError(f"{loaded.name} is a sweep. Run it with `evoemo sweep`, or once with --set sweep=null.")
    paid: list[Entry] = []
    setup = prepare_setup(loaded, open_embedder(experiment, (), paid))
    log.info(
        "%d training and %d held-out listings from %s. Seller: %s.",
        *(len(setup.train), len(setup.holdout), setup.source, ", ".join(experiment.seller_mix())),
    )
    with closing(Venue(experiment, setup.prompts)) as venue:
        warn_of_small_cap(experiment, setup.prompts, setup.train)
        with folder.create(experiment, setup):
            folder.add_to_journal(paid)
            log.info("The run is kept in %s.", folder.path)
            return track_status(folder, lambda: EvolutionLoop(folder, experiment).run(venue, progress))


def resume_run(folder: RunFolder, overrides: Overrides, progress: Progress) -> StatusFile:
    with sole_writer(folder.path), ExitStack() as resources:
        old = folder.experiment()
        experiment = apply_overrides(old, overrides)
        refuse_changes(folder.path, differences(old, experiment))
        if not folder.setup.searches:
            raise InputError(f"{folder.path} has no search. Go on with `evoemo compare {folder.path}`.")
        check_prices(experiment)
        loop = EvolutionLoop(folder, experiment)
        venue = resources.enter_context(closing(Venue(experiment, folder.setup.prompts))) if loop.has_work() else None
        if venue is None:
            log.info("The run is finished. To extend it, raise search.generations, and any limit that ended it.")

        def work() -> None:
            folder.save_experiment(experiment)
            loop.run(venue, progress)

        return track_status(folder, work)


def refuse_changes(path: Path, keys: list[str]) -> None:
    """Only limits, and how models are reached, may change in a run that has begun."""
    for key in keys:
        parts = key.split(".")
        of_a_model = parts[0] in _WITH_MODELS and not LOGISTICS.isdisjoint(parts[1:3])
        if not (of_a_model or parts[0] in ("limits", "compare") or key in ("search.generations", "search.patience")):
            raise InputError(
                f"A resume can't change {key}: the generations would no longer be comparable. Start a new run "
                f"from this population with `evoemo evolve EXPERIMENT --set search.start_from={path}`."
            )


def run_until_stopped(work: Callable[[], object]) -> StatusFile:
    try:
        work()
    except Stopped as reason:
        return StatusFile(status="stopped", reason=str(reason))
    except OSError as error:
        return StatusFile(status="stopped", reason=f"A file can't be written ({error}). Free some space.")
    return StatusFile(status="finished")


def track_status(folder: RunFolder, work: Callable[[], object]) -> StatusFile:
    """Do `work`, and record how it ended. A run that is killed or interrupted stays "running", with no lock."""

    def running() -> None:
        folder.save_status("running")
        try:
            work()
        except InputError as refusal:
            folder.save_status("stopped", str(refusal))
            raise

    ended = run_until_stopped(running)
    with suppress(OSError):
        folder.save_status(ended.status, ended.reason)
    return ended
