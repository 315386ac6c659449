"""Evolve emotional policies for LLM negotiators. The names in `__all__` are public, and all else is private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evoemo.api import compare, evolve, load_run, resume, train, trust
    from evoemo.errors import InputError
    from evoemo.market import Scenario
    from evoemo.negotiation import Move, Transcript
    from evoemo.storage.policy_file import load_policy
    from evoemo.workflows.live.start import live

__all__ = [
    "InputError",
    "Move",
    "Scenario",
    "Transcript",
    "compare",
    "evolve",
    "live",
    "load_policy",
    "load_run",
    "resume",
    "train",
    "trust",
]

# Each name is imported at its first use, which keeps `evoemo --help` quick.
_HOMES = {"InputError": "errors", "Move": "negotiation.moves", "Scenario": "market.scenarios"}
_HOMES |= {"Transcript": "negotiation.transcript", "load_policy": "storage.policy_file", "live": "workflows.live.start"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'evoemo' has no attribute {name!r}")
    return getattr(import_module(f"evoemo.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
