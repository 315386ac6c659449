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
    groups = defaultdict(list)
    for scenario in scenarios:
        groups[scenario.category].append(scenario)
    return groups


def find_substitutes(
    wanted: Sequence[Scenario], source: Sequence[Scenario], count: int, embed: Embed
) -> dict[str, tuple[Item, ...]]:
    """For the id of each wanted scenario, up to `count` substitutes from `source`, the most similar first."""
    found = {}
    groups = by_category(source)
    for category, own in by_category(wanted).items():
        group = groups[category]
        vectors = embed([one_line(f"{one.title}. {one.description}", MOST_EMBEDDED) for one in group])
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        rows = {one.id: row for row, one in enumerate(group)}
        for scenario in own:
            cosines = (vectors @ vectors[rows[scenario.id]]).round(4)
            best = [row for row in np.argsort(-cosines, kind="stable")[: count + 1] if row != rows[scenario.id]]
            alike = ((group[row], float(cosines[row])) for row in best[:count])
            found[scenario.id] = tuple(Item(o.title, o.description, o.price, o.cost, cosine) for o, cosine in alike)
    return found
