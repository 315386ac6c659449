"""What a stored run's negotiations say of its states and its generations."""

from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from evoemo.documents import load
from evoemo.errors import InputError
from evoemo.experiment.schema import Experiment
from evoemo.games.registry import game_of
from evoemo.policy import Wording, baselines
from evoemo.search.effects.learning_curve import Gain, appraiser, estimate_gains
from evoemo.search.effects.moves import MoveEffects, estimate_move_effects
from evoemo.search.effects.rewards import Effects, estimate_effects
from evoemo.search.effects.wordings import WordingEffect, estimate_wordings
from evoemo.search.learning.evidence import Evidence
from evoemo.search.learning.posterior import Posterior
from evoemo.search.learning.priors import OPEN
from evoemo.search.methods.guided import one_thread
from evoemo.workflows.evolve.early_effects import ChainEvidence, EvidenceFile, early_effects
from evoemo.workflows.evolve.evidence import rebuild_evidence
from evoemo.workflows.evolve.folder import SearchFolder, generation_stage
from evoemo.workflows.evolve.formats import Checkpoint

T = TypeVar("T")
BySeller = TypeVar("BySeller", Effects, MoveEffects)


class Learned:
    """It never imports a user's objective."""

    def __init__(self, folder: SearchFolder, experiment: Experiment, last: Checkpoint | None) -> None:
        self._folder, self._experiment, self._last = folder, experiment, last
        self._generations = last.summary.generation + 1 if last else 0
        self._stored_file = folder.path / "evidence.json"

    @cached_property
    def evidence(self) -> Evidence | None:
        """Of any search with a population. Logs are left out, since nothing that they show need be an effect."""
        folder, experiment = self._folder, self._experiment
        if not self._last or not self._last.search.evaluated:
            return None
        own = rebuild_evidence(folder, experiment.stored_scorer(), experiment.constraint, folder.setup.prior)[
            experiment.lead
        ]
        return own.without_foreign() if any(not batch.inherited for batch in own.batches) else None

    @cached_property
    def _sceptical(self) -> Posterior | None:
        search = self._experiment.search
        return Posterior(self.evidence, cued=search.reactive, aim=search.aim) if self.evidence else None

    @cached_property
    def _open_minded(self) -> Posterior | None:
        if not self.evidence:
            return None
        return Posterior(self.evidence, cued=True, aim=self._experiment.search.aim, belief=OPEN)

    @cached_property
    def _stored(self) -> ChainEvidence | None:
        """An earlier release's, while the run has gone no further."""
        if not self._stored_file.exists():
            return None
        stored = load(self._stored_file, EvidenceFile, "Delete it. It is rebuilt from the transcripts.")
        return stored.sides.get(self._experiment.lead) if stored.generations == self._generations else None

    def _by_name(self, found: BySeller) -> BySeller:
        """In the experiment's order."""
        named = {
            name: found.by_seller[label]
            for label, name in self._experiment.short_names().items()
            if label in found.by_seller
        }
        return found.model_copy(update={"by_seller": named})

    def _unless_damaged(self, work_out: Callable[[], T], path: Path) -> T:
        try:
            return work_out()
        except (LookupError, TypeError, ValueError, AttributeError):
            raise InputError(f"{path} is damaged (its evidence is not whole). Restore it from a backup.") from None

    @cached_property
    @one_thread()
    def effects(self) -> Effects | None:
        """Only a search that keeps evidence has them."""
        if early := self._last and self._last.early_evidence:
            return self._unless_damaged(
                lambda: early_effects(early), self._folder.checkpoint_path(self._generations - 1)
            )
        if self._stored:
            return self._unless_damaged(self._stored.effects, self._stored_file)
        posterior = self._experiment.search_type.keeps_evidence and self._open_minded
        return self._by_name(estimate_effects(posterior)) if posterior else None

    @cached_property
    @one_thread()
    def wordings(self) -> dict[Wording, WordingEffect]:
        return estimate_wordings(self._open_minded) if self._experiment.evolves_wording and self._open_minded else {}

    @cached_property
    @one_thread()
    def moves(self) -> MoveEffects | None:
        """Only a game with prices has them."""
        if not game_of(self._experiment).has_prices or not self._generations:
            return None
        stages = (self._folder.stage(generation_stage(number)) for number in range(self._generations))
        return self._by_name(estimate_move_effects(stages, self._experiment.state_names))

    @cached_property
    @one_thread()
    def gains(self) -> list[Gain]:
        """One for each generation, or none."""
        search = self._experiment.search
        if self._stored:
            appraise = self._unless_damaged(self._stored.appraiser, self._stored_file)
        elif self._sceptical and self._open_minded:
            appraise = appraiser(self._sceptical, self._open_minded)
        else:
            return []
        populations = (one.search.evaluated for one in islice(self._folder.checkpoints(), self._generations))
        return estimate_gains(appraise, populations, search)

    @one_thread()
    def best_fixed(self) -> str | None:
        """The state that should earn most if it is shown in every turn."""
        if not (posterior := self._sceptical):
            return None
        states = posterior.evidence.states
        return str(states[posterior.gains([baselines(states)[state] for state in states], [posterior.mean]).argmax()])

    def summary(self) -> dict[str, Any]:
        return {
            "effects": self.effects and self.effects.model_dump(mode="json"),
            "move_effects": self.moves and self.moves.model_dump(mode="json"),
            "gains": [asdict(one) for one in self.gains],
        }
