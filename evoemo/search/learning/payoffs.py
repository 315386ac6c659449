"""What the run's objective pays for each ending, and what emotions add to that directly."""

from collections.abc import Mapping

import numpy as np

from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.evidence import DEAL, EvidenceTable, length_terms
from evoemo.search.learning.features import HORIZON, Paths
from evoemo.search.learning.playout import Payoffs
from evoemo.search.learning.priors import DIRECT
from evoemo.search.learning.regression import Prior, Regression, centre, freedom_of, regress, sums_of, without_copies
from evoemo.search.record import deal_terms


def weights_of(table: EvidenceTable, scores: Matrix, rows: Paths) -> Matrix:
    return without_copies(table.weight[rows], scores[rows], table.case[rows], table.histories[rows, -1])


def fit_payoffs(
    table: EvidenceTable, scores: Matrix, totals: Matrix, sizes: Mapping[str, int], sellers: int
) -> tuple[Regression, Payoffs]:
    """The regression starts with the direct effects of `totals`, which is [negotiation, feature]."""
    rows = np.flatnonzero(~np.isnan(scores))
    cases, weights = table.case[rows], weights_of(table, scores, rows)
    centred = centre(np.column_stack([totals, table.results, scores])[rows], cases, weights)
    sums = sums_of(centred, freedom_of(cases, weights), table.seller[rows], sellers, sizes["emotion"])
    fit = regress(sums, DIRECT.groups(sizes, [(table.results.shape[1], Prior(3))]), 4)
    length, deal = np.split(fit.mean[totals.shape[1] :], [DEAL])
    turns = [*range(1, HORIZON + 1), (max(table.length.max(), HORIZON) + HORIZON) // 2 + 1]
    none, whole = (np.array([deal_terms(saved, turn) for turn in turns]) @ deal for saved in (0, 1))
    return fit, Payoffs(np.array([*map(length_terms, turns)]) @ length, none, whole - none)
