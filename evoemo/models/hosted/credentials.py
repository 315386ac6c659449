"""Which API key goes to a model's server. Left alone, litellm sends any key that it finds to any address."""

import os
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from evoemo.errors import InputError
from evoemo.models.hosted.catalogue import import_litellm
from evoemo.models.settings import NO_KEY, ModelSettings

_REGION = r"[a-z]{2}(-[a-z]+)+-\d"
# By the start of a provider's name. For the others, litellm gives the one address that they have.
_OWN_HOSTS = {
    "openai": r"(\w+\.)?api\.openai\.com",
    "anthropic": r"api\.anthropic\.com",
    "gemini": r"generativelanguage\.googleapis\.com",
    "vertex_ai": r"([\w-]+-)?aiplatform\.googleapis\.com",
    "bedrock": rf"(vpce-[\w-]+\.)?bedrock[\w-]*\.{_REGION}\.((vpce\.)?amazonaws\.com|api\.aws)",
    "azure_ai": r".+\.(ai|openai|cognitiveservices)\.azure\.com",
    "databricks": r".+\.(databricks\.com|azuredatabricks\.net)",
    "snowflake": r".+\.snowflakecomputing\.com",
    "watsonx": r".+\.ml\.cloud\.ibm\.com",
    "openrouter": r"(\w+\.)?openrouter\.ai",
    "cohere": r"api\.cohere\.(com|ai)",
    "huggingface": r"router\.huggingface\.co",
    "ollama": r"ollama\.com",
}
_OPENAI = ("openai", "custom_openai", "aiohttp_openai", "text-completion-openai")
_AZURE = ("azure", "azure_text")  # whose address is always the user's own
_AZURE_SIGN_INS = {"AZURE_AD_TOKEN", "AZURE_OPENAI_AD_TOKEN", "AZURE_CLIENT_ID"}
# These take OpenAI's key when they have none, like all that litellm lists as compatible.
_BORROWERS = ("mistral", "text-completion-inception", "openai_like")
# These sign in by themselves, whatever key they are given.
_SIGN_IN = ("vertex_ai", "gigachat", "watsonx", "oci", "sap", "gdc", "github_copilot", "chatgpt", "sagemaker")


@dataclass(frozen=True)
class Route:
    provider: str
    key: str | None  # None leaves litellm to read the provider's own variables
    key_advice: str = ""  # if no key is sent
    azure_token: str | None = None


def find_route(settings: ModelSettings, place: str, named_key: str | None) -> Route:
    """`named_key` is the one that `api_key_env` names."""
    prefix = str(settings.options.get("custom_llm_provider") or settings.model.partition("/")[0])
    if prefix.startswith(_SIGN_IN) and not named_key and (host := _foreign_host(settings, prefix, None)):
        raise InputError(
            f"{place}: litellm signs in to {prefix} by itself, and would send those credentials to {host}. If that "
            f"server may have them, name their variable in {place}.api_key_env."
        )
    provider, usual_key, usual_address = _resolve(settings, place)
    if named_key:
        return Route(provider, named_key)
    variable = f"{provider.upper().replace('-', '_')}_API_KEY"
    example = variable if variable in os.environ else "MY_KEY"
    advice = f"Name the variable that holds this server's key, as in --set {place}.api_key_env={example}."
    if settings.api_key_env == NO_KEY:
        return Route(provider, NO_KEY, advice)
    if provider in _AZURE:
        key = os.environ.get("AZURE_API_KEY") or os.environ.get("AZURE_OPENAI_API_KEY")
        if key or _AZURE_SIGN_INS & os.environ.keys():
            return Route(provider, key, azure_token=None if key else os.environ.get("AZURE_AD_TOKEN"))
    elif _foreign_host(settings, provider, usual_address):
        # A server of one's own may need no key, but the client insists on one.
        return Route(provider, NO_KEY, f"A provider's usual key goes only to its own hosts. {advice}")
    litellm = import_litellm()
    missing = [] if settings.api_base else litellm.validate_environment(settings.model)["missing_keys"]
    if missing := [name for name in missing if name.endswith("API_KEY")]:
        raise InputError(
            f"{place}: {settings.model} needs an API key. Run: export {missing[-1]}=… "
            f"Or name another variable in {place}.api_key_env."
        )
    if provider in _OPENAI or provider not in (*litellm.openai_compatible_providers, *_BORROWERS, *_AZURE):
        return Route(provider, None)
    signs_in = prefix.startswith(_SIGN_IN) or (provider == "azure_ai" and _AZURE_SIGN_INS & os.environ.keys())
    if usual_key or signs_in or (provider not in _AZURE and "OPENAI_API_KEY" not in os.environ):
        return Route(provider, usual_key)
    return Route(provider, NO_KEY, advice)


def _resolve(settings: ModelSettings, place: str) -> tuple[str, str | None, str | None]:
    """The provider, with its usual key and address where litellm knows those before a call."""
    litellm, chosen = import_litellm(), settings.options.get("custom_llm_provider")
    try:
        name, provider, key, _ = litellm.get_llm_provider(settings.model, chosen, settings.api_base)
    except litellm.BadRequestError:
        raise InputError(
            f"{place}.model: litellm knows no provider for {settings.model!r}. Write provider/model "
            "(openai/NAME for any OpenAI-compatible server), local/HUB-ID or simulated."
        ) from None
    try:
        return provider, key, litellm.get_llm_provider(f"{provider}/{name}")[3]
    except litellm.BadRequestError:  # it has no address of its own
        return provider, key, None


def _foreign_host(settings: ModelSettings, provider: str, usual_address: str | None) -> str | None:
    """The first that the settings name and that is not the provider's. Its own are reached by https."""
    family = "openai" if provider in _OPENAI else provider.removeprefix("openai_")
    own = [pattern for name, pattern in _OWN_HOSTS.items() if family.startswith(name)]
    for address in map(urlsplit, settings.addresses()):
        is_usual = usual_address and address[:2] == urlsplit(usual_address)[:2]
        if not (is_usual or (address.scheme == "https" and any(re.fullmatch(one, address.netloc) for one in own))):
            return address.netloc
    return None
