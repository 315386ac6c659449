"""Models behind litellm, in `models/hosted`."""

from evoemo.models.backends.backend import Backend
from evoemo.models.calls import Model
from evoemo.models.hosted.catalogue import listed_price, thinking_tokens
from evoemo.models.hosted.model import HostedEmbeddings, HostedModel
from evoemo.models.settings import Price


class HostedBackend(Backend):
    costs_money = True

    def open(self, place: str, timeout: float, *, embedding: bool = False) -> Model:
        return (HostedEmbeddings if embedding else HostedModel)(self.settings, self.price(), place, timeout)

    def price(self) -> Price | None:
        return self.settings.price or listed_price(self.settings)

    def thinking_tokens(self) -> int | None:
        return thinking_tokens(self.settings)
