"""What an experiment names beyond its own folder: code to import, variables to send, and where to send them."""

import json
from collections.abc import Iterator
from typing import Literal, NamedTuple

from evoemo.agents.settings import SideSettings
from evoemo.experiment.schema import Experiment
from evoemo.models import ModelSettings
from evoemo.models.settings import NO_KEY, VARIABLE
from evoemo.scoring.objectives import is_own

# Options that only shape a reply. Any other of litellm's may name a server, a file or a variable.
_PLAIN_OPTIONS = {"top_p", "top_k", "min_p", "stop", "stop_token_ids", "logit_bias", "thinking", "verbosity", "user"}
_PLAIN_OPTIONS |= {"frequency_penalty", "presence_penalty", "repetition_penalty", "repeat_penalty", "num_ctx"}
_PLAIN_OPTIONS |= {"service_tier", "prompt_cache_key", "response_format", "drop_params"}


class Reference(NamedTuple):
    kind: Literal["code", "variable", "address", "option", "file"]
    name: str


References = dict[Reference, str]  # each with the keys that name it


def references_in(*experiments: Experiment) -> References:
    keys: dict[Reference, dict[str, None]] = {}
    for key, reference in (found for one in experiments for found in _references(one)):
        keys.setdefault(reference, {})[key] = None
    return {reference: ", ".join(keys[reference]) for reference in sorted(keys)}


def _references(experiment: Experiment) -> Iterator[tuple[str, Reference]]:
    """Also those that are not in use, since one changed key can bring them into use."""
    if is_own(experiment.objective):
        yield "objective", Reference("code", experiment.objective)
    if experiment.redteam.check:
        yield "redteam.check", Reference("code", experiment.redteam.check)
    if experiment.limits.scheduler:
        yield "limits.scheduler", Reference("address", experiment.limits.scheduler)
    for place, model in experiment.model_places().items():
        yield from ((f"{place}.{key}", reference) for key, reference in _of_model(model))


def _of_model(model: ModelSettings) -> Iterator[tuple[str, Reference]]:
    yield from (("api_base", Reference("address", address)) for address in model.addresses())
    if model.api_key_env and model.api_key_env != NO_KEY:
        yield "api_key_env", Reference("variable", model.api_key_env)
    yield from (("headers", Reference("variable", name)) for name in VARIABLE.findall(" ".join(model.headers.values())))
    for name in model.options.keys() - _PLAIN_OPTIONS:
        yield "options", Reference("option", f"{name}={json.dumps(model.options[name])}")
    if not isinstance(model, SideSettings):
        return
    yield from ((key, Reference("code", name)) for key in ("agent", "bot") if (name := getattr(model, key)))
    if model.prompt:
        yield "prompt", Reference("file", model.prompt)
    if model.http and model.http.ca_file:
        yield "http.ca_file", Reference("option", f"ca_file={model.http.ca_file}")
    if model.http:
        yield "http.url", Reference("address", model.http.url)
        yield from (("http", Reference("variable", name)) for name in VARIABLE.findall(model.http.model_dump_json()))
