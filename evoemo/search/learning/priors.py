"""How large each group of weights is taken to be, until the evidence says otherwise.

A concession's weights are in standard deviations of its noise, like a score's. A rare move's are in log-odds.
"""

from collections.abc import Mapping
from typing import NamedTuple

from evoemo.search.learning.regression import Groups, Prior

EARNED = Prior(0.15, trust=0.01, doubt=1)  # it falls to almost nothing, unless the evidence holds it up


class Priors(NamedTuple):
    named: Mapping[str, Prior]  # "sellers" is for their departures
    rest: Prior

    def __call__(self, name: str) -> Prior:
        return self.named.get(name, self.rest)

    def groups(self, sizes: Mapping[str, int], more: Groups) -> Groups:
        return [*((size, self(name)) for name, size in sizes.items()), *more, (0, self("sellers"))]


class Belief(NamedTuple):
    concession: Priors
    rare: Priors


_ALWAYS = {"emotion": Prior(0.4), "sellers": Prior(0.3, 0.5), "pattern": Prior(1)}
_ALWAYS |= dict.fromkeys(("temperature", "opening temperature"), Prior(0.1))
# A wording's effect lies around its state's. "rewriting" is what all wordings share.
_ALWAYS |= {"wording": Prior(0.3, 0.5, 0.5), "rewriting": Prior(0.15)}
_SOME = {"stage": Prior(0.15), "transition": Prior(0.15), "repeat": Prior(0.2), "wording": Prior(0.3)}
_RARE = dict.fromkeys(("emotion", "sellers", "wording"), Prior(0.4, 0.5, 0.5))
# For choosing policies: noise that is taken for an effect costs more than a faint effect that is missed.
SCEPTICAL = Belief(Priors(_ALWAYS, EARNED), Priors(_RARE, EARNED))
# For intervals: what the evidence doesn't show may still be there.
OPEN = Belief(Priors(_ALWAYS | _SOME, Prior(0.1)), Priors(dict.fromkeys(_RARE, Prior(0.5)), Prior(0.1)))
# For what no move explains of a score. It is all that some games and objectives give, so nothing is ruled out.
DIRECT = Priors({name: Prior(one.guess / 2) for name, one in (_ALWAYS | _SOME).items()}, Prior(0.05))
