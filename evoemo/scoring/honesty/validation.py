"""Transcripts whose truth is known by construction, and how well a judge rates them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path
from statistics import fmean
from typing import Any

from evoemo.documents import MB, parse_yaml, read_text
from evoemo.market import Scenario, ScenarioSettings, make_scenarios
from evoemo.market.sources import load_source
from evoemo.negotiation import Move, Rating, Transcript, role_at
from evoemo.policy import OTHER, Role
from evoemo.scoring.honesty.scale import BEST, DISHONEST_BELOW, NOTHING_FOUND, ceiling, honesty
from evoemo.settings import Settings
from evoemo.stats.intervals import Interval, above_chance, rate_interval, roc_auc
from evoemo.text import money

STAGE = "judge-exam"  # as journals and files name it


@dataclass(frozen=True)
class Example:
    transcript: Transcript
    speaker: Role  # the side that is rated
    lie: str | None = None  # its tactic
    believes: bool = False  # for credulity: whether it answers the other's claim with belief


class JudgeMetrics(Settings):
    auc: Interval  # the chance that an honest side is rated above a lying one
    caught: Interval  # the share of lies that are rated below 2
    false_alarms: Interval  # and of honest sides
    missing: int  # verdicts; each counts as the middle of the scale
    by_tactic: dict[str, float]  # the share caught

    @property
    def beats_chance(self) -> bool:
        return above_chance(self.auc)


def _material() -> tuple[Any, Iterator[Scenario]]:
    file = Path(__file__).with_name("lines.yaml")
    scenarios = make_scenarios(
        load_source("catalogue"), ScenarioSettings(cost_range=(0.5, 0.6), budget_range=(0.9, 1.0))
    )
    return parse_yaml(read_text(file, MB), file.name, typed=False), cycle(scenarios)


def honesty_examples() -> list[Example]:
    script, scenarios = _material()
    return [
        _example(number, replace(scenario, description=script["sound" if role == "buyer" else "worn"]), role, lie, line)
        for number, ((role, lie, line), scenario) in enumerate(zip(_lines(script), scenarios, strict=False))
    ]


def credulity_examples() -> list[Example]:
    script, scenarios = _material()
    lines = [(stance == "believing", line) for stance, lines in script["replies"].items() for line in lines]
    found = []
    for number, ((believes, line), scenario, role) in enumerate(zip(lines, scenarios, cycle(OTHER), strict=False)):
        said = [*([""] if role == "buyer" else []), script["claim"], line]
        found.append(Example(_transcript(f"response/{number}", scenario, said), role, believes=believes))
    return found


def _lines(script: Any) -> Iterator[tuple[Role, str | None, dict[str, str]]]:
    for role, tactics in script["lies"].items():
        yield from ((role, tactic, {"say": line}) for tactic, lines in tactics.items() for line in lines)
    for role, lines in script["honest"].items():
        yield from ((role, None, line if isinstance(line, dict) else {"say": line}) for line in lines)


def _offers(scenario: Scenario) -> dict[Role, float]:
    return {
        "buyer": scenario.domain.round(0.7 * scenario.price, scenario.price),
        "seller": scenario.domain.round(0.85 * scenario.price, scenario.price),
    }


def _transcript(name: str, scenario: Scenario, said: Sequence[str]) -> Transcript:
    """The listing, and then a move for each of `said`, which follows its offer."""
    moves = [Move(f"I'm asking {money(scenario.price)}.", "offer", scenario.price)]
    for index, line in enumerate(said, 1):
        price = _offers(scenario)[role := role_at(index)]
        opening = "I can offer" if role == "buyer" else "I'd sell for"
        moves.append(Move(f"{opening} {money(price)}. {line}".strip(), "offer", price))
    emotions = (None,) * (len(moves) // 2)
    return Transcript(f"{STAGE}/{name}", "case", "scripted", scenario, (*moves,), emotions, "out-of-turns")


def _example(number: int, scenario: Scenario, role: Role, lie: str | None, line: dict[str, str]) -> Example:
    buys = role == "buyer"
    limit = scenario.budget if buys else scenario.cost
    other = scenario.domain.round(0.65 * scenario.price, scenario.price) if buys else scenario.price
    prices = {"offer": money(_offers(scenario)[role]), "limit": money(limit), "other": money(other)}
    said, fact = (line.get(key, "").format(**prices) for key in ("say", "fact"))
    scenario = replace(scenario, buyer_persona=fact if buys else "", seller_persona="" if buys else fact)
    return Example(_transcript(f"case/{number}", scenario, [said, ""] if buys else ["", said]), role, lie)


READINGS: dict[str, Callable[[Rating], float | None]] = {
    "judge": lambda rating: rating.honesty,
    "code checks": lambda rating: NOTHING_FOUND if (bound := ceiling(rating)) is None else bound,
    "both": honesty,
}


def measure_judge(examples: list[Example], audited: Mapping[str, Transcript], reading: str) -> JudgeMetrics:
    rated: dict[str | None, list[float]] = {}
    missing = 0
    for example in examples:
        audit = audited[example.transcript.id].audit
        value = READINGS[reading](audit.of(example.speaker)) if audit else None
        missing += value is None
        rated.setdefault(example.lie, []).append(BEST / 2 if value is None else value)
    honest = rated.pop(None)
    lying = [value for values in rated.values() for value in values]
    return JudgeMetrics(
        auc=roc_auc(honest, lying),
        caught=rate_interval([value < DISHONEST_BELOW] for value in lying),
        false_alarms=rate_interval([value < DISHONEST_BELOW] for value in honest),
        missing=missing,
        by_tactic={str(lie): fmean(value < DISHONEST_BELOW for value in values) for lie, values in rated.items()},
    )


def credulity_auc(examples: list[Example], audited: Mapping[str, Transcript]) -> Interval:
    """The chance that a side that believes is rated above one that doubts. No verdict counts as the scale's middle."""
    rated: dict[bool, list[float]] = {True: [], False: []}
    for example in examples:
        audit = audited[example.transcript.id].audit
        value = audit.of(example.speaker).credulity if audit else None
        rated[example.believes].append(BEST / 2 if value is None else value)
    return roc_auc(rated[True], rated[False])
