"""A training run's models: the fixed ones, and the trained one at whichever checkpoint is loaded."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from evoemo.experiment.schema import Experiment
from evoemo.models import CallBudget, Draw, Message, Models, Reply, Request
from evoemo.models.pool import ModelPool
from evoemo.policy import Role
from evoemo.seeds import derive
from evoemo.workflows.train.sides import as_played, learner


@dataclass(frozen=True)
class Episode:
    """One side of one negotiation, as a chat that ends in a reply."""

    messages: tuple[Message, ...]
    draws: tuple[tuple[Draw, ...], ...]  # of each reply; a journal before format 3 kept none


class TrainingPool:
    """It notes the trained sides' calls, until another checkpoint is loaded."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._fixed = self._open(experiment, trained=False)
        self._trained: ModelPool | None = None
        self._explores = False
        self._calls: dict[tuple[str, Role], dict[str, tuple[Request, Reply]]] = defaultdict(dict)
        self.first_tries: dict[str, Reply] = {}  # by the move's address

    def _open(self, experiment: Experiment, *, trained: bool) -> ModelPool:
        models = {place: one for place, one in experiment.models().items() if (place in experiment.roles) == trained}
        return ModelPool(models, experiment.limits.timeout, experiment.limits.outage)

    def load(self, weights: Path, *, explores: bool) -> None:
        """A model that `explores` draws anew in each negotiation of a case, and its opponent does not."""
        self.unload()
        self._trained, self._explores = self._open(as_played(self._experiment, weights), trained=True), explores
        self._calls.clear()
        self.first_tries.clear()

    def unload(self) -> None:
        if self._trained:
            self._trained.close()
        self._trained = None

    def bind(self, budget: CallBudget) -> Models:
        return {
            **self._fixed.bind(budget),
            **{role: partial(self._ask, budget, role) for role in self._experiment.roles},
        }

    def _ask(self, budget: CallBudget, role: Role, address: str, request: Request) -> Reply:
        assert self._trained
        if self._explores:
            heat, seed = learner(self._experiment).temperature, derive(request.seed, address)
            request = replace(request, seed=seed, temperature=heat, keeps_draws=True)
        reply = self._trained.bind(budget)[role](address, request)
        move = address.rpartition("#")[0]
        self.first_tries.setdefault(move, reply)
        self._calls[move.rpartition("/")[0], role][move] = request, reply
        return reply

    def episode(self, negotiation: str, role: Role) -> Episode | None:
        """With the last try at each move, word for word. None if that side never got to move."""
        if not (calls := [*self._calls[negotiation, role].values()]):
            return None
        messages = [*calls[0][0].messages[:-1]]
        for request, reply in calls:
            messages += [request.messages[-1], ("assistant", reply.text)]
        return Episode((*messages,), (*(reply.draws for _, reply in calls),))

    def close(self) -> None:
        self.unload()
        self._fixed.close()
