"""An experiment's models, each opened once."""

from collections.abc import Mapping
from functools import partial
from typing import Protocol

from evoemo.models.backends.registry import backend_of
from evoemo.models.budget import CallBudget
from evoemo.models.calls import Model, Models
from evoemo.models.client import ModelClient
from evoemo.models.pacing import ConcurrencyLimiter, RateLimiter
from evoemo.models.settings import ModelSettings


class Pool(Protocol):
    def bind(self, budget: CallBudget) -> Models: ...

    def close(self) -> None: ...


def identity_of(settings: ModelSettings) -> str:
    return repr((getattr(settings, "name", None), *backend_of(settings).identity()))


class ModelPool:
    """Opens them all, so that a missing key or a failed download shows before anything starts."""

    def __init__(self, models: Mapping[str, ModelSettings], timeout: float, outage: float, processes: int = 1) -> None:
        self._clients: dict[str, ModelClient] = {}
        opened: dict[object, Model] = {}
        limiters: dict[object, RateLimiter] = {}
        servers: dict[str, ConcurrencyLimiter] = {}
        # Those in this process last: a missing key shouldn't have to wait for a download.
        for place, settings in sorted(models.items(), key=lambda item: backend_of(item[1]).in_process):
            backend, endpoint = backend_of(settings), (settings.model, settings.api_base)
            if (key := (settings.model, settings.precision) if backend.in_process else place) not in opened:
                opened[key] = backend.open(place, timeout)
            # A provider counts per model, whichever side calls it.
            sharers = [other for other in models.values() if (other.model, other.api_base) == endpoint]
            limiter = limiters.setdefault(endpoint, RateLimiter(sharers, processes))
            server = settings.api_base or settings.model
            queue = servers.setdefault(server, ConcurrencyLimiter(server, timeout))
            model = opened[key].used_with(settings, place)
            self._clients[place] = ModelClient(model, settings, identity_of(settings), (limiter, queue), outage)

    def bind(self, budget: CallBudget) -> Models:
        return {place: partial(client.ask, budget) for place, client in self._clients.items()}

    def close(self) -> None:
        for client in self._clients.values():
            client.model.close()
