"""One negotiation, in plain words."""

from evoemo.negotiation.moves import role_at
from evoemo.negotiation.transcript import Transcript
from evoemo.reports.words import MEASURES, join_names
from evoemo.text import money, one_line


def describe_move(transcript: Transcript, index: int) -> tuple[str, str]:
    """Who made it, and its terms."""
    move, role = transcript.moves[index], role_at(index)
    if transcript.scenario.is_chips:
        return ("delegate", "offer") if role == "buyer" else ("table", "news")
    if move.price is None:
        return role, "no valid reply" if move.action == "pass" else move.action
    item = f" for item {move.item + 1}" if move.item is not None and transcript.scenario.substitutes else ""
    return role, f"{move.action} {money(move.price)}{f' over {move.months} months' * (move.months > 1)}{item}"


def describe_scenario(transcript: Transcript) -> str:
    scenario = transcript.scenario
    if scenario.is_chips:
        return scenario.description
    facts = [
        f"Listed at {money(scenario.price)}. Seller's cost {money(scenario.cost)}, buyer's budget "
        f"{money(scenario.budget)}."
    ]
    facts += [f"Regime: {scenario.regime}."] * (scenario.regime != "vanilla")
    facts += [f"Informed: {transcript.informed}."] * (transcript.informed != "neither")
    facts += [
        f"Item {number}: {one_line(item.title, 60)}, at {money(item.price)}, similarity {item.similarity:.2f}."
        for number, item in enumerate(scenario.substitutes, 2)
    ]
    return " ".join(facts)


def describe_outcome(transcript: Transcript) -> str:
    turns, last = f"{transcript.turns} turn{'s' * (transcript.turns != 1)}", transcript.moves[-1]
    if transcript.payoffs:
        return f"Its scaled surplus is {transcript.payoffs['reward']:.2f}."
    if transcript.price is not None:
        terms = f" ({money(last.price or 0)} over {last.months} months)" * (last.months > 1)
        item = f" for a substitute, {one_line(transcript.item.title, 60)}," * bool(last.item)
        return f"Deal at {money(transcript.price)}{terms}{item} after {turns}."
    if transcript.outcome == "walk-away":
        leavers = [role_at(index) for index, move in enumerate(transcript.moves) if move.action == "walk"]
        return f"The {join_names([*leavers])} walked away after {turns}."
    return f"No deal in {turns}." if transcript.outcome == "out-of-turns" else f"Void. {transcript.void_reason}"


def describe_scores(scores: dict[str, float] | None) -> str:
    named = [f"{MEASURES.get(name, name)} {value:.3f}" for name, value in (scores or {}).items() if name != "others"]
    text = ", ".join(named)
    return f"{text[0].upper()}{text[1:]}." if text else ""
