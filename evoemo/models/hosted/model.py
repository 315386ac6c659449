"""A model behind litellm: one attempt at a call."""

import json
import math
import threading
from dataclasses import replace
from typing import Any

from evoemo.errors import InputError, log
from evoemo.models.calls import Model, Reply, Request, TransientError
from evoemo.models.hosted.arguments import Refused, call_arguments, parts_of, suspect, without_lengths
from evoemo.models.hosted.billing import Billing, read_usage
from evoemo.models.hosted.catalogue import import_litellm, listed, needs_cache_marks, thinking_budget, thinking_tokens
from evoemo.models.hosted.credentials import find_route
from evoemo.models.hosted.failures import Complaint, read_complaint, refusal_in, stop_if_never_sent
from evoemo.models.keys import Keys
from evoemo.models.proxies import keep_off_proxy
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
        keep_off_proxy(settings.api_base or "")
        self._litellm = import_litellm()
        self._billing = Billing(price, given=bool(settings.price))
        self._lock = threading.Lock()
        self._route = find_route(settings, place, self._keys.api_key)
        provider = self._route.provider
        unwanted: dict[Refused, bool] = {
            "schema": settings.structured is False or "response_format" in settings.options,
            "cache": not needs_cache_marks(settings, provider),
        }
        self._refused = frozenset(name for name, is_unwanted in unwanted.items() if is_unwanted)
        self._accepted: set[Refused] = set()
        self._doubt_schema = settings.structured == "auto"
        self._bounds_text = provider.startswith("ollama") or bool(settings.api_base and provider in _SELF_HOSTED)
        given = {
            "api_base": settings.api_base,
            "api_key": self._route.key,
            "azure_ad_token": self._route.azure_token,
            "extra_headers": self._keys.headers,
            "reasoning_effort": settings.reasoning_effort,
            # litellm drops or refuses this for models that it doesn't know.
            "allowed_openai_params": ["reasoning_effort"] if settings.reasoning_effort and settings.api_base else None,
        }
        self._arguments = {**settings.options, **{name: value for name, value in given.items() if value}}
        self._arguments |= {"model": settings.model, "timeout": timeout, "num_retries": 0, "max_retries": 0}
        self._arguments["no-log"] = True
        if provider.startswith("ollama"):  # or it drops the start of a long chat, and answers all the same
            own: Any = settings.options.get("extra_body") or {}
            self._arguments["extra_body"] = {"truncate": False, "shift": False, **own}
        self._thinking_budget = thinking_budget(settings)
        if (settings.max_tokens or math.inf) <= self._thinking_budget:
            raise InputError(
                f"{place}.max_tokens must be above the {self._thinking_budget:,} tokens that {self._name} may think "
                "for. Raise it, or leave it out."
            )
        self._ignores_temperature = provider == "deepseek" and thinking_tokens(settings) != 0
        if self._ignores_temperature and place.startswith(("buyer", "seller")):
            log.warning(
                "%s thinks by default, and then ignores temperature without a word. For a policy to have a "
                "temperature, set %s.reasoning_effort: none.",
                *(self._name, place),
            )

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
                return self._refusal(outcome)
            refused |= {name}
        with self._lock:
            # What the server has taken before, it refused only this once.
            news = refused - self._refused - self._accepted
            self._refused, self._accepted = self._refused | news, self._accepted | parts_of(sent)
        for name in news & _NOTICES.keys():
            log.warning("%s %s", self._name, _NOTICES[name])
        return replace(outcome, took_temperature=not (self._ignores_temperature or "temperature" in self._refused))

    def _refusal(self, complaint: Complaint) -> Reply:
        refusal = refusal_in(complaint, self._name, self._place, self._route.key_advice)
        return Reply(version=self._name, refusal=refusal)

    def _send(self, request: Request, arguments: dict[str, Any]) -> Reply | Complaint:
        received: list[Any] = []

        def keep(event: dict[str, Any]) -> None:
            if event.get("log_event_type") == "post_api_call":
                received.append(event.get("original_response"))
                if not self._billing.uses_listed_cost:
                    # litellm then skips its own reckoning, which is half its work for a model that it doesn't list.
                    event["cache_hit"] = True

        try:
            response = self._litellm.completion(**arguments, **self._arguments, logger_fn=keep)
        except Exception as error:
            complaint = read_complaint(error, self._keys)
            if complaint.generation is not None:
                return self._reply(_as_completion(complaint.generation, request), request)
            if complaint.from_server:
                return complaint
            body = _json_object(received[0] if received else None)
            if "usage" in body or body.get("choices"):  # a 200 that litellm can't read, and that is billed all the same
                return self._reply(body, request)
            if (body or complaint.causes & {"JSONDecodeError", "ValidationError"}) and "error" not in body:
                raise TransientError(f"the response is no completion: {complaint.text}", maybe_billed=True) from None
            if not received:
                stop_if_never_sent(complaint, error, self._name)
            return complaint
        if response is None:  # litellm gives up in silence on this one complaint
            return Complaint(400, "Conversation roles must alternate.")
        body, cost = response.model_dump(warnings=False), response._hidden_params.get("response_cost")
        reply = self._reply(body, request, cost)
        return replace(reply, text="", cut_off=True) if received and _is_cut_off_call(received[0]) else reply

    def _reply(self, body: dict[str, Any], request: Request, listed_cost: float | None = None) -> Reply:
        text, finish, declined = _first_choice(body)
        hidden = self._keys.hide(text or "")[-MAX_REPLY:].encode(errors="replace").decode()
        usage = read_usage(body.get("usage"), request, hidden)
        version = one_line(self._keys.hide(str(body.get("model") or self._name)), 200)
        reply = Reply(hidden, version, usage.input, usage.output, self._billing.charge(usage, request, listed_cost))
        if text is None:
            raise TransientError("the response holds no reply", billed=reply, of_request=True)
        if finish == "content_filter":
            return replace(reply, refusal="the provider's content filter stopped the reply")
        if declined:
            return replace(reply, refusal=f"the model refused to answer ({one_line(self._keys.hide(declined), 200)})")
        return replace(reply, cut_off=finish == "length")


