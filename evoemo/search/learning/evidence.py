"""The negotiations that a search has learned from, and the tables that its regressions read."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evoemo.negotiation.responses import Exchange, Response
from evoemo.policy import CUES, EMOTIONS, Cues, Policy, States, Wording, lateness
from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.features import HEAT, HORIZON, Features, Paths, features_of
from evoemo.search.record import Record
from evoemo.search.wording.contest import by_age, inheritance
from evoemo.settings import Settings, Share

SCORES = ("reward", "honesty")
DEAL = 3  # the column of the results that says whether there was one, after those of the length
ENDINGS = [Response._fields.index(move) for move in ("accept", "walk")]
MOST_KEPT = 4000  # negotiations, the latest, which bounds the time for a generation
FOREIGN_WORTH, FOREIGN_UNTIL = 200, 300  # conversations: the most that such evidence counts as, and when it is gone
PAIRED_WORTH = 5  # conversations, of a negotiation that is paired and whose limits are known


@dataclass(frozen=True, eq=False)
class EvidenceTable:
    """A row for each negotiation."""

    case: Paths
    seller: Paths
    weight: Matrix
    length: Paths  # in turns
    paths: Paths  # [negotiation, turn]
    cues: Matrix  # [negotiation, turn, cue]
    shown: NDArray[np.bool_]  # [negotiation, turn]: whether it came to that turn
    wording: Paths  # [negotiation, turn]: 0 for the run's own instruction, and then the places of `wordings`
    flagged: NDArray[np.bool_]  # [negotiation, turn]
    histories: Paths  # [negotiation, turn]: equal within a case where the emotions so far were
    moves: Matrix  # [negotiation, turn, side, field of a Response], or NaN
    opening: Matrix
    results: Matrix  # the terms of its length, and those of its deal
    scores: Matrix  # NaN where the whole case was void
    totals: Matrix  # [negotiation, feature], over its turns
    features: NDArray[np.float32]  # a row for each turn that was played


class RecordBatch(Settings):
    """One generation, or a probe."""

    policies: tuple[Policy, ...]
    records: tuple[Record, ...]  # by case
    weight: Share = 1
    inherited: bool = False  # from another run, whose sellers may not be this one's
    paired: bool = True  # whether the negotiations of a case shared a scenario and a seed
    foreign: bool = False  # from logs, or rewarded in other units. It fades as the run's own evidence grows.

    @cached_property
    def sellers(self) -> list[tuple[bool, str]]:
        return sorted({(self.inherited, one.seller) for one in self.records})

    @cached_property
    def wordings(self) -> list[Wording]:
        return [*dict.fromkeys(one for policy in self.policies for one in policy.wordings.values())]

    @cached_property
    def played(self) -> list[Policy]:
        """One for each record."""
        by_id = {policy.id: policy for policy in self.policies}
        return [by_id[one.policy] for one in self.records]

    @cached_property
    def table(self) -> EvidenceTable:
        records, features = self.records, features_of(len(self.policies[0].states))
        shown = [_shown(policy, record) for policy, record in zip(self.played, records, strict=True)]
        paths = np.array([path + [0] * (HORIZON - len(path)) for path in shown])
        cases, cues = (
            np.unique([one.case for one in records], return_inverse=True)[1],
            cue_table([one.cues for one in records]),
        )
        played, numbers = np.arange(HORIZON) < np.array([*map(len, shown)])[:, None], dict[tuple[int, ...], int]()
        histories = [
            [numbers.setdefault((*path[: turn + 1],), len(numbers)) for turn in range(HORIZON)] for path in shown
        ]
        if not self.paired:  # then none is a copy of another
            histories = [[n] * HORIZON for n in range(len(shown))]
        rows = features.of_emotions(paths, cues, features.units.astype(np.float32))
        rows[..., HEAT] = features.of_schedules([policy.schedule for policy in self.played])
        moves = np.full((*paths.shape, 2, len(Response._fields)), np.nan)
        for n, record in enumerate(records):
            for turn, exchange in enumerate(_turns(record)[:HORIZON]):
                for side, response in enumerate(exchange):
                    moves[n, turn, side] = response or np.nan
        results = np.array([(*length_terms(len(one.emotions)), *one.deal) for one in records])
        scores = np.array([[(one.scores or {}).get(name, np.nan) for name in SCORES] for one in records])
        _fill_voids(scores, results, cases)
        return EvidenceTable(
            case=cases,
            seller=np.array([self.sellers.index((self.inherited, one.seller)) for one in records]),
            weight=np.full(len(records), float(self.weight)),
            length=np.array([max(len(one.emotions), 1) for one in records]),
            paths=paths,
            cues=cues,
            shown=played,
            wording=np.take_along_axis(places_of_wordings(self.played, self.wordings), paths, axis=1),
            flagged=np.array([[turn in one.flagged for turn in range(HORIZON)] for one in records]),
            histories=np.array(histories),
            moves=moves,
            opening=np.array([one.opening for one in records]),
            results=results,
            scores=scores,
            totals=(rows * played[..., None]).sum(axis=1, dtype=float),
            features=rows[played].astype(np.float32),
        )


class Evidence(Settings):
    states: States = EMOTIONS
    batches: tuple[RecordBatch, ...] = ()

    @property
    def features(self) -> Features:
        return features_of(len(self.states))

    @property
    def negotiations(self) -> float:
        return sum(batch.weight * self._fading(batch) * len(batch.records) for batch in self.batches)

    @property
    def paired(self) -> bool:
        return all(batch.paired for batch in self.batches)

    @cached_property
    def _sizes(self) -> tuple[int, int]:
        """In conversations: of its own evidence, and of the foreign."""
        return _own_size(self.batches), sum(len(one.records) for one in self.batches if one.foreign)

    def _fading(self, batch: RecordBatch) -> float:
        own, foreign = self._sizes
        return min(FOREIGN_WORTH / foreign, 1) * (1 - own / FOREIGN_UNTIL) if batch.foreign else 1

    @cached_property
    def sellers(self) -> list[tuple[bool, str]]:
        """Whether each is another run's, and its name. The run's own come first."""
        return sorted({seller for batch in self.batches for seller in batch.sellers})

    @cached_property
    def wordings(self) -> list[Wording]:
        return sorted(dict.fromkeys(one for batch in self.batches for one in batch.wordings), key=by_age)

    @cached_property
    def inheritance(self) -> Matrix:
        return inheritance(self.wordings)

    @cached_property
    def table(self) -> EvidenceTable:
        places = {one: place for place, one in enumerate(self.wordings, 1)}
        numbers, parts, cases = {seller: n for n, seller in enumerate(self.sellers)}, [], 0
        for batch in self.batches:
            own = np.array([numbers[seller] for seller in batch.sellers])
            part = replace(batch.table, case=batch.table.case + cases, seller=own[batch.table.seller])
            wording = np.array([0, *map(places.__getitem__, batch.wordings)])[part.wording]
            parts.append(replace(part, weight=part.weight * self._fading(batch), wording=wording))
            cases = parts[-1].case.max() + 1
        table = EvidenceTable(
            *(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(EvidenceTable))
        )
        if all(self._sizes):
            _match_units(table.scores[:, 0], np.array([one.foreign for one in self.batches for _ in one.records]))
        return table

    def as_prior(self, weight: float, *, foreign: bool = False) -> "Evidence":
        """For another run, as if it came from `weight` times as many negotiations."""
        batches = (
            RecordBatch(
                policies=one.policies,
                records=one.records,
                weight=weight * one.weight,
                inherited=True,
                paired=one.paired,
                foreign=foreign or one.foreign,
            )
            for one in self.batches
        )
        return Evidence(states=self.states, batches=(*batches,))

    def around(self, old: Mapping[str, str], new: Mapping[str, str]) -> "Evidence":
        """For a search whose own instructions are `new`, where this one's were `old`."""

        def rebased(policy: Policy) -> Policy:
            former = {state: Wording(id="own", state=state, text=text) for state, text in old.items()}
            used = {state: one for state, one in (former | policy.wordings).items() if one.text != new[state]}
            return policy.model_copy(update={"wordings": used})

        batches = (
            RecordBatch(
                **{key: getattr(one, key) for key in RecordBatch.model_fields}
                | {"policies": (*map(rebased, one.policies),)}
            )
            for one in self.batches
        )
        return Evidence(states=self.states, batches=(*batches,))

    def without_foreign(self) -> "Evidence":
        return Evidence.model_construct(
            states=self.states, batches=tuple(one for one in self.batches if not one.foreign)
        )

    def add(self, policies: Sequence[Policy], records: Sequence[Record]) -> "Evidence":
        """With one more generation."""
        latest = sorted(records, key=lambda one: (one.case, one.policy))[-MOST_KEPT:]
        played = {one.policy for one in latest}
        bare = (one.model_copy(update={"instructions": {}, "trained_on": ()}) for one in policies if one.id in played)
        return self.followed_by([RecordBatch.model_construct(policies=(*bare,), records=(*latest,))] * bool(latest))

    def followed_by(self, later: Sequence[RecordBatch]) -> "Evidence":
        batches = [*self.batches, *later]
        if _own_size(batches) >= FOREIGN_UNTIL:
            batches = [batch for batch in batches if not batch.foreign]
        while sum(len(batch.records) for batch in batches) > MOST_KEPT:
            del batches[0]
        return Evidence.model_construct(states=self.states, batches=(*batches,))


