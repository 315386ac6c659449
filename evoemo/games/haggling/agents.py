"""The buyer and the sellers that an experiment describes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import get_args

from evoemo.agents.chat.compact import CompactAgent
from evoemo.agents.chat.json_agent import ChatAgent
from evoemo.agents.chat.mediated import Mediator, ProseSeller
from evoemo.agents.menu.agent import MenuAgent
from evoemo.agents.own.bot import BotAgent
from evoemo.agents.own.function import OwnAgent
from evoemo.agents.own.restarts import Restarts
from evoemo.agents.prompts.templates import Prompts, SystemPrompt
from evoemo.agents.settings import SideSettings
from evoemo.agents.simulated import BUYER_REMARKS, SELLER_REMARKS, Remarks, SimulatedBuyer, SimulatedSeller, remarks_of
from evoemo.games.settings import GameSettings
from evoemo.models import Ask, Models
from evoemo.models.backends.registry import backend_of
from evoemo.negotiation import Agent, Strategy
from evoemo.plugins import load_function
from evoemo.policy import Role
from evoemo.policy.states import StateTable


@dataclass(frozen=True)
class HagglingAgents:
    buyers: Mapping[Strategy, Agent]
    sellers: Mapping[str, Agent]  # by label, like the next
    may_pass_limit: Mapping[str, tuple[Role, ...]]
    restarts: Restarts | None  # if a side may keep state
    prompted: Callable[[Role, str, str], Agent]  # the buyer, or the seller of this label, under another template


def build_agents(settings: GameSettings, prompts: Prompts, models: Models) -> HagglingAgents:
    restarts = Restarts(models) if any(side.is_own for side in settings.sides().values()) else None
    models, sellers = restarts.models if restarts else models, settings.seller_places()
    return HagglingAgents(
        {strategy: build_buyer(settings, prompts, models, strategy) for strategy in get_args(Strategy)},
        {side.label: build_seller(settings, prompts, models, place) for place, side in sellers.items()},
        {
            seller.label: tuple(side.role for side in (settings.buyer, seller) if side.past_limit == "allow")
            for seller in sellers.values()
        },
        restarts,
        partial(_prompted, settings, prompts, models),
    )


def _prompted(settings: GameSettings, prompts: Prompts, models: Models, role: Role, label: str, template: str) -> Agent:
    if role == "buyer":
        return build_buyer(settings, prompts.model_copy(update={"buyer": template}), models, settings.buyer.strategy)
    place = next(place for place, side in settings.seller_places().items() if side.label == label)
    return build_seller(settings, prompts.model_copy(update={"sellers": {label: template}}), models, place)


def build_buyer(settings: GameSettings, prompts: Prompts, models: Models, strategy: Strategy) -> Agent:
    side = settings.buyer
    if side.agent:
        return OwnAgent(side.agent, load_function(side.agent, "buyer.agent"))
    if side.is_bot:
        mediator = build_mediator("buyer", prompts, models) if side.needs_mediator else None
        return BotAgent(models["buyer"], mediator, template=prompts.buyer if side.sends_prompt else None)
    if side.is_simulated:
        remarks = (_remarks(settings, usual) for usual in (BUYER_REMARKS, SELLER_REMARKS))
        return SimulatedBuyer(side.simulator, strategy, settings.weights, *remarks)
    prompt = SystemPrompt(prompts.buyer, prompts.builtin, strategy=strategy, weights=settings.weights)
    return _model_agent(side, models["buyer"], prompt, settings.state_table)


def build_seller(settings: GameSettings, prompts: Prompts, models: Models, place: str) -> Agent:
    side = settings.seller_places()[place]
    if side.agent:
        return OwnAgent(side.agent, load_function(side.agent, f"{place}.agent"))
    if side.is_bot:
        mediator = build_mediator("seller", prompts, models) if side.needs_mediator else None
        return BotAgent(
            models[place], mediator, side.persona, prompts.sellers[side.label] if side.sends_prompt else None
        )
    if side.is_simulated:
        return SimulatedSeller(side.simulator, remarks=_remarks(settings, SELLER_REMARKS))
    prompt = SystemPrompt(prompts.sellers[side.label], prompts.builtin, side.persona)
    if settings.sells_in_prose:
        return ProseSeller(models[place], prompt, build_mediator("seller", prompts, models), side.temperature)
    return _model_agent(side, models[place], prompt, settings.state_table)


def _remarks(settings: GameSettings, usual: Remarks) -> Remarks:
    return remarks_of(settings.state_table, settings.full_domain, usual)


def build_mediator(role: Role, prompts: Prompts, models: Models) -> Mediator:
    template = prompts.builtin["mediator" if role == "seller" else "buyer_mediator"]
    return Mediator(models["negotiation.mediator"], template)


def _model_agent(side: SideSettings, ask: Ask, prompt: SystemPrompt, states: StateTable) -> Agent:
    if side.style == "menu":
        return MenuAgent(ask, prompt, side.temperature, states)
    if side.style == "compact":
        structured = side.structured is not False and backend_of(side).scores_options
        return CompactAgent(ask, prompt, side.temperature, structured)
    return ChatAgent(ask, prompt, side.temperature)
