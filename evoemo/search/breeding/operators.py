"""The paper's operators, on matrices, emotion sequences and schedules. They draw from the global `random`."""

import math
import random
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from evoemo.policy import CUES, MOST_SHIFT, Reactions, Schedule, Transitions

Matrix = NDArray[np.float64]
START_BOUNDS = (0.1, 1.0)  # some providers refuse a temperature above 1
DECAY_BOUNDS = (0.0, 0.3)
ROW_MUTATION_STEP = 0.5
SHIFT_SIGMA = 1.5


def random_row(size: int) -> list[float]:
    """A uniform draw from the simplex."""
    weights = [random.expovariate(1) for _ in range(size)]
    total = sum(weights)
    return [weight / total for weight in weights]


def softmax_weights(fitness: Sequence[float]) -> list[float]:
    """exp(R/λ), where λ is the fitness's standard deviation. Uniform when that is zero."""
    spread, best = float(np.std(fitness)), max(fitness)
    return [math.exp((value - best) / spread) if spread > 1e-12 else 1.0 for value in fitness]


def mutate_rows(rows: list[list[float]], rate: float) -> bool:
    """Pull some rows toward random points of the simplex."""
    chosen = [index for index in range(len(rows)) if random.random() < rate]
    for index in chosen:
        pairs = zip(rows[index], random_row(len(rows)), strict=True)
        rows[index] = [old + ROW_MUTATION_STEP * (new - old) for old, new in pairs]
    return bool(chosen)


def mutate_shifts(shifts: list[list[float]], rate: float) -> bool:
    """Add Gaussian noise to some cues' reactions."""
    chosen = [row for row in shifts if random.random() < rate]
    for row in chosen:
        row[:] = [min(max(random.gauss(shift, SHIFT_SIGMA), -MOST_SHIFT), MOST_SHIFT) for shift in row]
    return bool(chosen)


def bounded_schedule(start: float, decay: float) -> Schedule:
    return Schedule(
        start=min(max(start, START_BOUNDS[0]), START_BOUNDS[1]),
        decay=min(max(decay, DECAY_BOUNDS[0]), DECAY_BOUNDS[1]),
    )


def transition_counts(sequences: Iterable[Sequence[int]], size: int) -> Matrix:
    counts = np.zeros((size, size))
    for sequence in sequences:
        for before, after in pairwise(sequence):
            counts[before, after] += 1
    return counts


def bayesian_update(prior: Matrix, counts: Matrix, *, retention: float, smoothing: float) -> Matrix:
    """P ← λ_b·P + (1 − λ_b)·P_pop, in the rows that the evolved sequences visited."""
    totals = counts.sum(axis=1, keepdims=True)
    population = (counts + smoothing) / (totals + len(prior) * smoothing)
    return np.where(totals > 0, retention * prior + (1 - retention) * population, prior)


def apply_temperature(matrix: Matrix, temperature: float) -> Matrix:
    """P^(1/T), with its rows renormalised."""
    powered = (matrix / matrix.max(axis=1, keepdims=True)) ** (1 / temperature)
    return np.asarray(powered / powered.sum(axis=1, keepdims=True))


def log_odds(genes: Sequence[tuple[Transitions, Reactions]]) -> tuple[Matrix, Matrix]:
    """Matrices as [policy, emotion, next], and reactions as [policy, cue, next]."""
    matrices = np.array([matrix for matrix, _ in genes])
    shifts = np.array([[reactions.get(cue, (0.0,) * len(rows)) for cue in CUES] for rows, reactions in genes])
    return np.log(np.maximum(matrices, math.exp(-MOST_SHIFT))), shifts
