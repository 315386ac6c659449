"""A model behind litellm: one attempt at a call."""

import json
import math
import threading
from dataclasses import replace
from typing import Any

from evoemo.errors import InputError, log
from evoemo.models.calls import Model, Reply, Request, TransientError
from evoemo.models.hosted.arguments import Refused, call_arguments, suspect, without_lengths
from evoemo.models.hosted.billing import Billing, read_usage
from evoemo.models.hosted.catalogue import import_litellm, listed, thinking_budget, thinking_tokens
from evoemo.models.hosted.credentials import default_key, provider_of
from evoemo.models.hosted.failures import Complaint, read_complaint, refusal_in
from evoemo.models.keys import Keys
from evoemo.models.settings import DEFAULT_MAX_TOKENS, MOST_TOKENS, ModelSettings, Price
from evoemo.text import one_line

MAX_REPLY = 200_000  # characters; the end is kept, since the answer follows the reasoning
_SELF_HOSTED = ("openai", "hosted_vllm", "llamafile", "lm_studio")  # with an api_base
_NOTICES: dict[Refused, str] = {
    "temperature": "ignores temperature, so it is no longer sent.",
    "temperature above 1": "takes no temperature above 1, so 1 is sent for those.",
    "system": "takes no system message, so its text opens the first user message.",
    "schema": "takes no JSON schema, so the format is asked for in the prompt alone.",
}


class HostedModel(Model):
    def __init__(self, settings: ModelSettings, price: Price | None, place: str, timeout: float) -> None:
        self._name, self._place = settings.model, place
        self._keys = Keys(settings, place)
        self._litellm = import_litellm()
        self._billing = Billing(price, given=bool(settings.price))
        self._lock = threading.Lock()
        unwanted = settings.structured is False or "response_format" in settings.options
        self._refused: frozenset[Refused] = frozenset(["schema"] if unwanted else [])
        self._doubt_schema = settings.structured == "auto"
        provider = provider_of(settings, place)
        self._bounds_text = provider.startswith("ollama") or bool(settings.api_base and provider in _SELF_HOSTED)
        given = {
            "api_base": settings.api_base,
            "api_key": self._keys.api_key or default_key(settings, place, provider),
            "extra_headers": self._keys.headers,
            "reasoning_effort": settings.reasoning_effort,
            # litellm drops or refuses this for models that it doesn't know.
            "allowed_openai_params": ["reasoning_effort"] if settings.reasoning_effort and settings.api_base else None,
        }
        self._arguments = {**settings.options, **{name: value for name, value in given.items() if value}}
        self._arguments |= {"model": settings.model, "timeout": timeout, "num_retries": 0, "max_retries": 0}
        self._arguments["no-log"] = True
        self._thinking_budget = thinking_budget(settings)
        if (settings.max_tokens or math.inf) <= self._thinking_budget:
            raise InputError(
                f"{place}.max_tokens must be above the {self._thinking_budget:,} tokens that {self._name} may think "
                "for. Raise it, or leave it out."
            )
        if provider == "deepseek" and self._negotiates and thinking_tokens(settings) != 0:
            log.warning(
                "%s thinks by default, and then ignores temperature without a word. For a policy's temperature genes "
                "to count, set %s.reasoning_effort: none.",
                *(self._name, place),
            )

    @property
    def _negotiates(self) -> bool:
        return self._place.startswith(("buyer", "seller"))

    def token_range(self) -> tuple[int, int]:
        least = DEFAULT_MAX_TOKENS + self._thinking_budget
        return least, max(least, min(MOST_TOKENS, listed(self._name).get("max_output_tokens") or MOST_TOKENS))

    def worst_cost(self, request: Request) -> float | None:
        return self._billing.worst_cost(request)

    def complete(self, request: Request) -> Reply:
        if not self._bounds_text:
            request = replace(request, schema=without_lengths(request.schema))
        refused, doubt_schema = self._refused, self._doubt_schema
        while isinstance(outcome := self._send(request, sent := call_arguments(request, refused)), Complaint):
            if (name := suspect(outcome, sent, doubt_schema=doubt_schema)) is None or name in refused:
                return Reply(version=self._name, refusal=refusal_in(outcome, self._name, self._place))
            refused |= {name}
        with self._lock:
            news, self._refused = refused - self._refused, refused | self._refused
        for name in news & _NOTICES.keys():
            genes = " A policy's temperature genes have no effect on it." * (name == "temperature" and self._negotiates)
            log.warning("%s %s%s", self._name, _NOTICES[name], genes)
        return outcome

    def _send(self, request: Request, arguments: dict[str, Any]) -> Reply | Complaint:
        received: list[Any] = []

        def keep(event: dict[str, Any]) -> None:
            if event.get("log_event_type") == "post_api_call":
                received.append(event.get("original_response"))

        try:
            response = self._litellm.completion(**arguments, **self._arguments, logger_fn=keep)
        except Exception as error:
            complaint = read_complaint(error, self._keys)
            if complaint.from_server:
                return complaint
            body = _json_object(received[0] if received else None)
            if "usage" in body or body.get("choices"):  # a 200 that litellm can't read, and that is billed all the same
                return self._reply(body, request)
            if (body or complaint.causes & {"JSONDecodeError", "ValidationError"}) and "error" not in body:
                raise TransientError(f"the response is no completion: {complaint.text}", maybe_billed=True) from None
            return complaint
        if response is None:  # litellm gives up in silence on this one complaint
            return Complaint(400, "Conversation roles must alternate.")
        body = response.model_dump(warnings=False)
        return self._reply(body, request, response._hidden_params.get("response_cost"))

    def _reply(self, body: dict[str, Any], request: Request, listed_cost: float | None = None) -> Reply:
        text, finish = _first_choice(body)
        hidden = self._keys.hide(text or "")[-MAX_REPLY:].encode(errors="replace").decode()
        usage = read_usage(body.get("usage"), request, hidden)
        version = one_line(self._keys.hide(str(body.get("model") or self._name)), 200)
        reply = Reply(hidden, version, usage.input, usage.output, self._billing.charge(usage, request, listed_cost))
        if text is None:
            raise TransientError("the response holds no reply", billed=reply)
        refusal = "the provider's content filter stopped the reply" if finish == "content_filter" else ""
        return replace(reply, cut_off=finish == "length", refusal=refusal)


