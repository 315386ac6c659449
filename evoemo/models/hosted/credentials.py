"""Which API key goes to a model's server."""

import os
from functools import cache
from urllib.parse import urlsplit

from evoemo.errors import InputError, log
from evoemo.models.hosted.catalogue import import_litellm
from evoemo.models.settings import NO_KEY, ModelSettings

_OWN_DOMAINS = {"gemini": "googleapis"}  # where it is not the provider's name


def provider_of(settings: ModelSettings, place: str) -> str:
    litellm = import_litellm()
    try:
        return str(litellm.get_llm_provider(settings.model, api_base=settings.api_base)[1])
    except litellm.BadRequestError:
        raise InputError(
            f"{place}.model: litellm knows no provider for {settings.model!r}. Write provider/model "
            "(openai/NAME for any OpenAI-compatible server), local/HUB-ID or simulated."
        ) from None


def default_key(settings: ModelSettings, place: str, provider: str) -> str | None:
    """For a model without a key of its own. None leaves litellm to read the provider's usual variable."""
    if settings.api_key_env == NO_KEY:
        return NO_KEY
    missing = import_litellm().validate_environment(settings.model)["missing_keys"]
    if missing := [name for name in missing if name.endswith("API_KEY")]:
        if settings.api_base:
            return NO_KEY  # a server of one's own may need no key, but the client insists on one
        raise InputError(
            f"{place}: {settings.model} needs an API key. Run: export {missing[-1]}=… "
            f"Or name another variable in {place}.api_key_env."
        )
    address, variable = urlsplit(settings.api_base or ""), f"{provider.upper()}_API_KEY"
    foreign = address.hostname and address.hostname.split(".")[-2:-1] != [_OWN_DOMAINS.get(provider, provider)]
    if foreign and os.environ.get(variable):
        _warn_of_key(variable, address.netloc)
    return None


@cache
def _warn_of_key(variable: str, server: str) -> None:
    log.warning(
        "Your %s is sent to %s. To send no key, set api_key_env: %s beside the model. To silence this, name the "
        "variable there.",
        *(variable, server, NO_KEY),
    )
