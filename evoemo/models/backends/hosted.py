"""A model behind litellm: one attempt at a call, and what its failure means."""

import logging
import math
import os
import re
import threading
import time
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any

from evoemo.errors import InputError, Stopped, log
from evoemo.models.backends.backend import Backend
from evoemo.models.calls import Model, Reply, Request, TransientError
from evoemo.models.keys import Keys
from evoemo.models.settings import ModelSettings, Price
from evoemo.text import one_line

MAX_REPLY = 200_000  # characters; the end is kept, since the answer follows the reasoning
_ABOUT_THIS_REQUEST = re.compile(
    r"content.?(filter|policy|management)|safety|moderation|flagged|context.?(length|window|size)|too (long|large)",
    re.IGNORECASE,
)
_NO_SUCH_MODEL = re.compile(
    r"model.{0,80}(not.?found|not exist|invalid)|(invalid|unknown|no such).model", re.IGNORECASE
)
_BAD_KEY = re.compile(r"(invalid|incorrect).{0,10}api.?key|api.?key.{0,10}(not valid|invalid)", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient.(quota|balance|credit)|credit balance", re.IGNORECASE)


@cache
def _litellm() -> Any:
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")  # or importing it goes to the network
    import litellm

    litellm.suppress_debug_info = True
    logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)  # its logs can hold a request's headers
    return litellm


class HostedBackend(Backend):
    costs_money = True

    def open(self, place: str, timeout: float, *, embedding: bool = False) -> Model:
        return (HostedEmbeddings if embedding else HostedModel)(self.settings, self.price(), place, timeout)

    def price(self) -> Price | None:
        """litellm lists a price of zero where it knows none, so only the user can say free."""
        if self.settings.price or (name := self.settings.model).startswith("ollama"):
            return self.settings.price
        try:
            listed = _litellm().get_model_info(name)
        except Exception:  # it raises a plain Exception for a model that it doesn't know
            return None
        costs = [listed.get(f"{side}_cost_per_token") or 0 for side in ("input", "output")]
        return Price(input=costs[0] * 1e6, output=costs[1] * 1e6) if any(costs) else None