def _json_object(text: Any) -> dict[str, Any]:
    try:
        value = text if isinstance(text, dict) else json.loads(text)
    except (TypeError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _first_choice(body: dict[str, Any]) -> tuple[str | None, Any]:
    """Its text, or None if there is no choice, and why it ended. Parts other than text hold reasoning."""
    try:
        choice = body["choices"][0]
        content, finish = choice["message"].get("content") or "", choice.get("finish_reason")
        if not isinstance(content, str):
            content = "".join(part["text"] for part in content if part.get("type") in ("text", "output_text"))
    except (LookupError, TypeError, AttributeError):
        return None, None
    return (None, None) if choice.get("error") or finish == "error" else (content, finish)


class HostedEmbeddings(HostedModel):
    def complete(self, request: Request) -> Reply:
        """One vector for each message, one after another."""
        texts = [content for _, content in request.messages]
        try:
            response = self._litellm.embedding(input=texts, **self._arguments)
        except Exception as error:
            refusal = refusal_in(read_complaint(error, self._keys), self._name, self._place)
            return Reply(version=self._name, refusal=refusal)
        usage = replace(read_usage(response.usage and response.usage.model_dump(), request, ""), output=0)
        billed = Reply("", self._name, usage.input, 0, self._billing.charge(usage, request))
        vectors = [row["embedding"] for row in sorted(response.data, key=lambda row: row["index"])]
        numbers = tuple(x for vector in vectors for x in vector if isinstance(x, int | float) and math.isfinite(x))
        if len(vectors) != len(texts) or not numbers or {*map(len, vectors)} != {len(numbers) / len(texts)}:
            return replace(billed, refusal="its answer is not one vector of numbers for each text")
        return replace(billed, scores=numbers)
