"""One generation to the next, on a DEAP toolbox."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
from deap import base, tools

from evoemo.policy import CUES, Schedule
from evoemo.search.breeding import operators
from evoemo.search.breeding.genome import Genome, Member
from evoemo.search.settings import SearchSettings
from evoemo.seeds import derive

SCHEDULE_SIGMA = (0.1, 0.03)  # of a mutation of the start and of the decay
TOURNAMENT = 3
Sequences = Mapping[str, list[list[int]]]  # by policy


class _Fitness(base.Fitness):  # type: ignore[misc]
    weights = (1.0,)


class _Individual:
    """A genome while it is being changed, with the emotion sequences that it played."""

    def __init__(self, genome: Genome, sequences: list[list[int]], fitness: float) -> None:
        self._genome = genome
        self.rows = [list(row) for row in genome.matrix]
        self.shifts = [list(row) for row in genome.reactions.values()]
        self.first = genome.first
        self.wordings = [*map(genome.wordings.get, genome.states)]
        self.genes = [genome.schedule.start, genome.schedule.decay]
        self.sequences = sequences
        self.fitness = _Fitness((fitness,))
        self.parents = [genome.id]
        self.operators: list[str] = []

    def clone(self) -> "_Individual":
        return _Individual(self._genome, [sequence[:] for sequence in self.sequences], self.fitness.values[0])


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """DEAP draws from the global generator, which belongs to the program around us."""
    saved = random.getstate()
    random.seed(seed)
    try:
        yield
    finally:
        random.setstate(saved)


def initial_population(
    settings: SearchSettings, seed: int, states: tuple[str, ...], inherited: Sequence[Genome]
) -> list[Genome]:
    """The first generation: the inherited genomes, then random ones."""
    genomes, size, evolved = [], len(states), settings.opening == "evolved"
    with _seeded(seed):
        for index in range(settings.population):
            if index < len(inherited):
                old = inherited[index]
                rows, genes, origin = old.matrix, [old.schedule.start, old.schedule.decay], f"imported {old.id}"
                known, first, wordings = old.reactions, old.first, old.wordings
            else:
                rows = tuple(tuple(operators.random_row(size)) for _ in range(size))
                genes, origin, known, wordings = [Schedule().start, Schedule().decay], "random", {}, {}
                first = random.choice(states) if evolved else None
                if index:  # blending can't move genes that all policies share
                    tools.mutGaussian(genes, 0, SCHEDULE_SIGMA, 1)
            reactions = {cue: known.get(cue, (0.0,) * size) for cue in CUES if settings.reactive}
            parts = {"states": states, "matrix": rows, "reactions": reactions, "schedule": _schedule(genes, settings)}
            parts |= {"first": first if evolved else None, "wordings": wordings}
            genomes.append(Genome(id=genome_id(0, index), born=0, operators=(origin,), **parts))
    return genomes


def _fit(ranked: Sequence[Member]) -> Sequence[Member]:
    return [member for member in ranked if member.fitness is not None] or ranked


def elites(ranked: Sequence[Member], settings: SearchSettings) -> list[Genome]:
    count = min(math.ceil(round(settings.elitism * settings.population, 9)), settings.population - 1)
    return [member.genome for member in _fit(ranked)[:count]]


def offspring(
    ranked: Sequence[Member], played: Sequences, settings: SearchSettings, count: int, born: int, seed: int
) -> list[Genome]:
    """`played` has each policy's emotion sequences. The paper's Bayesian update needs those, and skips the rest."""
    pool = [_Individual(one.genome, played.get(one.genome.id, []), one.fitness or 0.0) for one in _fit(ranked)]
    toolbox = _toolbox(settings)
    with _seeded(derive(seed, "breed", born)):
        children = [toolbox.clone(parent) for parent in toolbox.select(pool, count + count % 2)]
        for first, second in zip(children[::2], children[1::2], strict=True):
            if random.random() < settings.crossover and first.parents != second.parents:
                toolbox.mate(first, second)
        for child in children:
            toolbox.mutate(child)
            if settings.opening == "evolved" and random.random() < settings.mutation:
                child.first = random.choice(ranked[0].genome.states)
                child.operators.append("opening mutation")
            toolbox.update(child)
    return [
        Genome(
            id=genome_id(born, index),
            born=born,
            states=ranked[0].genome.states,
            first=child.first,
            matrix=tuple(map(tuple, child.rows)),
            reactions=dict(zip(CUES, map(tuple, child.shifts), strict=False)),
            schedule=_schedule(child.genes, settings),
            wordings={one.state: one for one in child.wordings if one},
            parents=tuple(child.parents),
            operators=(f"{settings.selection} selection", *child.operators),
        )
        for index, child in enumerate(children[:count])
    ]


def _toolbox(settings: SearchSettings) -> base.Toolbox:
    toolbox = base.Toolbox()
    toolbox.register("clone", _Individual.clone)
    if settings.selection == "softmax":
        toolbox.register("select", _softmax_selection)
    else:
        toolbox.register("select", tools.selTournament, tournsize=TOURNAMENT)
    toolbox.register("mate", _mate)
    toolbox.register("mutate", _mutate, rate=settings.mutation, schedule=settings.schedule == "evolved")
    toolbox.register("update", _update, retention=settings.retention, smoothing=settings.smoothing)
    return toolbox


def _softmax_selection(pool: list[_Individual], count: int) -> list[_Individual]:
    return random.choices(pool, operators.softmax_weights([one.fitness.values[0] for one in pool]), k=count)


def _mate(first: _Individual, second: _Individual) -> None:
    tools.cxUniform(first.rows, second.rows, 0.5)
    tools.cxUniform(first.shifts, second.shifts, 0.5)
    if first.wordings != second.wordings:
        tools.cxUniform(first.wordings, second.wordings, 0.5)
    if first.first != second.first and random.random() < 0.5:
        first.first, second.first = second.first, first.first
    tools.cxBlend(first.genes, second.genes, 0.25)
    for one, other in zip(first.sequences, second.sequences, strict=False):
        if min(len(one), len(other)) > 1:
            tools.cxOnePoint(one, other)
    first.parents, second.parents = first.parents + second.parents, second.parents + first.parents
    first.operators.append("crossover")
    second.operators.append("crossover")


def _mutate(child: _Individual, rate: float, schedule: bool) -> None:
    if operators.mutate_rows(child.rows, rate):
        child.operators.append("matrix mutation")
    if operators.mutate_shifts(child.shifts, rate):
        child.operators.append("reaction mutation")
    # A sequence's first emotion follows no other, so no transition leads to it.
    last = len(child.rows) - 1
    mutated = [sequence[:1] + tools.mutUniformInt(sequence[1:], 0, last, rate)[0] for sequence in child.sequences]
    if mutated != child.sequences:
        child.sequences = mutated
        child.operators.append("sequence mutation")
    if schedule and (genes := tools.mutGaussian(child.genes[:], 0, SCHEDULE_SIGMA, rate)[0]) != child.genes:
        child.genes = genes
        child.operators.append("schedule mutation")


def _update(child: _Individual, retention: float, smoothing: float) -> None:
    counts = operators.transition_counts(child.sequences, len(child.rows))
    if retention < 1 and counts.any():
        updated = operators.bayesian_update(np.array(child.rows), counts, retention=retention, smoothing=smoothing)
        child.rows = updated.tolist()
        child.operators.append("Bayesian update")


def _schedule(genes: Sequence[float], settings: SearchSettings) -> Schedule:
    if settings.schedule == "evolved":
        return operators.bounded_schedule(*genes)
    return Schedule() if settings.schedule == "default" else Schedule(decay=0)


def genome_id(born: int, index: int) -> str:
    return f"g{born}-{index}"
