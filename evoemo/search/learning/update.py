"""The guided search's Bayesian update: a local search from a bred genome, under one draw from the posterior."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from evoemo.policy import CUES, MOST_SHIFT, Schedule
from evoemo.search.breeding.genome import Genome, as_policy
from evoemo.search.breeding.operators import DECAY_BOUNDS, START_BOUNDS, Matrix, bounded_schedule, log_odds
from evoemo.search.learning.features import HORIZON, Paths
from evoemo.search.learning.paths import follow, sample_paths
from evoemo.search.learning.values import Value
from evoemo.search.settings import SearchSettings

OPERATOR = "Bayesian update"
DECISIVE = 8  # repeats of the update: enough to leave no chance in a policy
STEPS = 3  # of the local search
CERTAIN = 12.0  # the log-odds of a chosen transition against each other
STRENGTHS = (MOST_SHIFT / 2, MOST_SHIFT)  # of a reaction; both overrule a transition, and the second the first
USUAL = 0.4  # policies play alike if they differ only in turns that fewer negotiations reach
BEAM, LONGEST_ROUTE = 8, 5  # of the wider search
_SCHEDULES = [Schedule(start=start, decay=decay) for start in np.linspace(*START_BOUNDS, 4) for decay in DECAY_BOUNDS]


class Choices(NamedTuple):
    """Policies without chance."""

    targets: Paths  # [policy, row]: the emotion that follows each, and last the opening
    shifts: Matrix  # [policy, cue, emotion]


class Update:
    """For one generation. It remembers what has a place there, so that no two places play alike."""

    def __init__(
        self, size: int, reach: Matrix, cues: Matrix, settings: SearchSettings, rng: np.random.Generator, repeats: int
    ) -> None:
        """A genome keeps λ_b to the power `repeats` of what it was."""
        self._size, self._reach, self._cues = size, reach, cues
        self._settings, self._rng, self._repeats = settings, rng, repeats
        self._usual = max(int((reach >= USUAL).sum()), 2)
        self._taken: set[bytes] = set()

    def reserve(self, genomes: Sequence[Genome]) -> None:
        for genome in genomes:
            self._taken.add(self._play(self._paths(self._choices(genome))[0]))

    def apply(self, candidates: Sequence[Genome], value: Value, *, widely: bool = False) -> Genome:
        """The best candidate, after its update. That may look `widely`, at routes that are nowhere near it."""
        policies = [as_policy(genome, self._settings) for genome in candidates]
        schedules = [policy.schedule for policy in policies]
        if self._settings.retention == 1:
            return candidates[int(value(sample_paths(policies, self._cues), schedules).argmax())]
        starts = [*map(self._choices, candidates)]
        best = int(value(np.concatenate([*map(self._paths, starts)]), schedules).argmax())
        start, schedule = starts[best], schedules[best]
        if widely:
            start = self._best_route(start, value, schedule)
        choices, paths = self._climb(start, value, schedule)
        self._taken.add(self._play(paths))
        return self._toward(candidates[best], choices, paths, value)

    def _values(self, paths: Paths, value: Value, schedule: Schedule) -> Matrix:
        """Equal paths are played once, so ties stay ties."""
        places: dict[bytes, int] = {}
        first = [places.setdefault(path.tobytes(), place) for place, path in enumerate(paths)]
        values = np.zeros(len(paths))
        values[[*places.values()]] = value(paths[[*places.values()]], [schedule])
        return values[first]

    def _best_route(self, start: Choices, value: Value, schedule: Schedule) -> Choices:
        """A beam search among routes: some emotions in order, and then back to one of them. It keeps the reactions."""
        size, (own,) = self._size, start.targets
        best, most = start, self._values(self._paths(start), value, schedule)[0]
        routes: list[tuple[int, ...]] = [
            (first,) for first in (range(size) if self._settings.opening == "evolved" else own[-1:])
        ]
        for length in range(1, min(size, LONGEST_ROUTE) + 1):
            targets = np.tile(own, (len(routes) * length, 1))
            for row, (route, back) in zip(targets, product(routes, range(length)), strict=True):
                row[[size, *route]] = *route, route[back]
            values = self._values(
                self._paths(Choices(targets, start.shifts.repeat(len(targets), axis=0))), value, schedule
            )
            if values.max() > most:
                best, most = Choices(targets[[values.argmax()]], start.shifts), values.max()
            order = np.argsort(-values.reshape(-1, length).max(axis=1), kind="stable")
            kept = order[:BEAM]
            routes = [(*routes[one], then) for one in kept for then in range(size) if then not in routes[one]]
        return best

    def _play(self, paths: Paths) -> bytes:
        return paths[:, : self._usual].tobytes()

    def _choices(self, genome: Genome) -> Choices:
        """Drawn from its matrix, so that a mutated row can lead somewhere new."""
        policy = as_policy(genome, self._settings)
        logits, shifts = log_odds([(policy.transitions, policy.reactions)])
        targets = (logits[0] + self._rng.gumbel(size=logits[0].shape)).argmax(axis=1)
        return Choices(np.append(targets, policy.opening)[None], shifts)

    def _paths(self, choices: Choices) -> Paths:
        targets, size = choices.targets, self._size
        if self._settings.reactive:
            return follow(targets[:, -1], CERTAIN * np.eye(size)[targets[:, :-1]], choices.shifts, self._cues)
        own, paths = np.arange(len(targets)), [targets[:, -1]]
        while len(paths) < HORIZON:
            paths.append(targets[own, paths[-1]])
        return np.stack(paths, axis=-1)[:, None]

    def _climb(self, current: Choices, value: Value, schedule: Schedule) -> tuple[Choices, Paths]:
        """Steepest ascent. It ends at the best neighbour that has no place yet."""
        visited = self._paths(current)[0]
        for _ in range(STEPS):
            around = self._neighbours(current, visited)
            values = self._values(paths := self._paths(around), value, schedule)
            if (best := int(values.argmax())) == 0:
                break
            current, visited = Choices(around.targets[[best]], around.shifts[[best]]), paths[best]
        free = (int(one) for one in np.argsort(-values, kind="stable") if self._play(paths[one]) not in self._taken)
        best = next(free, best)
        return Choices(around.targets[[best]], around.shifts[[best]]), paths[best]

    def _neighbours(self, current: Choices, visited: Paths) -> Choices:
        """Itself first. Then with a row sent to any emotion and that to any other, or with one reaction changed."""
        size, settings = self._size, self._settings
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

    def _toward(self, genome: Genome, choices: Choices, paths: Paths, value: Value) -> Genome:
        """P ← P^k · Q^(1 − k), renormalised, where Q has the choices. Unused rows lead to the commonest emotion."""
        from scipy.special import softmax

        settings, policy, (targets,) = self._settings, as_policy(genome, self._settings), choices.targets
        (logits,), (shifts,) = log_odds([(policy.transitions, policy.reactions)])
        kept, size = settings.retention**self._repeats, len(logits)
        commonest = np.bincount(paths[:, 1:].ravel(), np.tile(self._reach[1:], len(paths))).argmax()
        chosen = np.eye(size)[np.where(np.isin(range(size), paths), targets[:-1], commonest)]
        logits = kept * logits.clip(-CERTAIN) + (1 - kept) * CERTAIN * chosen
        matrix = softmax(logits * settings.transition_temperature, axis=1)
        shifts = (kept * shifts + (1 - kept) * choices.shifts[0]).clip(-MOST_SHIFT, MOST_SHIFT)
        old, best = (
            genome.schedule,
            _SCHEDULES[int(value(paths[None].repeat(len(_SCHEDULES), axis=0), _SCHEDULES).argmax())],
        )
        start, decay = kept * old.start + (1 - kept) * best.start, kept * old.decay + (1 - kept) * best.decay
        genes = {
            "first": genome.states[targets[-1]] if settings.opening == "evolved" else None,
            "matrix": tuple(map(tuple, matrix.tolist())),
            "reactions": dict(zip(CUES, map(tuple, shifts.tolist()), strict=True)) if settings.reactive else {},
            "schedule": bounded_schedule(start, decay) if settings.schedule == "evolved" else old,
        }
        return genome.model_copy(update=genes | {"operators": (*genome.operators, OPERATOR)})
