"""The agents of an experiment, and the models behind them."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

from evoemo.agents import templates
from evoemo.agents.chat import ChatAgent
from evoemo.agents.mediated import Mediator, ProseSeller
from evoemo.agents.menu import MenuAgent
from evoemo.agents.own import OwnAgent
from evoemo.agents.settings import SellerSettings, SideSettings
from evoemo.agents.simulated import SimulatedBuyer, SimulatedSeller
from evoemo.errors import InputError
from evoemo.models.account import Account
from evoemo.models.calls import Ask, Model
from evoemo.models.hosted import HostedModel
from evoemo.models.line import Line, Pace
from evoemo.models.settings import ModelSettings
from evoemo.negotiation.alternating import Match, negotiate
from evoemo.negotiation.moves import Agent
from evoemo.negotiation.transcript import Transcript
from evoemo.plugins import load_function
from evoemo.runs.experiment import Experiment
from evoemo.runs.formats import Prompts

Play = Callable[[Match], Transcript]
log = logging.getLogger(__name__)


def read_prompts(experiment: Experiment, earlier: tuple[Experiment, Prompts] | None = None) -> Prompts:
    """Each side's template. A side that is as it was `earlier` keeps the template that was stored then."""
    kept: dict[tuple[str, str | None, str], str] = {}
    if earlier:
        old, stored = earlier
        kept = {("seller", one.prompt, one.kind): stored.sellers[label] for label, one in old.seller_mix().items()}
        kept["buyer", old.buyer.prompt, old.buyer.kind] = stored.buyer

    def template(role: str, side: SideSettings) -> str:
        if (known := kept.get((role, side.prompt, side.kind))) is not None:
            return known
        if side.prompt:
            return templates.read_template(Path(side.prompt), role)
        prose = role == "seller" and experiment.negotiation.mediator
        return templates.builtin(f"local_{role}" if side.kind == "local" and not prose else role)

    return Prompts(
        buyer=template("buyer", experiment.buyer),
        sellers={label: template("seller", seller) for label, seller in experiment.seller_mix().items()},
        mediator=earlier[1].mediator if earlier else templates.builtin("mediator"),
    )


def players(experiment: Experiment, prompts: Prompts, ask: Callable[[str], Ask]) -> Play:
    """A function that plays any match. `ask` gives the model at a key of the experiment."""
    side = experiment.buyer
    buyer: Agent
    if side.agent:
        buyer = OwnAgent(side.agent, load_function(side.agent, "buyer.agent"))
    elif side.kind == "simulated":
        buyer = SimulatedBuyer(side.simulator)
    elif side.kind == "local":
        buyer = MenuAgent(ask("buyer"), prompts.buyer)
    else:
        buyer = ChatAgent(ask("buyer"), prompts.buyer, side.max_tokens)

    def seller(place: str, side: SellerSettings) -> Agent:
        if side.agent:
            return OwnAgent(side.agent, load_function(side.agent, f"{place}.agent"))
        if side.kind == "simulated":
            return SimulatedSeller(side.simulator)
        template = prompts.sellers[side.label]
        if judge := experiment.negotiation.mediator:
            mediator = Mediator(ask("negotiation.mediator"), prompts.mediator, judge.max_tokens)
            return ProseSeller(ask(place), template, mediator, side.max_tokens, side.temperature, side.persona)
        if side.kind == "local":
            return MenuAgent(ask(place), template, side.temperature, side.persona)
        return ChatAgent(ask(place), template, side.max_tokens, side.temperature, side.persona)

    sellers = {
        label: seller(f"sellers.{index}" if experiment.sellers else "seller", one)
        for index, (label, one) in enumerate(experiment.seller_mix().items())
    }
    return lambda match: negotiate(match, buyer, sellers[match.seller], experiment.negotiation.max_turns)


class Cast:
    """Opens the models, so that a missing key or a failed download shows before anything starts."""

    def __init__(self, experiment: Experiment, prompts: Prompts, processes: int = 1) -> None:
        """`processes` share the rate limits equally."""
        self._experiment = experiment
        self._prompts = prompts
        self._lines: dict[str, Line] = {}
        models = experiment.models()
        local: dict[tuple[str, str], Model] = {}
        paces: dict[tuple[str, str | None], Pace] = {}
        # Hosted ones first: a missing key shouldn't have to wait for a download.
        for place, settings in sorted(models.items(), key=lambda item: item[1].kind):
            if settings.kind == "hosted":
                model: Model = HostedModel(settings, place, experiment.limits.timeout)
            elif (key := (settings.model, settings.precision)) in local:
                model = local[key]
            else:
                model = local[key] = _local_model(settings)
            endpoint = (settings.model, settings.api_base)
            sharers = [other for other in models.values() if (other.model, other.api_base) == endpoint]
            pace = paces.setdefault(endpoint, _pace(sharers, processes))
            name = getattr(settings, "name", None)
            identity = repr((name, settings.model, settings.reasoning_effort, settings.options, settings.precision))
            self._lines[place] = Line(model, settings, identity, pace, experiment.limits.outage)

    def players(self, account: Account) -> Play:
        return players(self._experiment, self._prompts, lambda place: partial(self._lines[place].ask, account))

    def close(self) -> None:
        for line in self._lines.values():
            line.model.close()


def _pace(sharers: list[ModelSettings], processes: int) -> Pace:
    """A provider counts per model, whichever side calls it. The strictest limit given holds for all."""

    def strictest(limits: list[int | None]) -> int | None:
        return min((max(limit // processes, 1) for limit in limits if limit), default=None)

    return Pace(strictest([s.requests_per_minute for s in sharers]), strictest([s.tokens_per_minute for s in sharers]))


def _local_model(settings: ModelSettings) -> Model:
    name = settings.model.removeprefix("local/")
    log.info("Loading %s. Its first use downloads it.", name)
    try:
        from evoemo.models.local.model import LocalModel
    except ModuleNotFoundError as error:
        raise InputError(
            f'{settings.model} needs {error.name}. In a clone of EvoEmo, run: pip install ".[local]". '
            "Or try `evoemo evolve simulated`, which needs no model."
        ) from None
    return LocalModel(name, settings.precision)
