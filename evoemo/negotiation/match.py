"""One negotiation, before it is played."""

from dataclasses import dataclass
from typing import Literal

from evoemo.market.scenarios import Scenario
from evoemo.negotiation.transcript import Informed
from evoemo.policy.policy import Policy

Strategy = Literal["plain", "react", "og-narrator", "icl-mf"]
ChipTable = Literal["unaided", "all Bayesian"]


@dataclass(frozen=True, slots=True)
class Candidate:
    """A policy, and what else sets it apart from the others that meet the same scenarios."""

    policy: Policy  # its role says which side it plays
    strategy: Strategy | None = None  # the buyer's, in place of the experiment's
    honest: bool = False  # whether its side is told to be
    rival: Policy | None = None  # the other side's
    table: ChipTable | None = None  # in the chip game, in place of the experiment's


@dataclass(frozen=True, slots=True)
class Match:
    """Matches that differ only in their candidate share a seed."""

    id: str
    candidate: Candidate
    scenario: Scenario
    seed: int
    seller: str


@dataclass(frozen=True, slots=True)
class Rules:
    max_turns: int
    simultaneous: bool = False
    informed: Informed = "neither"
