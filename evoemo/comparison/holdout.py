"""Playing the held-out scenarios: the check at the end of a run, or a full comparison."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from evoemo.comparison.formats import Comparison, ComparisonPlan, People
from evoemo.comparison.results import load_comparison, summarise_comparison
from evoemo.comparison.store import FILES, ComparisonStore
from evoemo.documents import store
from evoemo.evaluation.cases import holdout_cases
from evoemo.evaluation.evaluator import Evaluator
from evoemo.models import LOGISTICS
from evoemo.negotiation import HOLDOUT_STAGE, AnyTranscript, Candidate, Match
from evoemo.storage.transcripts import save_transcripts


def _identity(plan: ComparisonPlan, *, arms: bool = True) -> dict[str, Any]:
    """Equal for plans that play and judge the same negotiations. It is never stored, so settings can be added."""
    unused: dict[str, Any] = dict.fromkeys(("search", "limits", "listings", "scenarios", "market", "sellers"), True)
    unused |= {"train": True, "probe": True, "columns": True, "bad_rows": True, "buyer": LOGISTICS, "seller": LOGISTICS}
    unused |= {"redteam": True, "harden": True, "negotiation": {"mediator": LOGISTICS}, "honesty": {"judge": LOGISTICS}}
    unused["compare"] = True if plan.is_check or not arms else {"policies", "other_domains"}
    sellers = [one.model_dump(mode="json", exclude=LOGISTICS) for one in plan.experiment.seller_mix().values()]
    left_out: dict[str, Any] = {"experiment": unused, "prompts": {"builtin"}, "notes": True}
    left_out |= {} if arms else dict.fromkeys(("kind", "arms", "steps", "ablations"), True)
    whole = json.dumps(plan.model_dump(mode="json", exclude=left_out) | {"sellers": sellers})
    # A policy that another processor breeds again differs in its last digit.
    return dict(json.loads(whole, parse_float=lambda number: float(f"{float(number):.10g}")))


def meet_alike(one: ComparisonPlan, other: ComparisonPlan) -> bool:
    """Whether their arms meet the same scenarios under the same conditions."""
    return _identity(one, arms=False) == _identity(other, arms=False)


def _number(stored: ComparisonStore, plan: ComparisonPlan) -> int:
    """That of the same comparison if it was begun before, or else the first that is free."""
    plans, identity = stored.plans(), _identity(plan)
    unused = next(number for number in count(1) if number not in plans)
    return next((number for number, old in plans.items() if _identity(old) == identity), unused)


def find_comparison(stored: ComparisonStore, plan: ComparisonPlan) -> Comparison | None:
    return load_comparison(stored, _number(stored, plan), plan)


def _play_arms(stored: ComparisonStore, evaluator: Evaluator, plan: ComparisonPlan) -> list[AnyTranscript]:
    """Arms that are the same but for their names are played once, here or in an earlier comparison."""
    cases, earlier = holdout_cases(plan.experiment, plan.scenarios, plan.repeats), [*_stored_arms(stored, plan)]
    unnamed = {name: _renamed(arm, "") for name, arm in plan.arms.items()}
    sources = {name: next(other for other in unnamed if unnamed[other] == arm) for name, arm in unnamed.items()}
    played, matches = dict[str, list[AnyTranscript]](), list[Match]()
    for name in dict.fromkeys(sources.values()):
        played[name] = max((own[: len(cases)] for arm, own in earlier if arm == unnamed[name]), key=len, default=[])
        arm, left = _renamed(plan.arms[name], name), range(len(played[name]), len(cases))
        matches += [cases[number].match(HOLDOUT_STAGE, arm, number) for number in left]
    evaluator.progress.planned -= len(sources) * len(cases) - len(matches)
    for one in evaluator.play_matches(HOLDOUT_STAGE, matches):
        played[one.policy].append(one)
    return [
        replace(one, id=f"{HOLDOUT_STAGE}/{name}/{number}", policy=name)
        for name, source in sources.items()
        for number, one in enumerate(played[source])
    ]


def _stored_arms(stored: ComparisonStore, plan: ComparisonPlan) -> Iterator[tuple[Candidate, list[AnyTranscript]]]:
    """Those that met the same scenarios under the same conditions, each with its negotiations."""
    conditions = _identity(plan, arms=False)
    for number, old in stored.plans().items():
        if _identity(old, arms=False) == conditions and stored.result(number):
            played = [*stored.transcripts(number, old)]
            for name, arm in old.arms.items():
                yield _renamed(arm, ""), [one for one in played if one.policy == name]


def _renamed(arm: Candidate, name: str) -> Candidate:
    return replace(arm, policy=arm.policy.model_copy(update={"id": name, "trained_with": {}, "trained_on": ()}))


def run_comparison(
    stored: ComparisonStore, evaluator: Evaluator, plan: ComparisonPlan, people: People | None = None
) -> Comparison:
    number = _number(stored, plan)
    path = stored.path(number)
    for name in FILES[1:]:  # another plan, since deleted, may have had this number
        (path / name).unlink(missing_ok=True)
    store(path / "plan.json", plan)

    transcripts = _play_arms(stored, evaluator, plan)
    save_transcripts(path / "transcripts.jsonl", transcripts)

    comparison = summarise_comparison(number, plan, transcripts, people)
    store(path / "result.json", comparison)
    return comparison
