"""`evoemo compare`: a run's policy, or none, against the baselines on held-out scenarios."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median
from typing import Any

from evoemo.comparison.arms import explained, load_arm, make_plan
from evoemo.comparison.conditions import refuse_idle_changes
from evoemo.comparison.formats import Comparison, ComparisonPlan, People
from evoemo.comparison.holdout import find_comparison, run_comparison
from evoemo.errors import InputError, log
from evoemo.evaluation.cost import open_embedder
from evoemo.evaluation.evaluator import Evaluator
from evoemo.evaluation.progress import Progress
from evoemo.experiment.loading import apply_overrides, differences
from evoemo.experiment.overrides import Overrides
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sources import edited_code, edited_prompts, read_prompts
from evoemo.games.registry import game_of
from evoemo.market import BaseScenario
from evoemo.market.dialogues import PLAUSIBLE_SHARES, CorpusDialogue, dialogues_of
from evoemo.market.sources import Unavailable
from evoemo.market.substitutes import Embed
from evoemo.models import Entry, read_entries
from evoemo.policy import Policy
from evoemo.storage.folder import sole_writer
from evoemo.storage.formats import Setup, StatusFile
from evoemo.storage.reopening import reopen
from evoemo.text import join_names
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.evolve.formats import SearchResult
from evoemo.workflows.evolve.learned import Learned
from evoemo.workflows.lifecycle import run_until_stopped, track_status, warn_if_begun_earlier

_FIXED = (
    "search",
    "sweep",
    "holdout_sellers",
    "scenarios.train",
    "game",
    "role",
    "buyer.instructions",
    "seller.instructions",
    "states",
    "domain",
)


@dataclass(frozen=True)
class ComparisonOutcome:
    ended: StatusFile
    comparison: Comparison | None
    looks: int

    def summary(self) -> dict[str, Any]:
        figures = self.comparison.summary() if self.comparison else {"arms": {}, "versus": {}}
        return {"status": self.ended.status, "reason": self.ended.reason, "looks": self.looks, **figures}


def compare_run(
    folder: SearchFolder, overrides: Overrides, progress: Progress, *, explain: bool = False
) -> ComparisonOutcome:
    with sole_writer(folder.path):
        setup, old, result = folder.setup, folder.experiment(), folder.result()
        if setup.searches and not result:
            raise InputError(
                f"{folder.path} has not chosen its policy yet. Finish it with `evoemo resume {folder.path}`."
            )
        if explain and not result:
            raise InputError(f"{folder.path} has no evolved policy to explain. Leave out --explain.")
        follows = {"negotiation.max_turns": None} if old.negotiation.has_default_turns else {}
        refuse_idle_changes(old, experiment := apply_overrides(old, {**follows, **overrides}))
        experiment = reopen(folder, experiment, reads_prompts=True)
        folder.check_journal()
        paid: list[Entry] = []
        try:
            embed = open_embedder(experiment, read_entries(folder.journal), paid)
            plan = plan_comparison(setup, old, experiment, result, embed)
            plan = explained(plan, _likeliest_fixed(folder, experiment)) if explain else plan
        finally:
            folder.add_to_journal(paid)
        if find_comparison(folder.comparisons, plan):
            for key in (key for key in differences(old, experiment) if key.endswith(".api_base")):
                log.warning(
                    "This comparison is finished, so nothing was sent to the new %s. If that server has another "
                    "model, give its side another name, as in --set seller.name=v2.",
                    key,
                )
            return _outcome(folder, plan, StatusFile(status="finished"))
        if not all(map(folder.comparisons.result, folder.comparisons.plans())):
            warn_if_begun_earlier(folder, experiment)
        with closing(Evaluator(experiment, plan.prompts, progress)) as evaluator:
            return play_plan(folder, evaluator, plan)


def _likeliest_fixed(folder: SearchFolder, experiment: Experiment) -> list[str]:
    """The fixed state that the training negotiations favour. Without any to go by, all."""
    best = Learned(folder, folder.experiment(), folder.last_checkpoint()).best_fixed()
    return [best] if best else [*experiment.state_names]


def play_plan(folder: SearchFolder, evaluator: Evaluator, plan: ComparisonPlan) -> ComparisonOutcome:
    planned = len(plan.arms) * len(plan.scenarios) * plan.repeats
    log.info("%d arms on %d held-out scenarios: %d negotiations.", len(plan.arms), len(plan.scenarios), planned)

    def work() -> None:
        with evaluator.journalling(folder, planned):
            evaluator.announce("The comparison", plan.scenarios, planned)
            run_comparison(folder.comparisons, evaluator, plan, _people_on(plan))

    return _outcome(folder, plan, run_until_stopped(work) if folder.setup.searches else track_status(folder, work))


def _outcome(folder: SearchFolder, plan: ComparisonPlan, ended: StatusFile) -> ComparisonOutcome:
    looks = sum(folder.comparisons.result(number) is not None for number in folder.comparisons.plans())
    return ComparisonOutcome(ended, find_comparison(folder.comparisons, plan), looks)


def plan_comparison(
    setup: Setup, old: Experiment, experiment: Experiment, result: SearchResult | None, embed: Embed
) -> ComparisonPlan:
    changes = differences(old, experiment)
    for key in changes:
        if key.startswith(_FIXED):
            raise InputError(f"A comparison can't change {key}, which belongs to the search. Start a new run for that.")
    if experiment.held_out_sellers() and not (result and old.seller_mix().keys() == experiment.seller_mix().keys()):
        experiment = experiment.model_copy(update={"holdout_sellers": 0})  # no search met this pool, so all of it plays
    source, scenarios = setup.source, setup.holdout[: experiment.scenarios.holdout]
    if experiment.scenarios.holdout > old.scenarios.holdout or _sampling(old) != _sampling(experiment):
        source, scenarios = _redraw(setup, experiment, "listings" in changes, embed)
    if not scenarios:
        raise InputError("There are no held-out scenarios. Ask for some with --set scenarios.holdout=40.")
    others, notes = {}, list[str]()
    for file in map(Path, experiment.compare.policies):
        name, policy = load_arm(file, experiment)
        if policy.role != experiment.lead:
            raise InputError(f"compare.policies: {file} is a {policy.role}'s, but these arms are {experiment.lead}s.")
        while name in others:
            name += "+"
        others[name] = policy
        notes += _notes_on(name, policy, experiment, scenarios)
    taken = {"source": source, "holdout": scenarios, "prompts": read_prompts(experiment, (old, setup.prompts))}
    taken |= {"adapters": experiment.adapters(), "code": experiment.code()}
    edited = [
        *edited_prompts(old, setup.prompts),
        *(f"The code of {name}" for name in edited_code(experiment, setup.code)),
    ]
    for what in edited:
        log.warning("%s has changed since the run began. This comparison is of the new version.", what)
    return make_plan(setup.model_copy(update=taken), experiment, result, others).model_copy(update={"notes": (*notes,)})


def _notes_on(name: str, policy: Policy, experiment: Experiment, scenarios: Iterable[BaseScenario]) -> Iterator[str]:
    """They stand in the caption of every figure."""
    domain = experiment.full_domain
    own = {"domain": domain.name, "currency": domain.currency, "language": domain.language}
    if unlike := [f"the {key} {getattr(policy, key)}" for key, value in own.items() if getattr(policy, key) != value]:
        yield f"“{name}” was evolved for {join_names(unlike)}"
    if shared := {scenario.id for scenario in scenarios}.intersection(policy.trained_on):
        log.warning("%s was trained on %d of these listings, which may flatter it.", name, len(shared))
        yield f"“{name}” was trained on {len(shared)} of them, which may flatter it"


def _sampling(experiment: Experiment) -> object:
    """All that decides what the held-out scenarios are, but their number."""
    settings = experiment.scenario_settings().model_dump(exclude={"holdout", "holdout_at_least"})
    return settings, game_of(experiment).sampling()


def _redraw(setup: Setup, experiment: Experiment, moved: bool, embed: Embed) -> tuple[str, tuple[BaseScenario, ...]]:
    pool, wanted = game_of(experiment).scenarios(), experiment.scenarios.holdout
    if not moved and pool.name != setup.source:
        raise InputError(
            f"The run used {setup.source}, but listings: {experiment.listings} now gives {pool.name}. "
            "Make the first available again, or choose a source with --set listings=…"
        )
    unseen = pool.unseen(set(setup.trained_on), wanted)
    if len(unseen) < experiment.scenarios.fewest_held_out:
        raise InputError(
            f"scenarios.holdout is {wanted}, but {pool.name} has only {len(unseen)} listings that the run didn't "
            "train on. Lower it, and add --set compare.repeats=2 for more negotiations."
        )
    return pool.name, pool.prepare(unseen, embed)


def _people_on(plan: ComparisonPlan) -> People | None:
    listings = plan.experiment.listings
    if not (game := game_of(plan.experiment)).has_prices or game.conditions() or plan.experiment.role != "buyer":
        return None
    if not plan.experiment.full_domain.is_marketplace:
        return None
    try:
        wanted = {scenario.id for scenario in plan.scenarios}
        return summarise_dialogues(one for one in dialogues_of(listings, plan.source) if one.scenario in wanted)
    except (Unavailable, InputError, OSError):  # the run has moved to a machine without the source
        return None


def summarise_dialogues(dialogues: Iterable[CorpusDialogue]) -> People | None:
    if not (held := list(dialogues)):
        return None
    low, high = PLAUSIBLE_SHARES
    shares = [one.price_share for one in held if one.price_share and low <= one.price_share <= high]
    return People(
        listings=len({one.scenario for one in held}),
        dialogues=len(held),
        deal_rate=fmean(one.deal for one in held),
        price_share=median(shares) if shares else None,
        turns=fmean(one.turns for one in held),
    )
