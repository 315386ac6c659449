"""What any policy is worth against each seller, as far as the evidence tells. docs/methods/search.md has the model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evoemo.policy import Policy, Schedule, Wording, baselines
from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.correction import Correction, Surprises
from evoemo.search.learning.evidence import SCORES, Evidence, EvidenceTable, places_of_wordings
from evoemo.search.learning.features import HEAT, HORIZON, Paths
from evoemo.search.learning.kinds import KINDS, hidden_kinds
from evoemo.search.learning.paths import sample_paths
from evoemo.search.learning.payoffs import fit_payoffs, weights_of
from evoemo.search.learning.playout import EFFECTS, choose_playouts
from evoemo.search.learning.priors import SCEPTICAL, Belief
from evoemo.search.learning.regression import Regression
from evoemo.search.learning.responses import MoveModel, Side
from evoemo.search.learning.turns import Turns
from evoemo.search.settings import Aim

UNIFORM_PATHS = 16  # for each playout
NUDGE = 0.02  # of an effect, to find what it is worth
AT_ONCE = 16_384  # playouts, which bounds the memory


@dataclass(frozen=True)
class Draw:
    """The posterior's mean, or one draw from it. Each array ends with [effect]."""

    features: Matrix
    departures: Matrix  # [seller, emotion]
    patterns: Matrix  # of those that the posterior has found
    wordings: Matrix  # [wording], on top of its state's. The first is for the run's own instructions, and is 0.
    turns: Matrix  # [turn], for every emotion alike
    correction: tuple[Matrix, Matrix] | None


