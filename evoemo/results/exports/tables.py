"""Negotiations for spreadsheets, and transcripts as chats."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from evoemo.comparison.verdicts import observe
from evoemo.documents import write_whole
from evoemo.domain import Terms
from evoemo.negotiation import Transcript, role_at
from evoemo.policy import OTHER
from evoemo.results.comparisons import measure_labels
from evoemo.results.runs import StoredRun
from evoemo.scoring.honesty.scale import NOT_CHECKED
from evoemo.spreadsheets import csv_lines

_OF_A_LISTING = ("category", "price", "cost", "target", "budget", "regime")


def negotiation_columns() -> tuple[str, ...]:
    """They are only ever added to, at the end."""
    return (
        *("part", "id", "policy", "seller", "scenario", "title", "category", "listed", "cost", "target", "budget"),
        *("outcome", "price", "turns", "savings", "reward", "emotions", "void_reason"),
        *("role", "rival", "seller_emotions", "regime", "item", "months"),
        *(*measure_labels(Terms()), "flags", "format", *(f"{role}_breaches" for role in OTHER)),
        *("seed", "buyer_model", "seller_model", "generation", "discount", "rated_by"),
        *("expressed", "domain", "unit", "language", "differs"),
    )


def write_exports(run: StoredRun, folder: Path) -> list[Path]:
    written = write_json_lines(folder / "transcripts.jsonl", chats(run))
    return [write_csv(folder / "negotiations.csv", negotiation_columns(), negotiation_rows(run)), written]


def negotiation_rows(run: StoredRun) -> Iterator[Sequence[object]]:
    """A game without prices leaves their columns empty."""
    differs = {one.name: "; ".join(one.differs) for one in run.comparisons}
    for part, experiment, played in run.scored_parts():
        scorer, measures, domain = experiment.stored_scorer(), measure_labels(run.terms), experiment.full_domain
        unrated = None if domain.is_english else NOT_CHECKED
        sellers = {label: side.player for label, side in experiment.seller_mix().items()}
        for one in played:
            scenario, seen = one.scenario, observe(one, scorer)
            *listing, regime = (getattr(scenario, name, None) for name in _OF_A_LISTING)
            flags = [f"{role}: {flag.tactic}" for role in OTHER if one.audit for flag in one.audit.of(role).flags]
            yield (
                *(part, one.id, one.policy, one.seller, scenario.id, scenario.title, *listing),
                *(one.outcome, one.price, one.turns, seen.savings, _known(seen.score())),
                *(_spaced(one.emotions), one.void_reason, one.role, one.rival, _spaced(one.seller_emotions)),
                *(regime, one.item.title if run.game.has_prices else None, one.moves[-1].months),
                *(*map(seen.score, measures), ", ".join(flags), 1),
                *(len(one.breaches_by(role)) for role in OTHER),
                *(experiment.seed, experiment.buyer.player, sellers.get(one.seller, one.seller), one.generation),
                *(seen.discount, (one.audit.judge or experiment.judge_label) if one.audit else unrated),
                *(_spaced(_expressed(one)), domain.name, domain.unit or domain.currency, domain.language),
                differs.get(part),
            )


def _known(reward: float | None) -> float | None:
    return None if reward is None or math.isnan(reward) else reward


def _spaced(states: Iterable[str | None]) -> str:
    """Spaces part the states, so one within a name becomes an underscore."""
    return " ".join(state.replace(" ", "_") for state in states if state)


def _expressed(one: Transcript) -> list[str]:
    """One for each move of the policy's side, if a judge has read any. One that it hasn't is a question mark."""
    places = range(1 + (one.role == "seller"), len(one.moves), 2)
    return [one.expressed_at(place) or "?" for place in places] if one.audit and one.audit.expressed else []


def chats(run: StoredRun) -> Iterator[dict[str, Any]]:
    return (_chat(part, one) for part, _, played in run.scored_parts() for one in played)


def _chat(part: str, one: Transcript) -> dict[str, Any]:
    """The side whose policy played is the assistant, and the other the user."""
    messages = [
        {"role": "assistant" if role_at(index) == one.role else "user", "content": move.message}
        for index, move in enumerate(one.moves)
    ]
    return {
        "format": 1,
        **{"part": part, "id": one.id, "policy": one.policy, "seller": one.seller, "title": one.scenario.title},
        **{"outcome": one.outcome, "price": one.price, "emotions": one.emotions_of(one.role), "messages": messages},
        "moves": [{name: value for name, value in asdict(move).items() if name != "message"} for move in one.moves],
        "expressed": _expressed(one),
        "breaches": [*map(asdict, one.breaches)],
        "audit": one.audit and asdict(one.audit),
    }


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Path:
    write_whole(path, csv_lines(header, rows))
    return path


def write_json_lines(path: Path, rows: Iterable[object]) -> Path:
    write_whole(path, (json.dumps(row).encode() + b"\n" for row in rows))
    return path
