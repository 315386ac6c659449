"""Figures, outcomes and comparisons in plain sentences."""

from evoemo.negotiation.transcript import Transcript
from evoemo.runs.formats import Arm, Comparison, People, Versus
from evoemo.text import money

PEOPLE_CAVEAT = (
    "People are hard to compare with these arms. Their sellers were people too, with no cost to stay above. They were "
    "crowd workers who risked no money, could bargain over delivery and extras, and chatted without naming a price, "
    "so their turns count messages rather than offers."
)
PEOPLE_HEADER = ("buyer", "deal rate", "median price ÷ listed", "turns")
METRICS = {"reward": "reward", "savings": "savings", "deal_rate": "deal rate", "turns": "turns"}
ARM_HEADER = ("arm", *METRICS.values(), "void")


def number(value: float | None, form: str = ".3f") -> str:
    return "n/a" if value is None else format(value, form)


def span(low: float | None, high: float | None, form: str = ".3f") -> str:
    return "n/a" if low is None or high is None else f"{low:{form}} to {high:{form}}"


def with_span(metric: str, value: float | None, low: float | None, high: float | None) -> str:
    form = {"reward": ".3f", "gain": "+z.3f", "turns": ".1f"}.get(metric, ".0%")
    interval = span(low, high, form)
    if not any(sign in interval for sign in "+-"):  # short enough for a table of 80 columns
        interval = interval.replace("%", "").replace(" to ", "–")
    return f"{number(value, form)} ({interval})"


def arm_row(name: str, arm: Arm) -> tuple[str, ...]:
    return name, *(with_span(m, getattr(arm, m), *arm.intervals[m]) for m in METRICS), str(arm.void)


def versus_row(name: str, versus: Versus) -> tuple[str, ...]:
    outcome = f"unclear: {why_unclear(versus)}" if versus.verdict == "unclear" else versus.verdict
    if versus.verdict == "unclear" and versus.scenarios_needed:
        outcome = f"unclear (n≈{versus.scenarios_needed:,})"
    p = "<0.001" if versus.p_adjusted < 0.001 else f"{versus.p_adjusted:.3f}"
    return name, number(versus.difference, "+z.3f"), span(versus.low, versus.high, "+z.3f"), p, outcome


def beside_people(comparison: Comparison, people: People) -> list[tuple[str, ...]]:
    sides: dict[str, People | Arm] = {"people": people}
    sides |= {name: arm for name, arm in comparison.arms.items() if name in ("evolved", "vanilla")}
    return [
        (name, number(side.deal_rate, ".0%"), number(side.price_share), number(side.turns, ".1f"))
        for name, side in sides.items()
    ]


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def describe_outcome(transcript: Transcript) -> str:
    turns = f"{transcript.turns} turn{'s' * (transcript.turns != 1)}"
    if transcript.price is not None:
        return f"Deal at {money(transcript.price)} after {turns}."
    if transcript.outcome == "walk-away":
        return f"The {'seller' if len(transcript.moves) % 2 else 'buyer'} walked away after {turns}."
    return f"No deal in {turns}." if transcript.outcome == "out-of-turns" else f"Void. {transcript.void_reason}"


def setting(comparison: Comparison) -> str:
    repeats = f", {comparison.repeats} times each" if comparison.repeats > 1 else ""
    return (
        f"{comparison.scenarios} held-out listings from {comparison.source}{repeats}. "
        f"Buyer: {comparison.buyer}. Seller: {', '.join(comparison.sellers)}."
    )


def why_unclear(versus: Versus) -> str:
    if versus.hinges_on_voids:
        return "it depends on how voids are scored"
    if versus.scenarios_needed:
        return f"about {versus.scenarios_needed:,} scenarios would settle a gap of this size"
    return "no gap was seen" if versus.scenarios > 1 else "too few scenarios"


def verdict(comparison: Comparison) -> str:
    """One sentence."""
    names = {
        kind: [name for name, versus in comparison.versus.items() if versus.verdict == kind]
        for kind in ("better", "worse", "unclear")
    }
    if comparison.reference == "vanilla":
        found = [f"{listed(names[kind])} did {kind}" for kind in ("better", "worse") if names[kind]]
        return f"Against a vanilla buyer, {', and '.join(found) or 'no arm is clearly better or worse'}."
    versus = comparison.versus["vanilla"]
    gap = f"reward {number(versus.difference, '+z.3f')}, 95% interval {span(versus.low, versus.high, '+z.3f')}"
    if versus.verdict == "unclear":
        main = f"It is unclear whether the evolved policy is better than a vanilla buyer ({gap}; {why_unclear(versus)})"
    else:
        main = f"The evolved policy is {versus.verdict} than a vanilla buyer ({gap})"
    others = {kind: [name for name in found if name != "vanilla"] for kind, found in names.items()}
    rest = [f"{kind} than {listed(others[kind])}" for kind in ("better", "worse") if others[kind]]
    if others["unclear"]:
        rest.append(f"not clearly different from {listed(others['unclear']) if rest else 'any other arm'}")
    return f"{main}; it is {', and '.join(rest)}." if rest else f"{main}."


def looks_note(looks: int) -> str:
    times = "once" if looks == 1 else "twice" if looks == 2 else f"{looks} times"
    caution = " Each choice made after a look makes the next verdict more optimistic." if looks > 2 else ""
    return f"The held-out scenarios have been looked at {times}.{caution}"


def method_note(comparison: Comparison) -> str:
    order = "evolved minus each arm" if comparison.reference == "evolved" else "each arm minus vanilla"
    count, notes = len(comparison.versus), [f"Differences are in reward, {order}, paired by listing."]
    if count > 1:
        correction = f"{comparison.correction.title()}'s correction for {count} comparisons"
        notes.append(f"Intervals are plain 95% ones; verdicts follow p after {correction}.")
    if any(versus.scenarios_needed for versus in comparison.versus.values()):
        notes.append("n is about how many scenarios would settle a gap of that size.")
    return " ".join([*notes, "Savings are of deals only."])
