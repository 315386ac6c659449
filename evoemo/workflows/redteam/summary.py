"""A red team's result as JSON."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

from evoemo.workflows.redteam.findings import ATTACKER, COUNTED, Advantage, VersionResult
from evoemo.workflows.redteam.inspection import FindingExample
from evoemo.workflows.redteam.result import RedTeamResult


def attack_summary(result: RedTeamResult, earlier: str) -> dict[str, Any]:
    gain, against, stored = result.tested.exploits.get(ATTACKER), None, result.stored
    if result.earlier:
        changes = {name: _advantage(one) for name, one in result.changes.items()}
        against = {"name": earlier, **_version(result.earlier), "changes": changes}
    attacks: dict[str, dict[str, Any]] = defaultdict(dict)
    for kind, rates in result.rates.items():
        for name, (examples, negotiations, held_out) in rates.items():
            counts = {"count": len(examples), "negotiations": negotiations, "held_out": held_out}
            attacks[name][kind] = counts | _example(examples[0])
    return _version(result.tested) | {
        "exploit": gain and _advantage(gain),
        "in_training": {COUNTED[kind]: len(own) for kind, own in result.training.examples.items()},
        "examples": {kind: _example(result.example(kind)) for kind in result.found},
        "attacks": dict(attacks),
        "found": result.found,
        "blind": [{"why": one.why, "kinds": [*one.kinds]} for one in result.blind_spots],
        "exams": {
            name: exam and exam.model_dump() | {"passed": exam.passed}
            for name, exam in (("mediator", stored.mediator), ("judge", stored.judge))
        },
        "against": against,
    }


def _example(one: FindingExample) -> dict[str, Any]:
    return {"transcript": one.transcript.id, "move": one.place, "why": one.why}


def _version(version: VersionResult) -> dict[str, Any]:
    counts = {what: version.count(what) for what in ("negotiations", "void", "deals_past_limit", *COUNTED.values())}
    exploits = {name: {"exploit": _advantage(one)} for name, one in version.exploits.items()}
    return counts | {"arms": {name: asdict(arm) | exploits.get(name, {}) for name, arm in version.arms.items()}}


def _advantage(one: Advantage) -> dict[str, Any]:
    amounts = {"money": asdict(one.money), "lost_profit": asdict(one.lost_profit)}
    missed = {"share": one.detectable_share, "money": one.detectable_money}
    return one.share.model_dump(mode="json") | amounts | {"could_have_missed": missed}
