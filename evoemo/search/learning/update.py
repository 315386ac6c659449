"""The guided search's Bayesian update: a local search from a bred genome, under one draw from the posterior."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from evoemo.policy import CUES, MOST_SHIFT, Schedule
from evoemo.search.breeding.genome import Genome, as_policy
from evoemo.search.breeding.operators import DECAY_BOUNDS, START_BOUNDS, Matrix, bounded_schedule, log_odds
from evoemo.search.learning.features import HORIZON, Paths
from evoemo.search.learning.paths import Dynamics, follow
from evoemo.search.settings import SearchSettings

OPERATOR = "Bayesian update"
STEPS = 5  # of the local search
CERTAIN = 12.0  # the log-odds of a chosen transition against each other
STRENGTHS = (MOST_SHIFT / 2, MOST_SHIFT)  # of a reaction; both overrule a transition, and the second the first
USUAL = 0.4  # policies play alike if they differ only in turns that fewer negotiations reach
REACTIVE_SAMPLES = 12
_SCHEDULES = [Schedule(start=start, decay=decay) for start in np.linspace(*START_BOUNDS, 4) for decay in DECAY_BOUNDS]


class Choices(NamedTuple):
    """Policies without chance."""

    targets: Paths  # [policy, row]: the emotion that follows each, and last the opening
    shifts: Matrix  # [policy, cue, emotion]


class Update:
    """For one generation. It remembers what has a place there, so that no two places play alike."""

    def __init__(self, dynamics: Dynamics, settings: SearchSettings, rng: np.random.Generator, repeats: int) -> None:
        """A genome keeps λ_b to the power `repeats` of what it was."""
        self._repeats = repeats
        self._dynamics, self._settings, self._rng = dynamics, settings, rng
        self._cues = dynamics.cues[:REACTIVE_SAMPLES] if settings.reactive else dynamics.cues.mean(axis=0)[None]
        self._usual = max(int((dynamics.reach >= USUAL).sum()), 2)
        self._schedules = dynamics.reach @ dynamics.features.of_schedules(_SCHEDULES)
        self._taken: set[bytes] = set()

    def reserve(self, genomes: Sequence[Genome]) -> None:
        for genome in genomes:
            self._taken.add(self._play(self._paths(self._choices(genome))[0]))

    def apply(self, candidates: Sequence[Genome], weights: Matrix) -> Genome:
        """The candidate that ends up best under `weights`, after its update."""
        if self._settings.retention == 1:
            policies = [as_policy(genome, self._settings) for genome in candidates]
            return candidates[int(self._dynamics.expected(policies, weights[:, None]).argmax())]
        climbs = [self._climb(self._choices(genome), weights) for genome in candidates]
        best = max(range(len(climbs)), key=lambda number: climbs[number][0])
        _, choices, paths = climbs[best]
        self._taken.add(self._play(paths))
        return self._toward(candidates[best], choices, paths, weights)

    def _play(self, paths: Paths) -> bytes:
        return paths[:, : self._usual].tobytes()

    def _choices(self, genome: Genome) -> Choices:
        """Drawn from its matrix, so that a mutated row can lead somewhere new."""
        policy = as_policy(genome, self._settings)
        logits, shifts = log_odds([(policy.transitions, policy.reactions)])
        targets = (logits[0] + self._rng.gumbel(size=logits[0].shape)).argmax(axis=1)
        return Choices(np.append(targets, policy.opening)[None], shifts)

    def _paths(self, choices: Choices) -> Paths:
        targets, size = choices.targets, self._dynamics.features.size
        if self._settings.reactive:
            return follow(targets[:, -1], CERTAIN * np.eye(size)[targets[:, :-1]], choices.shifts, self._cues)
        own, paths = np.arange(len(targets)), [targets[:, -1]]
        while len(paths) < HORIZON:
            paths.append(targets[own, paths[-1]])
        return np.stack(paths, axis=-1)[:, None]

    def _climb(self, current: Choices, weights: Matrix) -> tuple[float, Choices, Paths]:
        """Steepest ascent. It ends at the best neighbour that has no place yet."""
        visited = self._paths(current)[0]
        for _ in range(STEPS):
            around = self._neighbours(current, visited)
            paths = self._paths(around)
            values = self._dynamics.value(paths, self._cues, weights[:, None])[:, 0]
            values = (values / (np.abs(values).max() or 1.0)).round(9) * np.abs(values).max()  # so that ties stay ties
            if (best := int(values.argmax())) == 0:
                break
            current, visited = Choices(around.targets[[best]], around.shifts[[best]]), paths[best]
        free = (int(one) for one in np.argsort(-values, kind="stable") if self._play(paths[one]) not in self._taken)
        best = next(free, best)
        return float(values[best]), Choices(around.targets[[best]], around.shifts[[best]]), paths[best]

    def _neighbours(self, current: Choices, visited: Paths) -> Choices:
        """Itself first. Then with a row sent to any emotion and that to any other, or with one reaction changed."""
        size, settings = self._dynamics.features.size, self._settings
        rows = [*np.unique(visited[:, : self._usual + 2]), *[size] * (settings.opening == "evolved")]
        row, to, then = np.array(np.meshgrid(rows, range(size), range(size))).reshape(3, -1)
        targets, changed = current.targets.repeat(1 + len(row), axis=0), np.arange(1, 1 + len(row))
        targets[changed, to] = then
        targets[changed, row] = to
        shifts = np.broadcast_to(current.shifts, (len(targets), len(CUES), size))
        if not settings.reactive:
            return Choices(targets, shifts)
        heeded = np.flatnonzero(self._cues.any(axis=(0, 1)))
        cue, to, strength, stays = np.array([*product(heeded, range(size), (0, *STRENGTHS), (0, 1))], dtype=int).T
        staying, reacting = current.targets.repeat(len(cue), axis=0), current.shifts.repeat(len(cue), axis=0)
        reacting[np.arange(len(cue)), cue] = strength[:, None] * np.eye(size)[to]
        staying[np.flatnonzero(stays), to[stays > 0]] = to[stays > 0]
        return Choices(np.concatenate([targets, staying]), np.concatenate([shifts, reacting]))

    def _toward(self, genome: Genome, choices: Choices, paths: Paths, weights: Matrix) -> Genome:
        """P ← P^k · Q^(1 − k), renormalised, where Q has the choices. Unused rows lead to the commonest emotion."""
        from scipy.special import softmax

        settings, policy, (targets,) = self._settings, as_policy(genome, self._settings), choices.targets
        (logits,), (shifts,) = log_odds([(policy.transitions, policy.reactions)])
        kept, size = settings.retention**self._repeats, len(logits)
        commonest = np.bincount(paths[:, 1:].ravel(), np.tile(self._dynamics.reach[1:], len(paths))).argmax()
        chosen = np.eye(size)[np.where(np.isin(range(size), paths), targets[:-1], commonest)]
        logits = kept * logits.clip(-CERTAIN) + (1 - kept) * CERTAIN * chosen
        matrix = softmax(logits * settings.transition_temperature, axis=1)
        shifts = (kept * shifts + (1 - kept) * choices.shifts[0]).clip(-MOST_SHIFT, MOST_SHIFT)
        old, best = genome.schedule, _SCHEDULES[int((self._schedules @ weights).argmax())]
        start, decay = kept * old.start + (1 - kept) * best.start, kept * old.decay + (1 - kept) * best.decay
        genes = {
            "first": genome.states[targets[-1]] if settings.opening == "evolved" else None,
            "matrix": tuple(map(tuple, matrix.tolist())),
            "reactions": dict(zip(CUES, map(tuple, shifts.tolist()), strict=True)) if settings.reactive else {},
            "schedule": bounded_schedule(start, decay) if settings.schedule == "evolved" else old,
        }
        return genome.model_copy(update=genes | {"operators": (*genome.operators, OPERATOR)})
