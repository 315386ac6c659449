"""A key and headers belong to the server that they were given for, and a price to its model."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from evoemo.models.backends.registry import backend_of
from evoemo.models.settings import DEFAULT_MODEL, ModelSettings, Price

ModelKeys = Mapping[str, Any]  # as they were typed, so they may not be valid yet


def left_behind(old: ModelKeys, new: ModelKeys) -> set[str]:
    """The keys of `old` that must not carry over to `new`."""
    if not (server := _server(old)):
        return set()
    moved = server != _server(new)
    other_model = _is_hosted(old) and old.get("model") != new.get("model")
    # A model that has only moved keeps a price above zero, since no cap could hold without one.
    price = old.get("price")
    is_paid = isinstance(price, Mapping | Price) and any(dict(price).values())
    keeps_price = not other_model and (not moved or (is_paid and old.get("api_base") and new.get("api_base")))
    return ({"api_key_env", "headers"} if moved else set()) | (set() if keeps_price else {"price"})


def _is_hosted(keys: ModelKeys) -> bool:
    settings = ModelSettings.model_construct(model=str(keys.get("model", DEFAULT_MODEL)))
    return not settings.is_simulated and backend_of(settings).costs_money


def _server(keys: ModelKeys) -> str | None:
    """An address up to its port, or else a provider."""
    http = keys.get("http")
    url = http.get("url") if isinstance(http, Mapping) else getattr(http, "url", None)
    if address := url or keys.get("api_base"):
        try:
            return "://".join(urlsplit(str(address))[:2]).lower()
        except ValueError:
            return str(address)
    return str(keys["model"]).partition("/")[0] if _is_hosted(keys) else None
