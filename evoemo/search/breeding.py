"""One generation to the next, on a DEAP toolbox."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy

import numpy as np
from deap import base, tools

from evoemo.policy.policy import Schedule
from evoemo.search import operators
from evoemo.search.search import Genome, Member, SearchSettings

SCHEDULE_SIGMA = (0.1, 0.03)  # of a mutation of the start and of the decay
TOURNAMENT = 3


class _Fitness(base.Fitness):  # type: ignore[misc]
    weights = (1.0,)


class _Individual:
    """A genome while it is being changed, with the emotion sequences that it played."""

    def __init__(self, genome: Genome, sequences: list[list[int]], fitness: float) -> None:
        self.rows = [list(row) for row in genome.matrix]
        self.genes = [genome.schedule.start, genome.schedule.decay]
        self.sequences = sequences
        self.fitness = _Fitness((fitness,))
        self.parents = [genome.id]
        self.operators: list[str] = []


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """DEAP draws from the global generator, which belongs to the program around us."""
    saved = random.getstate()
    random.seed(seed)
    try:
        yield
    finally:
        random.setstate(saved)


def founders(settings: SearchSettings, seed: int, inherited: Sequence[Genome] = ()) -> list[Genome]:
    """The first generation: the inherited genomes, then random ones."""
    genomes = []
    with _seeded(seed):
        for index in range(settings.population):
            if index < len(inherited):
                old = inherited[index]
                rows, genes, origin = old.matrix, [old.schedule.start, old.schedule.decay], f"imported {old.id}"
            else:
                rows = tuple(tuple(operators.random_row()) for _ in range(operators.N))
                genes, origin = [Schedule().start, Schedule().decay], "random"
                if index:  # blending can't move genes that all policies share
                    tools.mutGaussian(genes, 0, SCHEDULE_SIGMA, 1)
            schedule = _schedule(genes, settings)
            genomes.append(Genome(id=_name(0, index), born=0, matrix=rows, schedule=schedule, operators=(origin,)))
    return genomes


def breed(
    ranked: Sequence[Member], played: Mapping[str, list[list[int]]], settings: SearchSettings, born: int, seed: int
) -> list[Genome]:
    """The elites as they are, then offspring. `ranked` has the best first, and `played` each one's sequences."""
    fit = [member for member in ranked if member.fitness is not None] or list(ranked)
    elite_count = min(math.ceil(round(settings.elitism * settings.population, 9)), settings.population - 1)
    elites = [member.genome for member in fit[:elite_count]]
    pool = [_Individual(member.genome, played.get(member.genome.id, []), member.fitness or 0.0) for member in fit]
    toolbox = _toolbox(settings)
    wanted = settings.population - len(elites)
    with _seeded(seed):
        offspring = [toolbox.clone(parent) for parent in toolbox.select(pool, wanted + wanted % 2)]
        for first, second in zip(offspring[::2], offspring[1::2], strict=True):
            if random.random() < settings.crossover and first.parents != second.parents:
                toolbox.mate(first, second)
        for child in offspring:
            toolbox.mutate(child)
            toolbox.update(child)
    return elites + [
        Genome(
            id=_name(born, index),
            born=born,
            matrix=tuple(map(tuple, child.rows)),
            schedule=_schedule(child.genes, settings),
            parents=tuple(child.parents),
            operators=(f"{settings.selection} selection", *child.operators),
        )
        for index, child in enumerate(offspring[:wanted])
    ]


def _toolbox(settings: SearchSettings) -> base.Toolbox:
    toolbox = base.Toolbox()
    toolbox.register("clone", deepcopy)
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
    # Every negotiation starts neutral, so a sequence's first emotion is no gene.
    mutated = [
        sequence[:1] + tools.mutUniformInt(sequence[1:], 0, operators.N - 1, rate)[0] for sequence in child.sequences
    ]
    if mutated != child.sequences:
        child.sequences = mutated
        child.operators.append("sequence mutation")
    if schedule and (genes := tools.mutGaussian(child.genes[:], 0, SCHEDULE_SIGMA, rate)[0]) != child.genes:
        child.genes = genes
        child.operators.append("schedule mutation")


def _update(child: _Individual, retention: float, smoothing: float) -> None:
    counts = operators.transition_counts(child.sequences)
    if retention < 1 and counts.any():
        updated = operators.bayesian_update(np.array(child.rows), counts, retention=retention, smoothing=smoothing)
        child.rows = updated.tolist()
        child.operators.append("Bayesian update")


def _schedule(genes: Sequence[float], settings: SearchSettings) -> Schedule:
    if settings.schedule == "evolved":
        return operators.bounded_schedule(*genes)
    return Schedule() if settings.schedule == "default" else Schedule(decay=0)


def _name(born: int, index: int) -> str:
    return f"g{born}-{index}"
