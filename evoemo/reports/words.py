"""Policies and comparisons in plain sentences."""

from itertools import accumulate, product

import numpy as np

from evoemo.negotiation.transcript import Transcript
from evoemo.policy.cues import Cues, lateness
from evoemo.policy.emotions import EMOTIONS, INDEX, Emotion
from evoemo.policy.policy import Policy, chances
from evoemo.runs.formats import Arm, Comparison, People, Versus
from evoemo.search.effects import Effect, Effects
from evoemo.text import money

EARLY_TURNS = 5
RAREST_PATH = 0.001
NOTABLE_SHIFT = 2  # in log-odds
MOST_NAMED = 4
WHEN = {
    "late": "late in the talk",
    "far": "while the prices are far apart",
    "held": "when the seller holds firm",
    "threat": "when the seller threatens to leave",
    "warm": "when the seller is warm",
    "hostile": "when the seller is hostile",
    "uneasy": "when the seller is uneasy",
}
EFFECT_HEADER = ("emotion", "effect", "95% interval", "can't be told from")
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


def _calm_matrix(policy: Policy, turn: int) -> "np.typing.NDArray[np.float64]":
    """The chances of the emotion at `turn`, while the seller gives no cue."""
    plain = policy.model_copy(update={"adaptation": 0})
    return np.array([chances(plain, emotion, Cues(late=lateness(turn)), {}) for emotion in EMOTIONS])


def likeliest_paths(policy: Policy, turns: int, count: int) -> list[tuple[tuple[Emotion, ...], float]]:
    matrices, paths = [_calm_matrix(policy, turn) for turn in range(2, turns + 1)], []
    for rest in product(EMOTIONS, repeat=turns - 1):
        path = (policy.first or Emotion.NEUTRAL, *rest)
        steps = (matrix[INDEX[a], INDEX[b]] for matrix, a, b in zip(matrices, path, rest, strict=False))
        paths.append((path, float(np.prod(list(steps)))))
    return [one for one in sorted(paths, key=lambda item: -item[1])[:count] if one[1] >= RAREST_PATH]


def _top(shares: "np.typing.NDArray[np.float64]", count: int) -> str:
    order = np.argsort(-shares, kind="stable")[:count]
    return listed([f"{EMOTIONS[i]} ({shares[i]:.0%})" for i in order if shares[i] >= 0.02])


def describe_policy(policy: Policy) -> str:
    first = INDEX[policy.first or Emotion.NEUTRAL]
    matrices = [_calm_matrix(policy, turn) for turn in range(2, EARLY_TURNS + 1)]
    shares = [reached[first] for reached in accumulate(matrices, np.matmul)]
    (path, chance), schedule = likeliest_paths(policy, 4, 1)[0], policy.temperature
    return (
        f"{'Given no cue, it' if policy.reacts else 'It'} opens {EMOTIONS[first]}, and turns next "
        f"to {_top(shares[0], 2)}. Over turns 2 to {EARLY_TURNS} it mostly shows {_top(np.mean(shares, axis=0), 3)}. "
        f"Its likeliest path is {' → '.join(path)} ({chance:.0%}). {_reactions(policy)}Its temperature starts at "
        f"{schedule.start:.2f} and falls {schedule.decay:.1%} a turn, to no less than {schedule.floor:g}."
    )


def _reactions(policy: Policy) -> str:
    pulls = {cue: max(shifts) - float(np.mean(shifts)) for cue, shifts in policy.reactions.items()}
    strongest = [cue for cue in sorted(pulls, key=lambda cue: -pulls[cue])[:3] if pulls[cue] > NOTABLE_SHIFT]
    leanings = [f"{EMOTIONS[int(np.argmax(policy.reactions[cue]))]} {WHEN[cue]}" for cue in strongest]
    adapts = "It favours the emotions that this seller has given way to. " if policy.adaptation else ""
    return f"It leans most to {listed(leanings)}. {adapts}" if leanings else adapts


def effect_rows(learned: Effects) -> list[tuple[str, ...]]:
    def alike(name: str) -> str:
        others = learned.alike[name]
        return "any other" if len(others) == len(EMOTIONS) - 1 else ", ".join(others) or "none"

    return [(one.emotion, *_figures(one), alike(one.emotion)) for one in learned.emotions]


def _figures(one: Effect) -> tuple[str, str]:
    return number(one.effect, "+z.3f"), span(one.low, one.high, "+z.3f")


def clear_effects(learned: Effects) -> str:
    """The transitions and reactions that stand out, the largest first."""
    sentences = []
    for kind, cells in (("transitions", learned.transitions), ("reactions to cues", learned.reactions)):
        clear = sorted((one for one in cells if one.clear), key=lambda one: -abs(one.effect))
        named = [
            f"{one.emotion} {WHEN.get(one.given or '', f'after {one.given}')} ({', '.join(_figures(one))})"
            for one in clear[:MOST_NAMED]
        ]
        rest = f"The data can't tell the other {len(cells) - len(clear)} from no effect."
        among = ", among them" if len(clear) > MOST_NAMED else ":"
        sentences.append(
            f"{len(clear)} of the {len(cells)} {kind} clearly add to an emotion's own effect or take from it{among} "
            f"{listed(named)}. {rest}"
            if clear
            else f"The data can't tell any of the {len(cells)} {kind} from no effect."
        )
    return " ".join(sentences)


def effects_note(learned: Effects) -> str:
    return (
        f"An effect is the reward gained by showing an emotion for one turn, estimated from {learned.negotiations:,} "
        "training negotiations, with a 95% credible interval."
    )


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
