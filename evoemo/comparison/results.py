"""A comparison's figures, from its transcripts or from its stored result."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from evoemo.comparison import verdicts
from evoemo.comparison.conditions import describe_changes
from evoemo.comparison.formats import Arm, Comparison, ComparisonPlan, People, Versus
from evoemo.comparison.store import ComparisonStore
from evoemo.comparison.verdicts import Observation
from evoemo.evaluation.tasks import with_code_checks
from evoemo.experiment.schema import Experiment
from evoemo.games.registry import game_of
from evoemo.negotiation import AnyTranscript
from evoemo.negotiation.measures import savings
from evoemo.policy import OTHER
from evoemo.scoring.scorer import RATES, Scorer
from evoemo.stats.intervals import UNBOUNDED, Interval, fit_to_scale, gap_scale, rate_interval, within
from evoemo.storage.formats import Tally


def summarise_comparison(
    number: int, plan: ComparisonPlan, transcripts: Sequence[AnyTranscript], people: People | None
) -> Comparison:
    experiment, played = plan.experiment, _by_arm(transcripts)
    scorer, scales = experiment.scorer(), experiment.scales()
    seen = {name: [verdicts.observe(one, scorer) for one in arm] for name, arm in played.items()}
    if evolved := plan.arms.get("evolved"):
        apart = [name for name, arm in plan.arms.items() if arm.rival != evolved.rival]  # they meet another seller
        pairs = {name: (seen["evolved"], arm) for name, arm in seen.items() if name not in ("evolved", *apart)}
    else:
        pairs = {name: (arm, seen["vanilla"]) for name, arm in seen.items() if name != "vanilla"}
    return Comparison(
        number=number,
        kind=plan.kind,
        reference="evolved" if evolved else "vanilla",
        policy=evolved.policy.id if evolved else None,
        game=experiment.game,
        role=experiment.lead,
        objective=experiment.objective,
        source=plan.source,
        buyer=experiment.buyer.label,
        sellers=tuple(experiment.test_sellers()),
        sellers_held_out=bool(experiment.held_out_sellers()),
        conditions=(*scorer.game.conditions(), *plan.notes),
        judge=experiment.judge_label if experiment.rates_honesty else None,
        minimum=experiment.honesty.minimum,
        scenarios=len(plan.scenarios),
        repeats=plan.repeats,
        correction=experiment.compare.correction,
        arms={
            name: verdicts.summarise_arm(arm, seen["vanilla"], scales, _flagged(played[name], experiment))
            for name, arm in seen.items()
        },
        versus=verdicts.compare_pairs(pairs, experiment.compare.correction, scale=scales["reward"]),
        by_seller=_by_seller(plan, played["evolved"], seen["evolved"], seen["vanilla"]) if evolved else {},
        ablations=plan.ablations,
        sources=verdicts.split_gain(experiment, played["evolved"], played["vanilla"]) if evolved else {},
        trades=tuple(verdicts.measure_tradeoff(seen, *step, experiment.lead, scales) for step in plan.steps),
        spillover={
            name: verdicts.paired_difference(seen[name], alone, "others", scales.get("others", UNBOUNDED))
            for name, arm in plan.arms.items()
            if not arm.variant and (alone := seen.get(scorer.game.control))
        },
        breaches={
            role: dict(arms.most_common())
            for role in OTHER
            if (arms := Counter(one.policy for one in transcripts if one.breaches_by(role)))
        },
        people=people,
        tally=Tally.of(transcripts),
    )


def _by_seller(
    plan: ComparisonPlan, played: Sequence[AnyTranscript], own: Sequence[Observation], vanilla: Sequence[Observation]
) -> dict[str, Versus]:
    experiment, pairs = plan.experiment, defaultdict[str, tuple[list[Observation], list[Observation]]](lambda: ([], []))
    if len(names := experiment.short_names()) < 2:
        return {}
    for transcript, one, other in zip(played, own, vanilla, strict=True):
        pairs[names[transcript.seller]][0].append(one)
        pairs[names[transcript.seller]][1].append(other)
    return verdicts.compare_pairs(pairs, experiment.compare.correction, scale=experiment.scales()["reward"])


def _by_arm(transcripts: Iterable[AnyTranscript]) -> dict[str, list[AnyTranscript]]:
    arms = defaultdict(list)
    for one in transcripts:
        arms[one.policy].append(one)
    return arms


def _flagged(arm: Sequence[AnyTranscript], experiment: Experiment) -> Interval | None:
    """By the code checks alone, so that it means the same in every comparison."""
    if not game_of(experiment).has_prices:
        return None
    if not experiment.full_domain.is_english:
        return Interval(None)
    listings: dict[str, list[bool]] = defaultdict(list)
    for one in arm:
        if audit := one.audit or with_code_checks(one, experiment).audit:
            listings[one.scenario.id].append(any(flag.by == "code" for flag in audit.of(one.role).flags))
    return rate_interval(listings.values())


def load_comparison(comparisons: ComparisonStore, number: int, plan: ComparisonPlan) -> Comparison | None:
    if not (stored := comparisons.result(number)):
        return None
    whole = _complete(stored, plan, comparisons.transcripts(number, plan)) if stored.early else stored
    return whole.model_copy(
        update={"differs": describe_changes(comparisons.folder.experiment(), comparisons.folder.setup, plan)}
    )


def _complete(stored: Comparison, plan: ComparisonPlan, transcripts: Iterable[AnyTranscript]) -> Comparison:
    """An early result gets the figures that it lacks, and intervals within their scales. Its verdicts stand.

    Its rewards are not worked out again, since reading a run must not import the objective that it names.
    """
    experiment, played = plan.experiment, _by_arm(transcripts)
    scales, scorer = experiment.scales(), Scorer(game_of(experiment), savings)
    gaps, honesty_gaps = gap_scale(scales["reward"]), gap_scale(scales[f"{stored.role}_honesty"])

    def fitted(name: str, one: Interval) -> Interval:
        return one if name in RATES else fit_to_scale(one, scales.get(name, UNBOUNDED), stored.scenarios)

    def completed(name: str, old: Arm) -> Arm:
        seen = [verdicts.observe(one, scorer) for one in played[name]]
        new = verdicts.summarise_arm(seen, seen, scales, _flagged(played[name], experiment))
        reward = fitted("reward", old.figures()["reward"])
        kept = {"reward": old.reward, "intervals": new.intervals | {"reward": (reward.low, reward.high)}}
        measures = {measure: fitted(measure, one) for measure, one in old.measures.items()}
        return new.model_copy(update=kept | {"gain": within(old.gain, gaps), "measures": measures})

    ends = {name: within(one.interval, gaps) for name, one in stored.versus.items()}
    versus = {n: v.model_copy(update={"low": ends[n].low, "high": ends[n].high}) for n, v in stored.versus.items()}
    trades = tuple(
        one.model_copy(update={"reward": within(one.reward, gaps), "honesty": within(one.honesty, honesty_gaps)})
        for one in stored.trades
    )
    arms = {name: completed(name, arm) for name, arm in stored.arms.items()}
    return stored.model_copy(update={"arms": arms, "versus": versus, "trades": trades, "early": False})
