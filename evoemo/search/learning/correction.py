"""Where policies earned more or less than their playouts say. With enough negotiations, this overrules the playouts.

Rewards are far noisier than single moves, so it has few traits, and each must earn its weight.
"""

from typing import NamedTuple

import numpy as np

from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.features import Paths
from evoemo.search.learning.regression import Prior, centre, freedom_of, regress, sums_of

ROUTE, MOST_ROUTES = 4, 150  # the turns that tell one policy from another, and how many get a weight of their own
PRIOR = Prior(0.1, trust=0.05, doubt=2)
TYPICAL_TURNS = 3  # that the emotions' counts add up to


class Surprises(NamedTuple):
    paths: Paths  # [policy, playout, turn]
    heat: Matrix  # [policy]
    policy: Paths  # of each negotiation, like the rest
    left: Matrix  # its score, less that of its playouts
    case: Paths
    seller: Paths
    weight: Matrix


class Correction:
    """A policy's traits are how often it shows each emotion, its opening, its temperature and its first few turns."""

    def __init__(self, seen: Surprises, size: int, sellers: int, reach: Matrix) -> None:
        self._size, self._reach = size, reach / reach.sum() * TYPICAL_TURNS
        routes, counts = np.unique(self._routes_of(seen.paths)[seen.policy], return_counts=True)
        self._routes = np.sort(routes[np.argsort(-counts, kind="stable")[:MOST_ROUTES]])
        columns, strengths = self._traits(seen.paths)
        width = 2 * size + len(self._routes) + 1
        cells = columns + width * np.arange(len(columns))[:, None, None]
        table = np.bincount(cells.ravel(), np.broadcast_to(strengths, cells.shape).ravel(), len(cells) * width)
        table = table.reshape(len(cells), width) / columns.shape[1]
        table[:, -1] = seen.heat
        centred = centre(np.column_stack([table[seen.policy], seen.left]).astype(np.float32), seen.case, seen.weight)
        sums = sums_of(centred, freedom_of(seen.case, seen.weight), seen.seller, sellers, size)
        # Policies that meet one case share much of their luck, so the noise is measured across cases.
        by_case = np.array([np.bincount(seen.case, column * centred[:, -1]) for column in centred[:, :size].T])
        across = by_case.var(axis=1).sum() * by_case.shape[1] / (sums.gram[:size, :size].trace() or 1)
        noise = max(across, sums.gram[-1, -1] / max(sums.freedom, 1))
        groups = [(count, PRIOR) for count in (size, size, len(self._routes), 1, 0)]
        self.fit = regress(sums, groups, 8, float(noise))

    def _routes_of(self, paths: Paths) -> Paths:
        return np.asarray(paths[..., :ROUTE] @ self._size ** np.arange(ROUTE))

    def _traits(self, paths: Paths) -> tuple[Paths, Matrix]:
        """Their columns, as [..., trait], and how much each counts. An unknown route gets the last column."""
        routes = self._routes_of(paths)
        place = np.searchsorted(self._routes, routes)
        known = self._routes[place.clip(max=len(self._routes) - 1)] == routes
        route = 2 * self._size + np.where(known, place, len(self._routes))
        return np.concatenate([paths, self._size + paths[..., :1], route[..., None]], axis=-1), np.append(
            self._reach, [1, 1]
        )

    def of(self, paths: Paths, heat: Matrix, sellers: Paths, weights: Matrix, departures: Matrix) -> Matrix:
        """[path, playout]."""
        columns, strengths = self._traits(paths)
        total = np.append(weights[:-1], 0)[columns] @ strengths
        if len(departures):
            total = total + departures[sellers[..., None], paths] @ self._reach
        return np.asarray(total + weights[-1] * heat[:, None])
