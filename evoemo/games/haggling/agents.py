"""The agent that plays each side."""

from collections.abc import Mapping
from dataclasses import dataclass

from evoemo.agents.chat import ChatAgent
from evoemo.agents.mediated import Mediator, ProseSeller
from evoemo.agents.menu import MenuAgent
from evoemo.agents.own import OwnAgent
from evoemo.agents.settings import SideSettings
from evoemo.agents.simulated import SimulatedBuyer, SimulatedSeller
from evoemo.agents.system_prompt import SystemPrompt
from evoemo.agents.templates import Prompts
from evoemo.games.settings import GameSettings
from evoemo.models import Ask, Models
from evoemo.negotiation import Agent, Strategy
from evoemo.plugins import load_function


@dataclass(frozen=True)
class HagglingAgents:
    buyers: Mapping[Strategy, Agent]
    sellers: Mapping[str, Agent]  # by label


def build_buyer(settings: GameSettings, prompts: Prompts, models: Models, strategy: Strategy) -> Agent:
    side = settings.buyer
    if side.agent:
        return OwnAgent(side.agent, load_function(side.agent, "buyer.agent"))
    if side.is_simulated:
        return SimulatedBuyer(side.simulator, strategy, settings.weights)
    prompt = SystemPrompt(prompts.buyer, prompts.builtin, strategy=strategy, weights=settings.weights)
    return _model_agent(side, models["buyer"], prompt)


def build_seller(settings: GameSettings, prompts: Prompts, models: Models, place: str) -> Agent:
    side = settings.seller_places()[place]
    if side.agent:
        return OwnAgent(side.agent, load_function(side.agent, f"{place}.agent"))
    if side.is_simulated:
        return SimulatedSeller(side.simulator)
    prompt = SystemPrompt(prompts.sellers[side.label], prompts.builtin, side.persona)
    if reader := settings.negotiation.mediator:
        mediator = Mediator(models["negotiation.mediator"], prompts.builtin["mediator"], reader.max_tokens)
        return ProseSeller(models[place], prompt, mediator, side.max_tokens, side.temperature)
    return _model_agent(side, models[place], prompt)


def _model_agent(side: SideSettings, ask: Ask, prompt: SystemPrompt) -> Agent:
    if side.style == "menu":
        return MenuAgent(ask, prompt, side.temperature)
    return ChatAgent(ask, prompt, side.max_tokens, side.temperature)
