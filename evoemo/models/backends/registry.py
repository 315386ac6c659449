"""Every back end, by the prefix of a model's name. The longest that fits decides."""

from evoemo.models.backends.backend import Backend
from evoemo.models.backends.bot import BotBackend
from evoemo.models.backends.hosted import HostedBackend
from evoemo.models.backends.local import LocalBackend
from evoemo.models.settings import ModelSettings

BACKENDS: dict[str, type[Backend]] = {"": HostedBackend, "local/": LocalBackend, "bot/": BotBackend}


def backend_of(settings: ModelSettings) -> Backend:
    return BACKENDS[max(filter(settings.model.startswith, BACKENDS), key=len)](settings)
