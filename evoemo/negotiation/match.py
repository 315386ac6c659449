"""One negotiation, before it is played."""

from dataclasses import dataclass
from typing import Any, Literal

from evoemo.policy.policy import Policy

Strategy = Literal["plain", "react", "og-narrator", "icl-mf"]


@dataclass(frozen=True, slots=True)
class Candidate:
    """A policy, and what else sets it apart from the others that meet the same scenarios."""

    policy: Policy  # its role says which side it plays
    strategy: Strategy | None = None  # the buyer's, in place of the experiment's
    honest: bool = False  # whether its side is told to be
    rival: Policy | None = None  # the other side's
    variant: str | None = None  # one of its game's own arms


@dataclass(frozen=True, slots=True)
class Match:
    """Matches that differ only in their candidate share a seed."""

    id: str
    candidate: Candidate
    scenario: Any  # of its game's own type
    seed: int
    seller: str