class Posterior:
    """`cued` lets effects depend on the cues. The evidence must not be empty."""

    def __init__(
        self,
        evidence: Evidence,
        *,
        cued: bool = False,
        aim: Aim = "mean",
        score: str = "reward",
        belief: Belief = SCEPTICAL,
    ) -> None:
        self.evidence, self.features, self._aim, self._cued = evidence, evidence.features, aim, cued
        features, sizes, inherited = evidence.features, evidence.features.sizes(cued), evidence.sellers[0][0]
        # Another run's sellers count only until this one has its own.
        self.sellers = [name for theirs, name in evidence.sellers if theirs == inherited]
        table, count, lineage = evidence.table, len(evidence.sellers), evidence.inheritance
        sizes |= {"wording": len(evidence.wordings), "rewriting": 1} if evidence.wordings else {}
        other = Side(Turns.of(table, features, 1, cued).with_wordings(lineage), sizes, count, belief)
        may_hide = count == 1 and aim == "mean" and evidence.paired
        if may_hide and (kinds := hidden_kinds(other, table.case.max() + 1)) is not None:
            table, count, self.sellers = replace(table, seller=kinds[table.case]), KINDS, self.sellers * KINDS
            other = replace(other, turns=other.turns._replace(seller=kinds[other.turns.case]), sellers=count)
        own = Side(Turns.of(table, features, 0, cued).with_wordings(lineage), sizes, count, belief)
        sides = [(own.turns, own.moves()), self._answers(other)]
        scores, self._count, self._columns = table.scores[:, SCORES.index(score)], count, features.columns(cued)
        known = scores[~np.isnan(scores)]
        self.spread = float(known.std()) if len(known) else 0.0
        # Playouts are in single precision, and an objective may have any scale.
        scores = (scores - known.mean()) / self.spread if self.spread else 0 * scores
        uses = np.zeros((len(scores), len(lineage)))
        np.add.at(uses, (np.arange(len(scores))[:, None], table.wording), table.shown)
        totals = np.column_stack([table.totals[:, self._columns], uses @ lineage])
        direct, self._payoffs = fit_payoffs(table, scores, totals, sizes, count)
        self._fits = [*(move.fit for _, moves in sides for move in moves), direct]
        self._playouts = choose_playouts(table, len(self.sellers), sides)
        self.cues = self._playouts.cues  # [playout, turn, cue]
        self.reach: Matrix = table.shown.mean(axis=0)  # [turn]: the share of negotiations that come to it
        self.met = np.bincount(other.turns.pattern, other.turns.weight, 1 + features.size**3)  # each pattern, how often
        turns = np.eye(HORIZON, dtype=np.float32)[np.nonzero(table.shown)[1]]
        self._typical = turns.T @ table.features / turns.sum(axis=0).clip(1)[:, None]
        self._correction: Correction | None = None
        self._levels, self.mean = np.zeros(len(self.sellers)), self._weights(None)
        if not inherited and len(rows := np.flatnonzero((table.seller < len(self.sellers)) & ~np.isnan(scores))):
            self._correct(table, scores, rows)

    def _answers(self, other: Side) -> tuple[Turns, list[MoveModel]]:
        self._patterns = other.clear_patterns(concession := other.concession())
        if not len(self._patterns):
            return other.turns, other.moves(concession)
        sizes = {**other.sizes, "pattern": len(self._patterns)}
        return other.turns, replace(other, turns=other.turns.with_patterns(self._patterns), sizes=sizes).moves()

    def _correct(self, table: EvidenceTable, scores: Matrix, rows: Paths) -> None:
        """Sets each negotiation's score against the playouts of its policy with its seller."""
        played, count = [policy for batch in self.evidence.batches for policy in batch.played], len(self.sellers)
        pairs: dict[tuple[str, int], int] = {}
        sellers, each = table.seller[rows], len(self.cues) // count
        first = [pairs.setdefault((played[row].id, seller), row) for row, seller in zip(rows, sellers, strict=True)]
        distinct, pair = np.unique(first, return_inverse=True)
        policies, playouts = [played[row] for row in distinct], table.seller[distinct, None] * each + np.arange(each)
        paths, heat = (
            sample_paths(policies, self.cues, playouts),
            self.features.of_schedules([one.schedule for one in policies]),
        )
        worded = places_of_wordings(policies, self.evidence.wordings)
        left = scores[rows] - self._play(paths, heat, playouts, self.mean, worded).mean(axis=1)[pair]
        seen = Surprises(
            paths, self._warmth(heat), pair, left, table.case[rows], sellers, weights_of(table, scores, rows)
        )
        self._correction = correction = Correction(seen, self.features.size, count, self.reach)
        self.mean = self._weights(None)
        corrected = correction.of(paths, seen.heat, playouts // each, *_sample(correction.fit, None))
        totals = np.bincount(sellers, left - corrected.mean(axis=1)[pair], count)
        self._levels = totals / np.bincount(sellers, minlength=count).clip(1)

    def _warmth(self, heat: Matrix) -> Matrix:
        return np.asarray(heat[..., 0] @ self.reach / self.reach.sum())

    def draw(self, rng: np.random.Generator) -> Draw:
        """The evidence compares emotions only with each other, so a draw leaves their average where it is."""
        drawn = self._weights(rng)
        return replace(drawn, turns=self._typical @ (self.mean.features - drawn.features))

    def _weights(self, rng: np.random.Generator | None) -> Draw:
        plain, lineage, found = len(self._columns), self.evidence.inheritance, len(self._patterns)
        count = plain + lineage.shape[1]
        shared, departures = np.zeros((count + found, EFFECTS)), np.zeros((self._count, self.features.size, EFFECTS))
        for effect, fit in enumerate(self._fits):
            if fit:
                (weights, own), (side, move) = _sample(fit, rng), divmod(effect, 3)
                width, earlier = count + found * (side == 1), slice(effect - move, effect)
                shared[:width, effect], ties = weights[:width], weights[width : width + move]
                shared[:, effect] += shared[:, earlier] @ ties
                departures[: len(own), :, effect] = own - (own - fit.departures).mean(axis=1, keepdims=True)
                departures[..., effect] += departures[..., earlier] @ ties
        features = np.zeros((self.features.count, EFFECTS))
        features[self._columns] = shared[:plain]
        correction = _sample(self._correction.fit, rng) if self._correction else None
        wordings = lineage @ shared[plain:count]
        return Draw(features, departures, shared[count:], wordings, np.zeros((HORIZON, EFFECTS)), correction)

    def reworded(self, weights: Draw, wordings: Mapping[str, Wording]) -> Draw:
        """As if these were the run's own instructions."""
        features = weights.features.copy()
        for state, one in wordings.items():
            features[self.evidence.states.index(state)] += weights.wordings[1 + self.evidence.wordings.index(one)]
        return replace(weights, features=features)

    @cached_property
    def slopes(self) -> Matrix:
        """[seller, effect]: what one unit more of it is worth in one turn of a uniform policy."""
        nudged = (
            [self.uniform(replace(self.mean, turns=self.mean.turns + sign * NUDGE * unit)) for sign in (1, -1)]
            for unit in np.eye(EFFECTS)
        )
        return np.column_stack([up - down for up, down in nudged]) / float(2 * NUDGE * self.reach.sum())

    def worth_of_wordings(self, weights: Draw) -> Matrix:
        """[wording]: the reward that it adds in one turn, to a first approximation."""
        return np.asarray(weights.wordings @ self.slopes.mean(axis=0))

    def _play(self, paths: Paths, heat: Matrix, playouts: Paths, weights: Draw, worded: Paths | None) -> Matrix:
        """[path, playout]. The first three start with [path or 1], and `worded` is [path, state]."""
        features, turns, sellers = self.features, self._playouts.turns, self._playouts.seller[playouts]
        cues = self.cues[playouts] if self._cued else np.zeros_like(self.cues[0])
        if not self._cued and (paths == paths[:, :1]).all():
            paths = paths[:, :1]
        shown = np.broadcast_arrays(paths, cues[..., 0])[0][..., :turns].astype(np.intp)
        effects = features.of_emotions(shown, cues[..., :turns, :], weights.features.astype(np.float32))
        effects += (heat @ weights.features[HEAT] + weights.turns)[:, None, :turns]
        if worded is not None and worded.any():
            effects += weights.wordings[worded[np.arange(len(worded))[:, None, None], shown]]
        if len(self._patterns):
            effects += (features.patterns(shown)[..., None] == self._patterns) @ weights.patterns
        effects = np.moveaxis(effects, (0, 1), (-2, -1))
        if self._count > 1:
            own = weights.departures.reshape(-1, EFFECTS).T.astype(np.float32)
            effects = effects + own[:, sellers * features.size + np.moveaxis(shown, -1, 0)].swapaxes(0, 1)
        effects = np.broadcast_to(effects, (turns, EFFECTS, len(paths), playouts.shape[1]))
        values = self._playouts.play(effects, heat[..., 0], playouts, self._payoffs)
        if self._correction and weights.correction:
            values += self._correction.of(paths, self._warmth(heat), sellers, *weights.correction)
        return values

    def by_seller(
        self, paths: Paths, schedules: Sequence[Schedule], weights: Draw, worded: Paths | None = None
    ) -> Matrix:
        """[path, seller], less the mean score. `paths` is [path, playout or 1, turn]. One schedule may serve all."""
        heat, playouts = self.features.of_schedules(schedules), np.arange(len(self.cues))[None]
        heat, most = np.broadcast_to(heat, (len(paths), *heat.shape[1:])), AT_ONCE // playouts.size + 1
        parts = (slice(start, start + most) for start in range(0, len(paths), most))
        values = np.concatenate(
            [
                self._play(paths[part], heat[part], playouts, weights, None if worded is None else worded[part])
                for part in parts
            ]
        )
        means = values.reshape(len(paths), len(self.sellers), -1).mean(axis=2)
        return np.asarray(self.spread * (means + self._levels))

    def value(self, paths: Paths, schedules: Sequence[Schedule], weights: Draw) -> Matrix:
        """[path]: the score that the search aims at."""
        return self._aimed(self.by_seller(paths, schedules, weights))

    def _aimed(self, values: Matrix) -> Matrix:
        return np.asarray(values.min(axis=-1) if self._aim == "worst" else values.mean(axis=-1))

    @cached_property
    def _uniform_paths(self) -> Paths:
        paths = np.random.default_rng(0).integers(self.features.size, size=(UNIFORM_PATHS, len(self.cues), HORIZON))
        paths[..., 0] = baselines(self.evidence.states)["uniform"].opening
        return paths

    def uniform(self, weights: Draw) -> Matrix:
        """[seller]: the score of the uniform policy."""
        return np.asarray(self.by_seller(self._uniform_paths, [Schedule()], weights).mean(axis=0))

    def gains(self, policies: Sequence[Policy], draws: Sequence[Draw]) -> Matrix:
        """[policy, draw], over the uniform policy."""
        paths = np.concatenate([sample_paths(policies, self.cues), self._uniform_paths])
        schedules = [*(policy.schedule for policy in policies), *[Schedule()] * UNIFORM_PATHS]
        worded = np.pad(places_of_wordings(policies, self.evidence.wordings), [(0, UNIFORM_PATHS), (0, 0)])
        values = np.stack([self.by_seller(paths, schedules, one, worded) for one in draws], axis=1)
        return self._aimed(values[: len(policies)]) - self._aimed(values[len(policies) :].mean(axis=0))


def _sample(fit: Regression, rng: np.random.Generator | None) -> tuple[Matrix, Matrix]:
    return fit.draw(rng) if rng else (fit.mean, fit.departures)
