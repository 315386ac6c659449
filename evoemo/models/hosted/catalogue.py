"""litellm, and what it knows of a model before any call: its provider, its price and its reasoning."""

import logging
import os
import warnings
from functools import cache
from typing import Any

from evoemo.models.settings import ModelSettings, Price

THINKING_TOKENS = {"none": 0, "minimal": 100, "low": 400, "high": 3000, "xhigh": 6000}  # guesses, for one reply
USUAL_THINKING = 1000


@cache
def import_litellm() -> Any:
    for name in ("LITELLM_LOCAL_MODEL_COST_MAP", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"):
        os.environ.setdefault(name, "True")  # or it fetches these from the network
    import litellm

    litellm.suppress_debug_info = True
    logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)  # its logs can hold a request's headers
    warnings.filterwarnings("ignore", "Pydantic serializer warnings")  # these would print a reply that it can't read
    return litellm


@cache
def listed(model: str) -> dict[str, Any]:
    """Empty for a model that litellm doesn't know. For Ollama's, it would ask a server."""
    try:
        return {} if model.startswith("ollama") else dict(import_litellm().get_model_info(model))
    except Exception:  # it raises a plain Exception
        return {}


def listed_price(settings: ModelSettings) -> Price | None:
    """In the tier that the options ask for. litellm lists zero where it knows no price, so only a user can say free."""
    entry, tier = listed(settings.model), settings.options.get("service_tier")
    keys = [f"{side}_cost_per_token" for side in ("input", "output")]
    costs = [entry.get(f"{key}_{tier}") or entry.get(key) or 0 for key in keys]
    return Price(input=costs[0] * 1e6, output=costs[1] * 1e6) if any(costs) else None


def needs_cache_marks(settings: ModelSettings, provider: str) -> bool:
    """Claude caches only the prefixes that are marked. Other models need no mark, and some refuse one."""
    caches = provider == "anthropic" or listed(settings.model).get("supports_prompt_caching")
    return "claude" in settings.model and bool(caches)


def thinking_budget(settings: ModelSettings) -> int:
    """The tokens that Anthropic's models set aside for reasoning. `max_tokens` must be above them."""
    thinking: Any = settings.options.get("thinking")
    if not thinking and settings.reasoning_effort and "claude" in settings.model:
        litellm = import_litellm()
        name, provider, *_ = litellm.get_llm_provider(settings.model, api_base=settings.api_base)
        asked = {"reasoning_effort": settings.reasoning_effort, "allowed_openai_params": ["reasoning_effort"]}
        try:
            thinking = litellm.get_optional_params(name, custom_llm_provider=provider, **asked).get("thinking")
        except (ValueError, litellm.BadRequestError):  # no such effort, as the first call will say
            return 0
    budget = thinking.get("budget_tokens") if isinstance(thinking, dict) else None
    return budget if isinstance(budget, int) else 0


def thinking_tokens(settings: ModelSettings) -> int | None:
    """A guess at how long the model reasons before each reply. None if nothing is known of the model."""
    entry, effort = listed(settings.model), settings.reasoning_effort
    if isinstance(thinking := settings.options.get("thinking"), dict):
        return 0 if thinking.get("type") == "disabled" else USUAL_THINKING
    if effort:
        return THINKING_TOKENS.get(effort, USUAL_THINKING)
    if not entry.get("input_cost_per_token"):
        return None
    unasked = entry.get("thinking_on_by_default") or entry.get("thinking_always_on")
    if not entry.get("supports_reasoning") or ("claude" in settings.model and not unasked):
        return 0
    return THINKING_TOKENS.get(entry.get("default_reasoning_effort") or "", USUAL_THINKING)
