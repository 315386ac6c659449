"""Which model answers, and how it is reached."""

import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, JsonValue, field_validator

from evoemo.settings import Count, Number, Settings

DEFAULT_MODEL = "local/HuggingFaceTB/SmolLM2-360M-Instruct"
DEFAULT_MAX_TOKENS = 1024
MOST_TOKENS = 16_384  # that a limit grows to
NO_KEY = "none"  # as api_key_env, and as what is sent then
VARIABLE = re.compile(r"\$\{(\w+)\}")
_SECRET = re.compile(r"auth|key|secret|token(?!s|iz)|password|cookie|credential", re.IGNORECASE)
# Parts of names that only look like a secret's.
_HARMLESS = re.compile(
    r"(cache|idempotency|routing|partition|sort).?key|keywords?|author(?!i[sz])"
    r"|token.?(ids?|limit|budget|count|healing|bias)|(eos|bos|pad|stop|end|start|special|per|next).?token",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"https?://[^\s\"]+", re.IGNORECASE)
_OURS = {"model", "messages", "temperature", "seed", "stream", "n", "timeout", "num_retries", "max_retries"}
_OURS |= {"max_tokens", "max_completion_tokens", "api_base", "base_url", "headers", "extra_headers", "fallbacks"}
# How a model is reached and paid, as opposed to what it says.
LOGISTICS = {"api_base", "api_key_env", "headers", "price", "max_tokens", "requests_per_minute", "tokens_per_minute"}
LOGISTICS |= {"structured"}


class Price(Settings):
    """Dollars per million tokens."""

    input: Annotated[Number, Field(ge=0)]
    output: Annotated[Number, Field(ge=0)]

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


def _flag_or_auto(value: Any) -> Any:
    return {"true": True, "false": False}.get(value.lower(), value.lower()) if isinstance(value, str) else value


class ModelSettings(Settings):
    model: Annotated[str, Field(min_length=1)] = DEFAULT_MODEL
    api_base: str | None = None
    api_key_env: str | None = None
    headers: dict[str, str] = {}
    price: Price | None = None
    max_tokens: Count | None = None
    structured: Annotated[Literal["auto", True, False], BeforeValidator(_flag_or_auto)] = "auto"
    reasoning_effort: str | None = None
    thinking: bool = False  # for a local model whose template has that switch
    options: dict[str, JsonValue] = {}  # further arguments for litellm.completion
    requests_per_minute: Count | None = None
    tokens_per_minute: Count | None = None
    precision: Literal["auto", "int8", "bfloat16", "float32"] = "auto"
    _auto: str = "auto"  # what that stands for, in a run that an earlier release began

    @property
    def engine_precision(self) -> str:
        return self._auto if self.precision == "auto" else self.precision

    def with_auto_as(self, precision: str) -> Self:
        copy = self.model_copy()
        copy._auto = precision
        return copy

    @property
    def is_simulated(self) -> bool:
        """Then there is no model, and so no back end."""
        return self.model == "simulated"

    def addresses(self) -> list[str]:
        """litellm takes one in a model's name and in some options too."""
        texts = (self.model, *(value for value in self.options.values() if isinstance(value, str)))
        return [*filter(None, [self.api_base]), *(found for text in texts for found in _ADDRESS.findall(text))]

    @field_validator("api_base")
    @classmethod
    def _plain_address(cls, address: str | None) -> str | None:
        if address is not None:
            parts = urlsplit(address)
            if parts.username or parts.password or names_a_secret(parts.query):
                raise ValueError("holds a secret. Put it in an environment variable, and name that in api_key_env.")
            if parts.scheme not in ("http", "https") or not parts.hostname:
                raise ValueError("should be an address such as http://127.0.0.1:8000/v1.")
        return address

    @field_validator("api_key_env")
    @classmethod
    def _variable_name(cls, name: str | None) -> str | None:
        if name not in (None, NO_KEY) and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name or ""):
            raise ValueError("should be none, or an environment variable's name in capitals, and not a key.")
        return name

    @field_validator("headers")
    @classmethod
    def _secrets_by_name(cls, headers: dict[str, str]) -> dict[str, str]:
        return check_headers(headers)

    @field_validator("options")
    @classmethod
    def _not_ours(cls, options: dict[str, Any]) -> dict[str, Any]:
        if ours := _OURS & options.keys():
            raise ValueError(f"can't hold {min(ours)}, which EvoEmo sets. Use its own key, if it has one.")
        if _holds_a_secret(options):
            raise ValueError("would store a secret in the run. Use api_key_env, or the provider's own variables.")
        return options


def check_headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if names_a_secret(name) and not VARIABLE.search(value):
            raise ValueError(f"would store the secret {name} in the run. Write it as ${{MY_VARIABLE}}.")
    return headers


def names_a_secret(name: str, pattern: re.Pattern[str] = _SECRET) -> bool:
    return bool(pattern.search(_HARMLESS.sub("", name)) and pattern.search(name))


def _holds_a_secret(value: Any) -> bool:
    return isinstance(value, dict) and any(
        (names_a_secret(name) and not isinstance(item, bool)) or _holds_a_secret(item) for name, item in value.items()
    )


# A model's name alone, or all of its settings.
NamedModel = Annotated[
    ModelSettings, BeforeValidator(lambda given: {"model": given} if isinstance(given, str) else given)
]