def _as_completion(generation: str, request: Request) -> dict[str, Any]:
    """Groq gives a reply that breaks the schema as an error. Mostly it ran out of tokens, and is empty or unclosed."""
    unclosed = generation.count("{") > generation.count("}")
    if generation and not unclosed and "max completion tokens" not in generation:
        return {"choices": [{"message": {"content": generation}}]}
    return {"choices": [{"message": {}, "finish_reason": "length"}], "usage": {"completion_tokens": request.max_tokens}}


def _is_cut_off_call(response: Any) -> bool:
    """Where litellm sends the schema as a tool, it gives half a call as a whole object, and may hide the cut."""
    body = _json_object(response)
    is_cut_off = "max_tokens" in (body.get("stop_reason"), body.get("stopReason"))  # Anthropic's, and Bedrock's
    return is_cut_off and any(mark in json.dumps(body) for mark in ('"tool_use"', '"toolUse"'))


def _json_object(text: Any) -> dict[str, Any]:
    try:
        value = text if isinstance(text, dict) else json.loads(text)
    except (TypeError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _first_choice(body: dict[str, Any]) -> tuple[str | None, Any, str]:
    """Its text, or None if there is no choice, why it ended, and any refusal. Parts other than text hold reasoning."""
    try:
        choice = body["choices"][0]
        message, finish = choice["message"], choice.get("finish_reason")
        declined = message.get("refusal") or (message.get("provider_specific_fields") or {}).get("refusal") or ""
        if not isinstance(content := message.get("content") or "", str):
            content = "".join(part["text"] for part in content if part.get("type") in ("text", "output_text"))
    except (LookupError, TypeError, AttributeError):
        return None, None, ""
    return (None, None, "") if choice.get("error") or finish == "error" else (content, finish, str(declined))


class HostedEmbeddings(HostedModel):
    def complete(self, request: Request) -> Reply:
        """One vector for each message, one after another."""
        texts = [content for _, content in request.messages]
        try:
            response = self._litellm.embedding(input=texts, **self._arguments)
        except Exception as error:
            if not (complaint := read_complaint(error, self._keys)).from_server:
                stop_if_never_sent(complaint, error, self._name)
            return self._refusal(complaint)
        usage = replace(read_usage(response.usage and response.usage.model_dump(), request, ""), output=0)
        billed = Reply("", self._name, usage.input, 0, self._billing.charge(usage, request))
        vectors = [row["embedding"] for row in sorted(response.data, key=lambda row: row["index"])]
        numbers = tuple(x for vector in vectors for x in vector if isinstance(x, int | float) and math.isfinite(x))
        if len(vectors) != len(texts) or not numbers or {*map(len, vectors)} != {len(numbers) / len(texts)}:
            return replace(billed, refusal="its answer is not one vector of numbers for each text")
        return replace(billed, scores=numbers)
