"""A policy's genes and lineage, and how it did."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import inf
from statistics import fmean

import numpy as np
from pydantic import Field

from evoemo.policy import EMOTIONS, Policy, Reactions, Schedule, States, Transitions, Wording, neutral_state
from evoemo.policy.policy import check_shape
from evoemo.search.breeding.operators import apply_temperature
from evoemo.search.record import Record, by_policy
from evoemo.search.settings import Aim, SearchSettings
from evoemo.settings import Settings


class Genome(Settings):
    id: str
    born: int
    states: States = EMOTIONS
    first: str | None = None  # the opening emotion, where that is a gene
    matrix: Transitions  # P, before the transition temperature
    reactions: Reactions = {}
    schedule: Schedule
    wordings: dict[str, Wording] = Field({}, exclude_if=lambda wordings: not wordings)  # by state
    parents: tuple[str, ...] = ()
    operators: tuple[str, ...] = ()

    def model_post_init(self, _: object) -> None:
        check_shape(self.states, self.matrix, self.reactions)
        if self.first not in (None, *self.states):
            raise ValueError(f"first should be one of {', '.join(self.states)}.")


class Member(Settings):
    """A genome, and how it did in one generation."""

    genome: Genome
    fitness: float | None  # None if most of its negotiations were void
    gain: float | None = None  # over the uniform policy, in the guided search's opinion
    honesty: float | None = None  # the mean, in a run that is audited


def fitness(rewards: Sequence[float | None]) -> float | None:
    """The mean reward without the voids, or None if they are the majority."""
    scored = [reward for reward in rewards if reward is not None]
    return fmean(scored) if scored and 2 * len(scored) >= len(rewards) else None


def members_of(genomes: Sequence[Genome], records: Sequence[Record], aim: Aim) -> list[Member]:
    own = by_policy(records)
    return [
        Member(
            genome=one,
            fitness=fitness(aimed_rewards(own[one.id], aim)),
            honesty=fitness(scores_in(own[one.id], "honesty")),
        )
        for one in genomes
    ]


def aimed_rewards(records: Sequence[Record], aim: Aim) -> list[float | None]:
    """All of a policy's, or those against the seller with which it did worst."""
    if aim == "mean":
        return scores_in(records, "reward")
    sellers = defaultdict(list)
    for one, reward in zip(records, scores_in(records, "reward"), strict=True):
        sellers[one.seller].append(reward)
    return worst_of(sellers.values())


def worst_of(rewards: Iterable[list[float | None]]) -> list[float | None]:
    return min(rewards, key=lambda own: -inf if (mean := fitness(own)) is None else mean, default=[])


def scores_in(records: Sequence[Record], name: str) -> list[float | None]:
    return [one.scores.get(name) if one.scores else None for one in records]


def as_policy(genome: Genome, settings: SearchSettings) -> Policy:
    return Policy(
        id=genome.id,
        states=genome.states,
        first=genome.first or neutral_state(genome.states),
        transitions=apply_temperature(np.array(genome.matrix), settings.transition_temperature).tolist(),
        reactions=genome.reactions,
        adaptation=settings.adaptation,
        temperature=genome.schedule,
        wordings=genome.wordings,
    )
