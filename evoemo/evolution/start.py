"""Starting a run, and going on with one."""

from contextlib import ExitStack, closing
from pathlib import Path

from evoemo.comparison.compare import ComparisonOutcome, plan_comparison, play_plan
from evoemo.errors import InputError, log
from evoemo.evaluation.cost import check_prices, open_embedder
from evoemo.evaluation.evaluator import Evaluator
from evoemo.evaluation.progress import Progress
from evoemo.evolution.edits import adopt_edits, generation_means
from evoemo.evolution.loop import EvolutionLoop
from evoemo.evolution.warm_start import load_warm_start
from evoemo.experiment.bots import require_instructions
from evoemo.experiment.conflicts import cautions
from evoemo.experiment.loading import NamedExperiment, apply_overrides, differences
from evoemo.experiment.overrides import Overrides
from evoemo.experiment.precision import fix_precision
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sources import check_objective, read_prompts
from evoemo.games.registry import game_of
from evoemo.market.substitutes import Embed
from evoemo.models import LOGISTICS, Entry
from evoemo.storage.folder import RunFolder, sole_writer
from evoemo.storage.formats import Setup, StatusFile
from evoemo.storage.reopening import reopen
from evoemo.storage.status import track_status

_WITH_MODELS = ("buyer", "seller", "sellers", "negotiation", "honesty", "market")


def prepare_setup(loaded: NamedExperiment, embed: Embed | None = None, *, searches: bool = True) -> Setup:
    """Read all that the experiment names. Without `embed` it makes no call and runs no code, to check or estimate."""
    experiment, imports = loaded.experiment, embed is not None
    check_objective(experiment, imports=imports)
    require_instructions(experiment, imports=imports)
    for caution in cautions(experiment):
        log.warning("%s", caution)
    prompts = read_prompts(experiment)
    start, seen = load_warm_start(experiment, imports=imports)
    pool = game_of(experiment).scenarios()
    train, holdout = pool.split(experiment.scenarios, seen)
    if searches and len(train) < (markets := len(experiment.market.kinds())):
        raise InputError(f"The mix has {markets} markets, but scenarios.train is {len(train)}. Raise it.")
    return Setup(
        name=loaded.name,
        source=pool.name,
        train=pool.prepare(train, embed),
        holdout=pool.prepare(holdout, embed),
        prompts=prompts,
        searches=searches,
        adapters=experiment.adapters(),
        code=experiment.code(),
        inherited=start.genomes,
        prior=start.prior,
        trained_on=tuple(sorted(seen | {scenario.id for scenario in train})),
        temperature_ends={role: 0 for role in experiment.roles if not experiment.gets_temperature(role)},
    )


def start_run(loaded: NamedExperiment, folder: RunFolder, progress: Progress) -> StatusFile:
    experiment, paid = loaded.experiment, list[Entry]()
    if experiment.sweep:
        raise InputError(f"{loaded.name} is a sweep. Run it with `evoemo sweep`, or once with --set sweep=null.")
    setup = prepare_setup(loaded, open_embedder(experiment, (), paid))
    experiment = fix_precision(experiment)
    counts, noun = (len(setup.train), len(setup.holdout)), game_of(experiment).words.scenario
    about = experiment.vocabulary()(f"{noun}s. {experiment.describe_sides(setup.source)}")
    log.info("%d training and %d held-out %s", *counts, about)
    with closing(Evaluator(experiment, setup.prompts, progress)) as evaluator, folder.create(experiment, setup, paid):
        log.info("The run is kept in %s.", folder.path)
        return track_status(folder, lambda: EvolutionLoop(folder, experiment).run(evaluator))


def start_baselines(loaded: NamedExperiment, folder: RunFolder, progress: Progress) -> ComparisonOutcome:
    """Makes a run that has no search, and compares the baselines in it."""
    experiment, paid = loaded.experiment, list[Entry]()
    setup = prepare_setup(loaded, embed := open_embedder(experiment, (), paid), searches=False)
    experiment = fix_precision(experiment)
    plan = plan_comparison(setup, experiment, experiment, None, embed)
    with closing(Evaluator(experiment, plan.prompts, progress)) as evaluator, folder.create(experiment, setup, paid):
        log.info("The comparison is kept in %s.", folder.path)
        return play_plan(folder, evaluator, plan)


def resume_run(folder: RunFolder, overrides: Overrides, progress: Progress) -> StatusFile:
    with sole_writer(folder.path), ExitStack() as resources:
        old = folder.experiment()
        experiment = apply_overrides(old, overrides)
        refuse_changes(folder.path, differences(old, experiment))
        if not folder.setup.searches:
            raise InputError(f"{folder.path} has no search. Go on with `evoemo compare {folder.path}`.")
        experiment = reopen(folder, experiment)
        check_prices(experiment)
        folder.check_journal()
        loop = EvolutionLoop(folder, experiment)
        evaluator = None
        if loop.has_work():
            refuse_other_weights(folder.setup, experiment)
            adopt_edits(folder, experiment, generation_means(folder, experiment))
            evaluator = resources.enter_context(closing(Evaluator(experiment, folder.setup.prompts, progress)))
        else:
            log.info("The run is finished. To extend it, raise search.generations, and any limit that ended it.")

        def work() -> None:
            folder.save_experiment(experiment)
            if evaluator:
                loop.run(evaluator)
            elif loop.result:
                folder.save_winners(loop.result)

        return track_status(folder, work)


def refuse_other_weights(setup: Setup, experiment: Experiment) -> None:
    now = experiment.adapters()
    for place in (place for place, digest in setup.adapters.items() if now.get(place) != digest):
        raise InputError(
            f"{experiment.models()[place].model} no longer holds the weights that this run began with. Put them back, "
            "or start a new run."
        )


def is_logistics(key: str) -> bool:
    """Whether it is a limit, or says how a model or a bot is reached."""
    parts = key.split(".")
    if "http" in parts[1:3]:  # the method differs too whenever a side becomes an endpoint, or stops being one
        return parts[parts.index("http") + 1 :] not in ([], ["method"])
    return parts[0] in ("limits", "compare") or (parts[0] in _WITH_MODELS and not LOGISTICS.isdisjoint(parts[1:3]))


def refuse_changes(path: Path, keys: list[str]) -> None:
    """Only limits, and how models are reached, may change in a run that has begun."""
    for key in keys:
        if not (is_logistics(key) or key in ("search.generations", "search.patience")):
            raise InputError(
                f"A resume can't change {key}: the generations would no longer be comparable. Start a new run "
                f"from this population with `evoemo evolve EXPERIMENT --set search.start_from={path}`."
            )
