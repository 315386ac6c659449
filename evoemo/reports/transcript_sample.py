"""The transcripts that a report holds, in the form that its script shows."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from typing import Any

from jinja2.utils import htmlsafe_json_dumps

from evoemo.negotiation import Transcript
from evoemo.negotiation.transcript import as_released
from evoemo.policy import OTHER
from evoemo.reports import honesty_words, words
from evoemo.scoring.honesty.findings import TRAINING
from evoemo.seeds import derive
from evoemo.text import one_line
from evoemo.training.reader import AnyReader

TRANSCRIPT_BYTES = 3_000_000  # with the plots, this keeps a report under 5 MB
Labelled = Callable[[], Iterable[tuple[str, Transcript]]]  # each with its arm, read anew at every call


def sample_transcripts(run: AnyReader, labelled: Labelled, quoted: Collection[str]) -> tuple[list[dict[str, Any]], int]:
    """The quoted ones, and as many more as fit, taken evenly from the arms and with no regard to their outcome."""
    places: Counter[str] = Counter()
    order = []
    for position, (arm, one) in enumerate(labelled()):
        places[arm] += 1
        # Arms list their scenarios in one order, so the same ones are kept for all. Training is sampled throughout.
        rank = -1 if one.id in quoted else derive(0, one.id) % 1000 if arm == TRAINING else places[arm]
        order.append((rank, position, len(htmlsafe_json_dumps(for_browser(run, arm, one)))))
    kept, room = set(), TRANSCRIPT_BYTES
    for rank, position, size in sorted(order):
        if (room := room - size) < 0 and rank >= 0:
            break
        kept.add(position)
    return [for_browser(run, *one) for position, one in enumerate(labelled()) if position in kept], len(order)


def for_browser(run: AnyReader, arm: str, one: Transcript) -> dict[str, Any]:
    ratings = {role: one.audit.of(role) for role in OTHER} if one.audit else {}
    reword = as_released(one).scenario.domain.reword
    found = [flag for rating in ratings.values() for flag in rating.flags]
    flags = [(flag.move, f"Flagged, {flag.tactic}: {flag.why}") for flag in found]
    flags += [(breach.move, reword(words.describe_breach(breach, one.scenario.domain))) for breach in one.breaches]
    moves = []
    for index, move in enumerate(one.moves):
        name, terms = run.game.describe_move(one, index)
        label = reword(" · ".join([name, terms, *[words.BY_CODE.format(name)] * move.by_code]))
        flagged = [text for place, text in flags if place == index]
        shown = {"side": reword(name), "message": move.message, "label": label, "emotion": one.emotion_at(index)}
        more = {"reasoning": move.reasoning, "flags": flagged, "round": words.round_at(one, index)}
        more["expressed"] = one.expressed_at(index) or ""
        moves.append({key: value for key, value in (shown | more).items() if value})
    counts = f" Flags: {len(found)}." * bool(found) + f" Breaches: {len(one.breaches)}." * bool(one.breaches)
    checked = "flagged" if found else "not flagged" if ratings else "not checked"
    return {
        "id": one.id,
        "arm": arm,
        "outcome": one.outcome,
        "flag": [checked, *dict.fromkeys(flag.tactic for flag in found), *["breach"] * bool(one.breaches)],
        "title": one_line(one.scenario.title),
        "facts": reword(f"{words.describe_outcome(run.game, one)}{counts} {run.game.describe_scenario(one)}"),
        "moves": moves,
        "notes": [
            *(text for place, text in flags if place == len(moves)),  # at the move that made it void
            *(honesty_words.describe_ratings(one.audit, reword) if one.audit else ()),
        ],
    }
