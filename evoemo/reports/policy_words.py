"""A policy, in plain sentences."""

from itertools import accumulate, product

import numpy as np

from evoemo.policy import Cues, Policy, Schedule, lateness, next_probabilities
from evoemo.search.operators import Matrix
from evoemo.text import join_names

EARLY_TURNS, LATE_TURN = 5, 30
FLAT = 0.02  # a smaller change in temperature is none
RAREST_PATH = 0.001
RARE_ROW = 0.1  # visits in a long negotiation
NOTABLE_SHIFT = 2  # in log-odds
NO_TEMPERATURE = "It has no temperature, since its side takes none."
WHEN = {
    "late": "late in a negotiation",
    "far": "while the prices are far apart",
    "held": "when the other side holds firm",
    "threat": "when the other side threatens to leave",
    "warm": "when the other side is warm",
    "hostile": "when the other side is hostile",
    "uneasy": "when the other side is uneasy",
}


def _calm_matrix(policy: Policy, turn: int) -> Matrix:
    """The chances of the emotion at `turn`, while the seller gives no cue."""
    plain = policy.model_copy(update={"adaptation": 0})
    return np.array([next_probabilities(plain, emotion, Cues(late=lateness(turn)), {}) for emotion in policy.states])


def likeliest_paths(policy: Policy, turns: int, count: int) -> list[tuple[tuple[str, ...], float]]:
    matrices, paths = [_calm_matrix(policy, turn) for turn in range(2, turns + 1)], []
    for rest in product(range(len(policy.states)), repeat=turns - 1):
        path = (policy.opening, *rest)
        steps = [matrix[a, b] for matrix, a, b in zip(matrices, path, rest, strict=False)]
        paths.append((tuple(policy.states[row] for row in path), float(np.prod(steps))))
    return [one for one in sorted(paths, key=lambda item: -item[1])[:count] if one[1] >= RAREST_PATH]


def _top(policy: Policy, shares: Matrix, count: int) -> str:
    order = np.argsort(-shares, kind="stable")[:count]
    return join_names([f"{policy.states[i]} ({shares[i]:.0%})" for i in order if shares[i] >= 0.02])


def _early_shares(policy: Policy) -> list[Matrix]:
    """Of each emotion, in each turn from the second."""
    matrices = [_calm_matrix(policy, turn) for turn in range(2, EARLY_TURNS + 1)]
    return [reached[policy.opening] for reached in accumulate(matrices, np.matmul)]


def outline_policy(policy: Policy) -> str:
    """In one line."""
    if policy.first is None:
        return "Follows no emotion: the helper writes as its model would by itself."
    shares = np.mean(_early_shares(policy), axis=0)
    if shares[policy.opening] == 1 and not policy.reacts:
        return f"Keeps to one emotion in every message: {policy.first}."
    if np.allclose(shares, shares[0]):
        return f"Opens with {policy.first}, and then shows an emotion at random."
    return f"Evolved. It opens with {policy.first}, and then mostly shows {_top(policy, shares, 2)}."


def describe_policy(policy: Policy) -> str:
    first, shares = policy.opening, _early_shares(policy)
    usual = _top(policy, np.mean(shares, axis=0), 3)
    path, chance = likeliest_paths(policy, 4, 1)[0]
    return (
        f"{'Given no cue, it' if policy.reacts else 'It'} opens with {policy.states[first]}, and turns next "
        f"to {_top(policy, shares[0], 2)}. Over turns 2 to {EARLY_TURNS} it mostly shows {usual}. "
        f"Its likeliest path is {' → '.join(path)} ({chance:.0%}). {_reactions(policy) or _unused(policy)}"
        + (f"Its temperature {_temperature(policy.temperature)}." if policy.temperature else NO_TEMPERATURE)
    )


def _temperature(schedule: Schedule) -> str:
    """From its values, since a steep decay does nothing to a start that is near the floor."""
    first, early, late = (schedule.at(turn - 1) for turn in (1, EARLY_TURNS, LATE_TURN))
    if first - late < FLAT:
        return f"stays at {'about ' * (f'{first:.2f}' != f'{late:.2f}')}{first:.2f}"
    if early - late < FLAT:
        turn = next(turn for turn in range(2, EARLY_TURNS + 1) if schedule.at(turn - 1) - late < FLAT)
        return f"falls from {first:.2f} to {schedule.at(turn - 1):.2f} by turn {turn}, and then stays level"
    return f"is {first:.2f} in the first turn, {early:.2f} in turn {EARLY_TURNS} and {late:.2f} in turn {LATE_TURN}"


def _unused(policy: Policy) -> str:
    """A search learns nothing of the rows that a policy never comes to."""
    steps = accumulate([np.array(policy.transitions)] * 2 * len(policy.states), np.matmul)
    visits = sum(reached[policy.opening] for reached in steps)
    rare = [e for row, e in enumerate(policy.states) if e != policy.first and np.take(visits, row) < RARE_ROW]
    return f"It hardly ever shows {join_names(rare)}, so those rows of its matrix don't matter. " if rare else ""


def _reactions(policy: Policy) -> str:
    pulls = {cue: max(shifts) - float(np.mean(shifts)) for cue, shifts in policy.reactions.items()}
    strongest = [cue for cue in sorted(pulls, key=lambda cue: -pulls[cue])[:3] if pulls[cue] > NOTABLE_SHIFT]
    leanings = [f"{policy.states[int(np.argmax(policy.reactions[cue]))]} {WHEN[cue]}" for cue in strongest]
    adapts = "It favours the emotions that the other side has given way to. " if policy.adaptation else ""
    return f"It leans most to {join_names(leanings)}. {adapts}" if leanings else adapts
