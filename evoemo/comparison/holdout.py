"""Playing the held-out scenarios: the check at the end of a run, or a full comparison."""

import json
from collections import defaultdict
from dataclasses import replace
from itertools import count
from typing import Any

from evoemo.comparison.results import load_comparison, summarise_comparison
from evoemo.documents import store
from evoemo.evaluation.cases import holdout_cases
from evoemo.evaluation.evaluator import Evaluator
from evoemo.models import LOGISTICS
from evoemo.negotiation import HOLDOUT_STAGE, AnyTranscript, Candidate
from evoemo.storage.folder import COMPARISON_FILES, RunFolder
from evoemo.storage.formats import Comparison, ComparisonPlan, People
from evoemo.storage.transcripts import save_transcripts


def _identity(plan: ComparisonPlan) -> dict[str, Any]:
    """Equal for plans that play and judge the same negotiations. It is never stored, so settings can be added."""
    unused: dict[str, Any] = dict.fromkeys(("search", "limits", "listings", "scenarios", "market", "sellers"), True)
    unused |= {"train": True, "probe": True, "columns": True, "bad_rows": True, "buyer": LOGISTICS, "seller": LOGISTICS}
    unused |= {"negotiation": {"mediator": LOGISTICS}, "honesty": {"judge": LOGISTICS}}
    unused["compare"] = True if plan.is_check else {"policies", "other_domains"}
    sellers = [one.model_dump(mode="json", exclude=LOGISTICS) for one in plan.experiment.seller_mix().values()]
    left_out: dict[str, Any] = {"experiment": unused, "prompts": {"builtin"}, "notes": True}
    whole = json.dumps(plan.model_dump(mode="json", exclude=left_out) | {"sellers": sellers})
    # A policy that another processor breeds again differs in its last digit.
    return dict(json.loads(whole, parse_float=lambda number: float(f"{float(number):.10g}")))


def _number(folder: RunFolder, plan: ComparisonPlan) -> int:
    """That of the same comparison if it was begun before, or else the first that is free."""
    plans, identity = folder.comparison_plans(), _identity(plan)
    unused = next(number for number in count(1) if number not in plans)
    return next((number for number, old in plans.items() if _identity(old) == identity), unused)


def find_comparison(folder: RunFolder, plan: ComparisonPlan) -> Comparison | None:
    return load_comparison(folder, _number(folder, plan), plan)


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
    path = folder.comparison_path(number)
    for name in COMPARISON_FILES[1:]:  # another plan, since deleted, may have had this number
        (path / name).unlink(missing_ok=True)
    store(path / "plan.json", plan)

    transcripts = _play_arms(evaluator, plan)
    save_transcripts(path / "transcripts.jsonl", transcripts)

    comparison = summarise_comparison(number, plan, transcripts, people)
    store(path / "result.json", comparison)
    return comparison
