"""One search for each side that evolves, asked and told together."""

from collections.abc import Mapping, Sequence

from evoemo.comparison.arms import apply_instructions
from evoemo.experiment.schema import Experiment
from evoemo.policy import Policy, Role
from evoemo.search.record import Record
from evoemo.search.search import StartingPoint
from evoemo.seeds import derive
from evoemo.storage.formats import Checkpoint, Generation, Setup


class EvolvingSides:
    def __init__(self, experiment: Experiment, setup: Setup, last: Checkpoint | None) -> None:
        self._experiment, self._setup = experiment, setup
        method, seed, states = experiment.search_type, experiment.seed, experiment.states
        settings = experiment.search.model_copy(update={"generations": experiment.most_generations})
        self._lead = method(
            settings, seed, last.search if last else StartingPoint(states, setup.inherited, setup.prior)
        )
        self._searches = {experiment.lead: self._lead}
        if experiment.role == "both":
            start = last.rival if last and last.rival else StartingPoint(states)
            self._searches["seller"] = method(settings, derive(seed, "sellers"), start)

    @property
    def generation(self) -> int:
        return int(self._lead.state.generation)

    @property
    def finished(self) -> bool:
        return all(search.finished for search in self._searches.values())

    def ask(self) -> tuple[list[Policy], list[Policy]]:
        """The leading side's policies, and their rivals if both sides evolve."""
        own, *rivals = (
            [apply_instructions(policy, self._experiment, role) for policy in search.ask()]
            for role, search in self._searches.items()
        )
        return own, rivals[0] if rivals else []

    def tell(self, records: Mapping[Role, Sequence[Record]]) -> None:
        for role, search in self._searches.items():
            search.tell(records[role])

    def checkpoint(self, summary: Generation) -> Checkpoint:
        own, *rival = (search.state for search in self._searches.values())
        return Checkpoint(summary=summary, search=own, rival=rival[0] if rival else None)

    def ranked(self, role: Role) -> list[Policy]:
        """A side's candidates, best first, each ready to stand alone in a file."""
        experiment, setup = self._experiment, self._setup
        models = {"buyer": experiment.buyer.label, "seller": ", ".join(experiment.seller_mix())}
        origin = {"trained_with": models | {"listings": setup.source}, "trained_on": setup.trained_on}
        ranked = self._searches[role].ranked()
        return [apply_instructions(policy, experiment, role).model_copy(update=origin) for policy in ranked]