def places_of_wordings(policies: Sequence[Policy], wordings: Sequence[Wording]) -> Paths:
    """[policy, state], from 1. It is 0 for the run's own instruction, and for a wording that is not among these."""
    places: dict[Wording | None, int] = {one: place for place, one in enumerate(wordings, 1)}
    return np.array([[places.get(one.wordings.get(state), 0) for state in one.states] for one in policies])


def _own_size(batches: Sequence[RecordBatch]) -> int:
    return sum(len(one.records) * (PAIRED_WORTH if one.paired else 1) for one in batches if not one.foreign)


def _match_units(rewards: Matrix, foreign: NDArray[np.bool_]) -> None:
    """Gives the foreign rewards the mean and the spread of the others."""
    known = ~np.isnan(rewards)
    if len(own := rewards[known & ~foreign]) and len(theirs := rewards[known & foreign]):
        rewards[foreign] = own.mean() + (rewards[foreign] - theirs.mean()) / (theirs.std() or 1) * (own.std() or 1)


def cue_table(negotiations: Sequence[Sequence[Cues]]) -> Matrix:
    """[negotiation, turn, cue]. The first turn has none, and a negotiation's last cues stand for any later turn's."""
    table = np.zeros((len(negotiations), HORIZON, len(CUES)))
    for row, cues in zip(table, negotiations, strict=True):
        if cues := cues[: HORIZON - 1]:
            row[1:] = cues[-1]
            row[1 : len(cues) + 1] = cues
    table[:, 1:, 0] = [lateness(turn) for turn in range(2, HORIZON + 1)]
    return table