class HostedModel(Model):
    def __init__(self, settings: ModelSettings, price: Price | None, place: str, timeout: float) -> None:
        self._name = settings.model
        self._place = place
        self._keys = Keys(settings, place)
        self._litellm = _litellm()
        self._price = price
        self._lock = threading.Lock()
        self._refused: set[str] = set()  # arguments that this model doesn't take
        self._hidden_input = 0  # tokens that the server adds, such as a system prompt of its own
        self._most_output = 0
        given = {
            "api_base": settings.api_base,
            "api_key": self._api_key(settings),
            "extra_headers": self._keys.headers,
            "reasoning_effort": settings.reasoning_effort,
            # litellm drops or refuses this for models that it doesn't know.
            "allowed_openai_params": ["reasoning_effort"] if settings.reasoning_effort and settings.api_base else None,
        }
        self._arguments = {**settings.options, **{name: value for name, value in given.items() if value}}
        self._arguments |= {"model": settings.model, "timeout": timeout, "num_retries": 0, "max_retries": 0}

    def _api_key(self, settings: ModelSettings) -> str | None:
        try:
            self._litellm.get_llm_provider(settings.model, api_base=settings.api_base)
        except self._litellm.BadRequestError:
            raise InputError(
                f"{self._place}.model: litellm knows no provider for {settings.model!r}. Write provider/model "
                "(openai/NAME for any OpenAI-compatible server), local/HUB-ID or simulated."
            ) from None
        if self._keys.api_key:
            return self._keys.api_key
        missing = self._litellm.validate_environment(settings.model)["missing_keys"]
        if not (missing := [name for name in missing if name.endswith("API_KEY")]):
            return None
        if settings.api_base:
            return "none"  # a server of one's own may need no key, but the client insists on one
        raise InputError(
            f"{self._place}: {settings.model} needs an API key. Run: export {missing[-1]}=… "
            f"Or name another variable in {self._place}.api_key_env."
        )

    def worst_cost(self, request: Request) -> float | None:
        if self._price is None:
            return None
        output = max(request.max_tokens, self._most_output)
        return self._price.of(request.most_input_tokens() + self._hidden_input, output)

    def complete(self, request: Request) -> Reply:
        optional = {"temperature": request.temperature, "seed": request.seed}
        sent = {name: value for name, value in optional.items() if name not in self._refused}
        limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        messages = [{"role": role, "content": content} for role, content in request.messages]
        try:
            response = self._litellm.completion(
                messages=messages, **sent, **{limit: request.max_tokens}, **self._arguments
            )
        except Exception as error:
            text = self._keys.hide(str(error))
            if getattr(error, "status_code", None) in (400, 422) and (name := _refused_argument(text, sent, limit)):
                self._refuse(name)
                return self.complete(request)
            return self._failure(error, one_line(text, 300))
        return self._reply(response, request)

    def _refuse(self, argument: str) -> None:
        with self._lock:
            first = argument not in self._refused
            self._refused.add(argument)
        if first and argument == "temperature":
            genes = "A policy's temperature genes have no effect on it." * self._place.startswith(("buyer", "seller"))
            log.warning("%s ignores temperature, so it is no longer sent. %s", self._name, genes)

    def _failure(self, error: Exception, text: str) -> Reply:
        status = getattr(error, "status_code", None) or 500
        if (status in (401, 403) and not _ABOUT_THIS_REQUEST.search(text)) or _BAD_KEY.search(text):
            raise Stopped(f"{self._name} refused the key ({text}). Correct the key, or {self._place}.api_key_env.")
        if status == 402 or _NO_CREDIT.search(text):
            raise Stopped(f"The account for {self._name} is out of credit ({text}). Top it up.")
        if status in (408, 409, 429) or status >= 500 or status < 400:
            timed_out = isinstance(error, self._litellm.Timeout)
            raise TransientError(text, retry_after=_retry_after(error), maybe_billed=timed_out)
        if status == 404 or (_NO_SUCH_MODEL.search(text) and not _ABOUT_THIS_REQUEST.search(text)):
            raise Stopped(
                f"The server has no model {self._name} ({text}). Correct {self._place}.api_base, or start a new run "
                f"with another {self._place}.model."
            )
        return Reply(version=self._name, refusal=text)

    def _reply(self, response: Any, request: Request) -> Reply:
        if not response.choices:
            raise TransientError("the response holds no reply")
        choice = response.choices[0]
        text = self._keys.hide(choice.message.content or "")[-MAX_REPLY:].encode(errors="replace").decode()
        usage = getattr(response, "usage", None)
        # Without a count from the server, bytes stand in: too many, but safe under a cap.
        input_tokens = getattr(usage, "prompt_tokens", 0) or request.most_input_tokens()
        output_tokens = getattr(usage, "completion_tokens", 0) or min(len(text.encode()), request.max_tokens)
        with self._lock:
            self._hidden_input = max(self._hidden_input, input_tokens - request.most_input_tokens())
            if output_tokens > request.max_tokens:
                self._most_output = max(self._most_output, output_tokens)
        version = one_line(self._keys.hide(response.model or self._name), 200)
        dollars = self._price.of(input_tokens, output_tokens) if self._price else None
        refusal = "the provider's content filter stopped the reply" if choice.finish_reason == "content_filter" else ""
        return Reply(text, version, input_tokens, output_tokens, dollars, choice.finish_reason == "length", refusal)


class HostedEmbeddings(HostedModel):
    def complete(self, request: Request) -> Reply:
        """One vector for each message, one after another."""
        texts = [content for _, content in request.messages]
        try:
            response = self._litellm.embedding(input=texts, **self._arguments)
        except Exception as error:
            return self._failure(error, one_line(self._keys.hide(str(error)), 300))
        vectors = [row["embedding"] for row in sorted(response.data, key=lambda row: row["index"])]
        numbers = tuple(x for vector in vectors for x in vector if isinstance(x, int | float) and math.isfinite(x))
        if len(vectors) != len(texts) or not numbers or {*map(len, vectors)} != {len(numbers) / len(texts)}:
            return Reply(version=self._name, refusal="its answer is not one vector of numbers for each text")
        tokens = getattr(response.usage, "prompt_tokens", 0) or request.most_input_tokens()
        dollars = self._price.of(tokens, 0) if self._price else None
        return Reply(version=self._name, input_tokens=tokens, dollars=dollars, scores=numbers)


def _refused_argument(complaint: str, sent: dict[str, float], limit: str) -> str | None:
    if limit == "max_tokens" and "max_completion_tokens" in complaint and "support" in complaint:
        return limit
    return next((name for name in sent if re.search(rf"\b{name}\b", complaint, re.IGNORECASE)), None)


def _retry_after(error: Exception) -> float:
    """The header holds seconds, or a date."""
    response = getattr(error, "response", None)
    headers = getattr(error, "litellm_response_headers", None) or getattr(response, "headers", None) or {}
    value = headers.get("retry-after", "0").strip()
    if re.fullmatch(r"\d{1,9}(\.\d+)?", value):
        return float(value)
    try:
        return float(parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return 0.0
