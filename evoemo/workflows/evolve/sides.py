"""One search for each side that evolves, asked and told together."""

import math
from collections.abc import Mapping, Sequence

from evoemo.comparison.arms import apply_instructions
from evoemo.experiment.schema import Experiment
from evoemo.games.registry import game_of
from evoemo.policy import Policy, Role
from evoemo.search.effects.reactions import gain_from_reactions
from evoemo.search.methods.guided import one_thread
from evoemo.search.record import Record
from evoemo.search.search import Search, SearchState, StartingPoint
from evoemo.search.settings import SearchSettings
from evoemo.seeds import derive
from evoemo.workflows.evolve.evidence import rebuild_evidence
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.evolve.formats import Checkpoint, Generation


class EvolvingSides:
    def __init__(self, experiment: Experiment, folder: SearchFolder) -> None:
        self._experiment, self._folder = experiment, folder
        method, setup, last = experiment.search_type, folder.setup, folder.last_checkpoint()
        settings = experiment.search.model_copy(update={"generations": experiment.most_generations})
        states = last.states(experiment.lead) if last else {}
        evidence = (
            rebuild_evidence(folder, experiment.scorer(), experiment.constraint, setup.prior)
            if last and method.keeps_evidence
            else {}
        )
        seeds = {experiment.lead: experiment.seed}
        if experiment.role == "both":
            seeds["seller"] = derive(experiment.seed, "sellers")
        self._searches: dict[Role, Search] = {}
        for role, seed in seeds.items():
            start: SearchState | StartingPoint = StartingPoint(experiment.state_names, setup.inherited, setup.prior)
            if last:
                start = states[role].model_copy(update={"evidence": evidence.get(role)})
            self._searches[role] = method(self._for_generation(settings, role, 0), seed, start)

    def _gets_temperature(self, role: Role, generation: int) -> bool:
        return generation < self._folder.setup.temperature_ends.get(role, math.inf)

    def _for_generation(self, settings: SearchSettings, role: Role, generation: int) -> SearchSettings:
        is_idle = settings.schedule == "evolved" and not self._gets_temperature(role, generation)
        return settings.model_copy(update={"schedule": "default"}) if is_idle else settings

    def end_temperature(self, role: Role) -> None:
        """The side's model has turned out to take none, so no later generation evolves one."""
        if role not in (ends := (setup := self._folder.setup).temperature_ends):
            self._folder.save_setup(setup.model_copy(update={"temperature_ends": ends | {role: self.generation + 1}}))

    @property
    def generation(self) -> int:
        return int(self.leading.state.generation)

    @property
    def finished(self) -> bool:
        return all(search.finished for search in self._searches.values())

    def gain_from_reactions(self) -> float | None:
        """None if the search has them, or can't tell."""
        experiment, search = self._experiment, self.leading
        if search.settings.reactive or not search.state.evaluated or not game_of(experiment).has_prices:
            return None
        evidence = (
            search.state.evidence
            or rebuild_evidence(self._folder, experiment.scorer(), experiment.constraint, None)[experiment.lead]
        )
        with one_thread():
            return gain_from_reactions(evidence, search.state.evaluated[0].genome, search.settings)

    @property
    def leading(self) -> Search:
        return self._searches[self._experiment.lead]

    def ask(self) -> tuple[list[Policy], list[Policy]]:
        """The leading side's policies, and their rivals if both sides evolve."""
        own, *rivals = (
            [apply_instructions(policy, self._experiment, role) for policy in search.ask()]
            for role, search in self._searches.items()
        )
        return own, rivals[0] if rivals else []

    def tell(self, records: Mapping[Role, Sequence[Record]]) -> None:
        for role, search in self._searches.items():
            search.settings = self._for_generation(search.settings, role, search.state.generation + 1)
            search.tell(records[role])

    def checkpoint(self, summary: Generation) -> Checkpoint:
        own, *rival = (search.state for search in self._searches.values())
        return Checkpoint(summary=summary, search=own, rival=rival[0] if rival else None)

    def ranked(self, role: Role) -> list[Policy]:
        """A side's candidates, best first, each ready to stand alone in a file."""
        experiment, setup = self._experiment, self._folder.setup
        models = {"buyer": experiment.buyer.label, "seller": ", ".join(experiment.training_sellers())}
        if experiment.search.writer and experiment.evolves_wording:
            models["writer"] = experiment.search.writer.model
        origin = {"trained_with": models | {"listings": setup.source}, "trained_on": setup.trained_on}
        ranked = self._searches[role].ranked()
        if not self._gets_temperature(role, self.generation):
            ranked = [policy.without_temperature() for policy in ranked]
        return [apply_instructions(policy, experiment, role).model_copy(update=origin) for policy in ranked]
