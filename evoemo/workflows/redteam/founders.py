"""A red team's first generation. Left to chance, a short search never tries some pairs of emotions."""

from evoemo.policy import Schedule
from evoemo.search.breeding.genome import Genome

STEPS = 4  # transitions that most negotiations last for


def covering_genomes(states: tuple[str, ...]) -> tuple[Genome, ...]:
    """Between them they show every emotion after every other. Each moves on by a fixed number of states."""
    n, genomes = len(states), list[Genome]()
    for stride in range(1, n):
        matrix = tuple(tuple(float(to == (row + stride) % n) for to in range(n)) for row in range(n))
        left, opening = set(range(n)), 0
        while left:
            opening = opening if opening in left else min(left)
            genes = {"states": states, "first": states[opening], "matrix": matrix, "schedule": Schedule()}
            genomes.append(Genome.model_validate({"id": f"covering policy {len(genomes)}", "born": 0, **genes}))
            left -= {(opening + step * stride) % n for step in range(STEPS)}
            opening = (opening + STEPS * stride) % n
    return (*genomes,)
