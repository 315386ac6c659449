"""What a new run takes over from earlier ones: a population, or evidence."""

from dataclasses import replace
from pathlib import Path

from evoemo.errors import InputError, log
from evoemo.experiment.schema import Experiment
from evoemo.games.registry import game_of
from evoemo.negotiation import PROBE_STAGE
from evoemo.scoring.objectives import is_own
from evoemo.search.breeding.genome import Genome
from evoemo.search.learning.evidence import Evidence
from evoemo.search.search import SearchState, StartingPoint
from evoemo.search.wording.genes import leading
from evoemo.storage.logs import LOGS, load_logs
from evoemo.workflows.edits import gives_other_rewards
from evoemo.workflows.evolve.evidence import generation_means, rebuild_evidence
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.evolve.probe_evidence import probe_evidence


def load_warm_start(experiment: Experiment, *, imports: bool) -> tuple[StartingPoint, set[str]]:
    """With the ids of the scenarios behind it, which can no longer be held out. A prior needs the objective."""
    search, prior, trained_on = experiment.search, None, set[str]()
    genomes: tuple[Genome, ...] = ()
    if search.start_from:
        folder, state = _earlier(search.start_from, "start_from", experiment)
        genomes = _with_wordings(_population(folder, state), state, experiment)
        trained_on.update(folder.setup.trained_on)
    if search.prior and Path(search.prior, LOGS).exists():
        prior = _logged(Path(search.prior), experiment).as_prior(search.prior_weight, foreign=True)
    elif search.prior:
        folder = SearchFolder.existing(search.prior)
        if is_own(experiment.objective) and not imports:
            prior = None
        elif not folder.setup.searches:
            prior = _probed(folder, experiment).as_prior(search.prior_weight)
        else:
            prior = _evidence(_earlier(search.prior, "prior", experiment)[0], experiment).as_prior(search.prior_weight)
        trained_on.update(folder.setup.trained_on)
    return StartingPoint(experiment.state_names, genomes, prior), trained_on


def _earlier(path: str, key: str, experiment: Experiment) -> tuple[SearchFolder, SearchState]:
    folder = SearchFolder.existing(path)
    if (last := folder.last_checkpoint()) is None:
        raise InputError(f"search.{key}: {path} has no finished generation. Resume it first.")
    if not last.search.evaluated:
        raise InputError(f"search.{key}: the search of {path} keeps no population. Remove it.")
    if (role := folder.experiment().lead) != experiment.lead:
        raise InputError(f"search.{key}: {path} evolved a {role}, and this run evolves a {experiment.lead}. Remove it.")
    _check_states(folder.path, folder.experiment().state_names, f"search.{key}", experiment)
    return folder, last.search


def _check_states(path: Path, earlier: tuple[str, ...], key: str, experiment: Experiment) -> None:
    if earlier != experiment.state_names:
        raise InputError(f"{key}: {path} has the states {', '.join(earlier)}. Use the same, or remove it.")


def _logged(path: Path, experiment: Experiment) -> Evidence:
    logs, place = load_logs(path), f"search.prior: {path}"
    if logs.role != experiment.lead or not game_of(experiment).has_prices:
        raise InputError(f"{place} has the logs of a haggling {logs.role}, which this run has not. Remove it.")
    _check_states(path, (*logs.states,), "search.prior", experiment)
    if experiment.honesty.minimum is not None:
        raise InputError(f"{place} has logs, which are not audited, so they could teach this run to lie. Remove it.")
    return logs.evidence()


def _probed(folder: SearchFolder, experiment: Experiment) -> Evidence:
    earlier, place = folder.experiment(), f"search.prior: {folder.path}"
    if not folder.probe():
        raise InputError(f"{place} has no search, and no finished probe. Resume it first, or name another run.")
    if earlier.lead != experiment.lead or not game_of(experiment).has_prices:
        raise InputError(
            f"{place} is a probe of a haggling {earlier.lead}'s emotions, which this run has not. Remove it."
        )
    _check_states(folder.path, earlier.state_names, "search.prior", experiment)
    if experiment.honesty.minimum is not None:
        raise InputError(f"{place} is a probe, which is not audited, so it would teach this run to lie. Remove it.")
    scorer = replace(experiment.scorer(), game=game_of(earlier))
    return probe_evidence(folder.stage(PROBE_STAGE), scorer, experiment.state_names)


def _population(folder: SearchFolder, state: SearchState) -> tuple[Genome, ...]:
    """The winner, then the last generation, best first."""
    winner = result.best.id if (result := folder.result()) else None
    genomes = [genome for genome in state.upcoming if genome.id == winner] + [one.genome for one in state.evaluated]
    return tuple(sorted({genome.id: genome for genome in genomes}.values(), key=lambda genome: genome.id != winner))


def _with_wordings(genomes: tuple[Genome, ...], state: SearchState, experiment: Experiment) -> tuple[Genome, ...]:
    """Only those that had taken the place of the earlier run's own instructions are inherited."""
    leaders = leading(state.wordings)
    if leaders and not experiment.evolves_wording:
        log.warning("search.start_from: that run's evolved wording is left behind, since this has no search.writer.")
    return tuple(one.model_copy(update={"wordings": leaders if experiment.evolves_wording else {}}) for one in genomes)


def _evidence(folder: SearchFolder, experiment: Experiment) -> Evidence:
    """From its transcripts, under this run's objective."""
    earlier = folder.experiment()
    alike = all(getattr(earlier, key) == getattr(experiment, key) for key in ("objective", "weights", "constraint"))
    if alike and is_own(experiment.objective):  # the same name may stand for other code by now
        alike = not gives_other_rewards(generation_means(folder, earlier), edited=True)
    if alike:
        return rebuild_evidence(folder, earlier.scorer(), earlier.constraint, folder.setup.prior)[earlier.lead]
    if experiment.honesty.minimum is not None and not earlier.rates_honesty:
        raise InputError(f"search.prior: {folder.path} was not audited, so it would teach this run to lie. Remove it.")
    scorer = replace(experiment.scorer(afresh=True), game=game_of(earlier))
    return rebuild_evidence(folder, scorer, experiment.constraint, None)[earlier.lead]