def length_terms(turns: int) -> tuple[float, ...]:
    turns = max(turns, 1)
    return 1 / turns, math.log(turns), turns / HORIZON


def _shown(policy: Policy, record: Record) -> list[int]:
    """A void lacks the move that failed, whose emotion may be the cause. The policy's likeliest stands in."""
    path = [policy.states.index(emotion) for emotion in record.emotions[:HORIZON] if emotion]
    if not (record.scores and path):
        path.append(int(np.argmax(policy.transitions[path[-1]])) if path else policy.opening)
    return path[:HORIZON]


def _turns(record: Record) -> Sequence[Exchange]:
    """Of a game without prices, we know only when it ended."""
    if not record.scores:
        return ()
    last = len(record.emotions)
    return record.turns or [Exchange(Response(walk=turn == last), None) for turn in range(1, last + 1)]


def _fill_voids(scores: Matrix, results: Matrix, cases: Paths) -> None:
    """Leaving voids out would flatter an emotion that causes them, so each gets its case's worst scores.

    It also gets its case's mean result, so that only its emotions can explain the loss.
    """
    void = np.isnan(scores[:, 0])
    kept = np.isin(cases, cases[~void])
    for case in np.unique(cases[kept & np.isnan(scores).any(axis=1)]):
        own = cases == case
        scores[own] = np.where(np.isnan(scores[own]), np.nan_to_num(np.fmin.reduce(scores[own])), scores[own])
        results[own & void] = results[own & ~void].mean(axis=0)
