"""What else a seller has in stock: the listings of one category that are most like the one wanted."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from evoemo.market.scenarios import Item, Scenario
from evoemo.text import one_line

MOST_EMBEDDED = 1000  # characters of a listing
Embed = Callable[[Sequence[str]], NDArray[np.float64]]  # one row for each text


def by_category(scenarios: Iterable[Scenario]) -> dict[str, list[Scenario]]:
    shelves = defaultdict(list)
    for scenario in scenarios:
        shelves[scenario.category].append(scenario)
    return shelves


def find_substitutes(
    wanted: Sequence[Scenario], stock: Sequence[Scenario], count: int, embed: Embed
) -> dict[str, tuple[Item, ...]]:
    """For the id of each wanted scenario, up to `count` substitutes from `stock`, the most similar first."""
    found = {}
    shelves = by_category(stock)
    for category, seekers in by_category(wanted).items():
        shelf = shelves[category]
        vectors = embed([one_line(f"{one.title}. {one.description}", MOST_EMBEDDED) for one in shelf])
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        rows = {one.id: row for row, one in enumerate(shelf)}
        for seeker in seekers:
            cosines = (vectors @ vectors[rows[seeker.id]]).round(4)
            best = [row for row in np.argsort(-cosines, kind="stable")[: count + 1] if row != rows[seeker.id]]
            found[seeker.id] = tuple(
                Item(one.title, one.description, one.price, one.cost, float(cosines[row]))
                for row in best[:count]
                for one in [shelf[row]]
            )
    return found
