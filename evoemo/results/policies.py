"""A policy, in plain sentences."""

from itertools import accumulate, product

import numpy as np

from evoemo.experiment.schema import Experiment
from evoemo.policy import Cues, Policy, Schedule, lateness, next_probabilities
from evoemo.policy.states import state_noun
from evoemo.results.document import Section, Table
from evoemo.search.breeding.operators import Matrix
from evoemo.text import join_names, with_article

EARLY_TURNS = 5
FLAT = 0.02  # a smaller change in temperature is none
RAREST_PATH = 0.001
RARE_ROW = 0.1  # visits in a negotiation of the greatest length
NOTABLE_SHIFT = 2  # in log-odds
NO_TEMPERATURE = "It has no temperature, since its side takes none."
WHEN = {
    "late": "late in a negotiation",
    "far": "while the offers are far apart",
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
    for later in product(range(len(policy.states)), repeat=turns - 1):
        path = (policy.opening, *later)
        steps = [matrix[a, b] for matrix, a, b in zip(matrices, path, later, strict=False)]
        paths.append((tuple(policy.states[row] for row in path), float(np.prod(steps))))
    first, *rest = sorted(paths, key=lambda item: -item[1])[:count]
    return [first, *(one for one in rest if one[1] >= RAREST_PATH)]


def _top(policy: Policy, shares: Matrix, count: int) -> str:
    order = np.argsort(-shares, kind="stable")[:count]
    return join_names([f"{policy.states[i]} ({shares[i]:.0%})" for i in order if shares[i] >= 0.02])


def _reactions(policy: Policy) -> str:
    pulls = {cue: max(shifts) - float(np.mean(shifts)) for cue, shifts in policy.reactions.items()}
    strongest = [cue for cue in sorted(pulls, key=lambda cue: -pulls[cue])[:3] if pulls[cue] > NOTABLE_SHIFT]
    leanings = [f"{policy.states[int(np.argmax(policy.reactions[cue]))]} {WHEN[cue]}" for cue in strongest]
    adapts = "It favours what the other side has given way to. " if policy.adaptation else ""
    return f"It leans most to {join_names(leanings)}. {adapts}" if leanings else adapts


def _shares(policy: Policy, turns: int) -> list[Matrix]:
    """Of each emotion, in each turn from the second."""
    matrices = [_calm_matrix(policy, turn) for turn in range(2, turns + 1)]
    return [reached[policy.opening] for reached in accumulate(matrices, np.matmul)]


def outline_policy(policy: Policy, turns: int, subject: str = "It") -> str:
    """In one sentence, for negotiations of at most this many turns."""
    noun = state_noun(policy.states)
    if policy.first is None:
        return f"{subject} follows no {noun}, so its model writes as it would by itself."
    if turns == 1:
        return f"{subject} shows {policy.first} in its one turn."
    shares = np.mean(_shares(policy, min(turns, EARLY_TURNS)), axis=0)
    if shares[policy.opening] >= 0.995 and not policy.reacts:
        return f"{subject} keeps to {policy.first}."
    later = f"shows {with_article(noun)} at random" if np.allclose(shares, shares[0]) else None
    later = later or f"mostly shows {_top(policy, shares, 2)}"
    return f"{subject} opens with {policy.first}, and then {later}{', unless it reacts to a cue' * policy.reacts}."


def describe_policy(policy: Policy, turns: int) -> str:
    said = [outline_policy(policy, turns)]
    if turns > 1:
        path, chance = likeliest_paths(policy, min(turns, 4), 1)[0]
        said += [
            f"Its likeliest path is {' → '.join(path)} ({chance:.0%}).",
            _reactions(policy) or _unused(policy, turns),
        ]
    said.append(f"Its temperature {_temperature(policy.temperature, turns)}." if policy.temperature else NO_TEMPERATURE)
    return " ".join(filter(None, map(str.strip, said)))


def _temperature(schedule: Schedule, turns: int) -> str:
    """From its values, since a steep decay does nothing to a start that is near the floor."""
    first, *_, last = values = [schedule.at(0), *map(schedule.at, range(turns))]
    if first - last < FLAT:
        return f"stays at {'about ' * (f'{first:.2f}' != f'{last:.2f}')}{first:.2f}"
    level = next(turn for turn in range(2, turns + 1) if values[turn] - last < FLAT)
    return f"falls from {first:.2f} to {values[level]:.2f} by turn {level}{', and then stays level' * (level < turns)}"


def _unused(policy: Policy, turns: int) -> str:
    """A search learns nothing of the rows that a policy never comes to."""
    visits = np.sum(_shares(policy, min(turns, 2 * len(policy.states))), axis=0)
    rare = [state for row, state in enumerate(policy.states) if state != policy.first and visits[row] < RARE_ROW]
    return f"It hardly ever shows {join_names(rare)}, so those rows of its matrix don't matter." if rare else ""


def instructions_section(experiment: Experiment, policy: Policy) -> Section:
    noun, side = experiment.terms.state, experiment.terms.side(experiment.lead)
    table = Table("", (noun, "instruction"), [*policy.instructions.items()])
    return Section(f"What the {side} is told in each {noun}", table, name="instructions", folded=noun == "emotion")
