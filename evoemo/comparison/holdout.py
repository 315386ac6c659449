"""Playing the held-out scenarios: the check at the end of a run, or a full comparison."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import count
from typing import Any

from evoemo.comparison import verdicts
from evoemo.documents import store
from evoemo.evaluation.cases import holdout_cases
from evoemo.evaluation.evaluator import Evaluator
from evoemo.models import LOGISTICS
from evoemo.negotiation import HOLDOUT_STAGE, AnyTranscript, Candidate
from evoemo.policy import OTHER
from evoemo.storage.folder import COMPARISON_FILES, RunFolder
from evoemo.storage.formats import Comparison, ComparisonPlan, People, Tally
from evoemo.storage.transcripts import save_transcripts


def _identity(plan: ComparisonPlan) -> dict[str, Any]:
    """Equal for plans that play and judge the same negotiations. It is never stored, so settings can be added."""
    unused: dict[str, Any] = dict.fromkeys(("search", "limits", "listings", "scenarios", "market", "sellers"), True)
    unused |= {"train": True, "probe": True, "columns": True, "bad_rows": True, "buyer": LOGISTICS, "seller": LOGISTICS}
    unused |= {"negotiation": {"mediator": LOGISTICS}, "honesty": {"judge": LOGISTICS}}
    unused["compare"] = True if plan.is_check else {"policies"}
    sellers = [one.model_dump(mode="json", exclude=LOGISTICS) for one in plan.experiment.seller_mix().values()]
    return plan.model_dump(mode="json", exclude={"experiment": unused, "prompts": {"builtin"}}) | {"sellers": sellers}


def _number(folder: RunFolder, plan: ComparisonPlan) -> int:
    """That of the same comparison if it was begun before, or else the first that is free."""
    plans, identity = folder.comparison_plans(), _identity(plan)
    unused = next(number for number in count(1) if number not in plans)
    return next((number for number, old in plans.items() if _identity(old) == identity), unused)


def find_comparison(folder: RunFolder, plan: ComparisonPlan) -> Comparison | None:
    return folder.comparison(_number(folder, plan))


def _play_arms(evaluator: Evaluator, plan: ComparisonPlan) -> list[AnyTranscript]:
    """Arms that are the same but for their names are played once, and share those negotiations."""
    cases = holdout_cases(plan.experiment, plan.scenarios, plan.repeats)
    unnamed = {name: _renamed(arm, "") for name, arm in plan.arms.items()}
    sources = {name: next(other for other in unnamed if unnamed[other] == arm) for name, arm in unnamed.items()}
    distinct, played = dict.fromkeys(sources.values()), defaultdict(list)
    evaluator.progress.planned -= (len(sources) - len(distinct)) * len(cases)
    for one in evaluator.play(HOLDOUT_STAGE, [_renamed(plan.arms[name], name) for name in distinct], cases):
        played[one.policy].append(one)
    return [
        replace(one, id=f"{HOLDOUT_STAGE}/{name}/{number}", policy=name)
        for name, source in sources.items()
        for number, one in enumerate(played[source])
    ]


def _renamed(arm: Candidate, name: str) -> Candidate:
    return replace(arm, policy=arm.policy.model_copy(update={"id": name, "trained_with": {}, "trained_on": ()}))


def run_comparison(
    folder: RunFolder, evaluator: Evaluator, plan: ComparisonPlan, people: People | None = None
) -> Comparison:
    number = _number(folder, plan)
    path, experiment = folder.comparison_path(number), plan.experiment
    for name in COMPARISON_FILES[1:]:  # another plan, since deleted, may have had this number
        (path / name).unlink(missing_ok=True)
    store(path / "plan.json", plan)

    transcripts = _play_arms(evaluator, plan)
    save_transcripts(path / "transcripts.jsonl", transcripts)

    scorer, seen = experiment.scorer(), defaultdict[str, list[verdicts.Observation]](list)
    for transcript in transcripts:
        seen[transcript.policy].append(verdicts.observe(transcript, scorer))
    if evolved := plan.arms.get("evolved"):
        apart = [name for name, arm in plan.arms.items() if arm.rival != evolved.rival]  # they meet another seller
        pairs = {name: (seen["evolved"], arm) for name, arm in seen.items() if name not in ("evolved", *apart)}
    else:
        pairs = {name: (arm, seen["vanilla"]) for name, arm in seen.items() if name != "vanilla"}
    comparison = Comparison(
        number=number,
        kind=plan.kind,
        reference="evolved" if evolved else "vanilla",
        policy=evolved.policy.id if evolved else None,
        game=experiment.game,
        role=experiment.lead,
        objective=experiment.objective,
        source=plan.source,
        buyer=experiment.buyer.label,
        sellers=tuple(experiment.seller_mix()),
        conditions=scorer.game.conditions(),
        judge=experiment.honesty.label if experiment.audits else None,
        minimum=experiment.honesty.minimum,
        scenarios=len(plan.scenarios),
        repeats=plan.repeats,
        correction=experiment.compare.correction,
        arms={name: verdicts.summarise_arm(arm, seen["vanilla"]) for name, arm in seen.items()},
        versus=verdicts.compare_pairs(pairs, experiment.compare.correction),
        trades=tuple(verdicts.measure_tradeoff(seen, *step, experiment.lead) for step in plan.steps),
        spillover={
            name: verdicts.paired_difference(seen[name], alone, "others")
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
    store(path / "result.json", comparison)
    return comparison
