"""Wordings of one text, in a contest with the run's own. docs/methods/wording.md has the rules."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from evoemo.policy import Wording
from evoemo.search.breeding.operators import Matrix
from evoemo.settings import Settings

HERITABLE = 0.7  # the share of its parent's effect that a wording is expected to keep
CAUTION = 1.0  # the standard deviations by which a wording must be ahead of the run's own text, to take its place
HOPE = 1.5  # and by which it may be behind the leader, to stay
MOST_ALIVE = 4
OUTDONE = "others did better"


class Proposal(Settings):
    wording: Wording
    dropped: str = ""  # why, if it is out of the contest


class WordingPool(Settings):
    alive: tuple[Wording, ...] = ()
    leaders: tuple[Wording, ...] = ()  # those of them that have taken the place of the run's own text
    dropped: tuple[Proposal, ...] = ()  # since the last generation

    def leader(self, state: str) -> Wording | None:
        return next((one for one in self.leaders if one.state == state), None)

    def joined_by(self, proposals: Sequence[Proposal]) -> "WordingPool":
        """As a generation begins. Of two equal texts, the first counts."""
        usable = {(one.wording.state, one.wording.text): one.wording for one in proposals[::-1] if not one.dropped}
        marked = [
            one
            if one.dropped or one.wording in usable.values()
            else Proposal(wording=one.wording, dropped="it was tried before")
            for one in proposals
        ]
        alive = (*self.alive, *(one.wording for one in marked if not one.dropped))
        return WordingPool(alive=alive, leaders=self.leaders, dropped=tuple(one for one in marked if one.dropped))


def commonest_reason(proposals: Iterable[Proposal]) -> str:
    """For dropping one, without the words that it quotes."""
    reasons = Counter(one.dropped.partition(" (")[0] for one in proposals if one.dropped)
    return next((reason for reason, _ in reasons.most_common(1)), "")


def inheritance(wordings: Sequence[Wording]) -> Matrix:
    """[wording, weight], after a row of zeros for the run's own text. Parents come before their children.

    A wording's effect is its own weight, a share of its parent's effect, and a last weight for being rewritten at all.
    """
    rows, places = np.zeros((1 + len(wordings), len(wordings) + bool(wordings))), dict[tuple[str, str], int]()
    for place, one in enumerate(wordings, 1):
        rows[place] = HERITABLE * rows[places.get((one.state, one.parent), 0)]
        rows[place, [place - 1, -1]] = 1
        places[one.state, one.id] = place
    return rows


def by_age(wording: Wording) -> tuple[int, str, str, str]:
    """A key that sorts parents before their children."""
    return int("0" + "".join(takewhile(str.isdecimal, wording.id[1:]))), wording.id, wording.state, wording.text


@dataclass(frozen=True)
class Contest:
    wordings: Sequence[Wording]
    worths: Matrix  # [draw, wording], over the run's own text. The first draw is the posterior's mean.

    def leader(self, eligible: Collection[Wording]) -> Wording | None:
        """None while the run's own text is not clearly beaten."""
        sure = self.worths[0] - CAUTION * self.worths[1:].std(axis=0)
        ahead = {one: bound for one, bound in zip(self.wordings, sure, strict=True) if bound > 0 and one in eligible}
        return max(ahead, key=ahead.__getitem__, default=None)

    def survivors(self, leader: Wording | None) -> list[Wording]:
        """The leader, and then those with the best hope of beating it."""
        gaps = self.worths - (self.worths[:, [self.wordings.index(leader)]] if leader else 0)
        hopes = dict(zip(self.wordings, gaps[0] + HOPE * gaps[1:].std(axis=0), strict=True))
        others = sorted((one for one in hopes if hopes[one] > 0), key=lambda one: -hopes[one])
        return [*filter(None, [leader]), *others][:MOST_ALIVE]
