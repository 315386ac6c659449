"""The agents of an experiment, and the models behind them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

from evoemo.agents import templates
from evoemo.agents.chat import ChatAgent
from evoemo.agents.mediated import Mediator, ProseSeller
from evoemo.agents.menu import MenuAgent
from evoemo.agents.own import OwnAgent
from evoemo.agents.settings import SellerSettings, SideSettings
from evoemo.agents.simulated import SimulatedBuyer, SimulatedSeller
from evoemo.agents.system_prompt import SystemPrompt
from evoemo.experiment.schema import Experiment
from evoemo.games.chips.players import chip_games
from evoemo.models.backends.hosted import HostedModel
from evoemo.models.backends.local import local_model
from evoemo.models.budget import CallBudget
from evoemo.models.calls import Model, Models
from evoemo.models.client import ModelClient, RateLimiter
from evoemo.models.settings import ModelSettings
from evoemo.negotiation.match import Match, Strategy
from evoemo.negotiation.moves import Agent
from evoemo.negotiation.protocols import alternating, simultaneous
from evoemo.negotiation.transcript import Transcript
from evoemo.plugins import load_function
from evoemo.scoring.honesty.judges import ChatJudge, EntailmentJudge, Judge, MenuJudge, add_audit
from evoemo.storage.formats import Prompts

Task = Match | Transcript  # to be played, or only to be audited
Play = Callable[[Task], Transcript]


def read_prompts(experiment: Experiment, earlier: tuple[Experiment, Prompts] | None = None) -> Prompts:
    """Each side's template. A side that is as it was `earlier` keeps the template that was stored then."""
    kept: dict[tuple[str, str | None, str], str] = {}
    builtin = templates.builtin_templates()
    if earlier:
        old, stored = earlier
        builtin |= stored.builtin
        kept = {("seller", one.prompt, one.kind): stored.sellers[label] for label, one in old.seller_mix().items()}
        kept["buyer", old.buyer.prompt, old.buyer.kind] = stored.buyer

    def template(role: str, side: SideSettings) -> str:
        if (known := kept.get((role, side.prompt, side.kind))) is not None:
            return known
        if side.prompt:
            return templates.read_template(Path(side.prompt), role)
        prose = role == "seller" and experiment.negotiation.mediator
        return builtin[f"local_{role}" if side.kind == "local" and not prose else role]

    return Prompts(
        buyer=template("buyer", experiment.buyer),
        sellers={label: template("seller", seller) for label, seller in experiment.seller_mix().items()},
        builtin=builtin,
    )


def buyer_of(experiment: Experiment, prompts: Prompts, ask: Models, strategy: Strategy) -> Agent:
    side = experiment.buyer
    if side.agent:
        return OwnAgent(side.agent, load_function(side.agent, "buyer.agent"))
    if side.kind == "simulated":
        return SimulatedBuyer(side.simulator, strategy, experiment.weights)
    prompt = SystemPrompt(prompts.buyer, prompts.builtin, strategy=strategy, weights=experiment.weights)
    if side.kind == "local":
        return MenuAgent(ask("buyer"), prompt, side.temperature)
    return ChatAgent(ask("buyer"), prompt, side.max_tokens, side.temperature)


def sellers_of(experiment: Experiment, prompts: Prompts, ask: Models) -> dict[str, Agent]:
    def seller(place: str, side: SellerSettings) -> Agent:
        if side.agent:
            return OwnAgent(side.agent, load_function(side.agent, f"{place}.agent"))
        if side.kind == "simulated":
            return SimulatedSeller(side.simulator)
        prompt = SystemPrompt(prompts.sellers[side.label], prompts.builtin, side.persona)
        if ruler := experiment.negotiation.mediator:
            mediator = Mediator(ask("negotiation.mediator"), prompts.builtin["mediator"], ruler.max_tokens)
            return ProseSeller(ask(place), prompt, mediator, side.max_tokens, side.temperature)
        if side.kind == "local":
            return MenuAgent(ask(place), prompt, side.temperature)
        return ChatAgent(ask(place), prompt, side.max_tokens, side.temperature)

    return {
        label: seller(f"sellers.{index}" if experiment.sellers else "seller", one)
        for index, (label, one) in enumerate(experiment.seller_mix().items())
    }


def _judge(experiment: Experiment, prompts: Prompts, ask: Models) -> Judge | None:
    if (settings := experiment.honesty.judge) is None:
        return None
    if settings.kind == "local":
        return (EntailmentJudge if settings.infers else MenuJudge)(ask("honesty.judge"))
    return ChatJudge(ask("honesty.judge"), prompts.builtin["judge"], settings.max_tokens)


def add_persona(transcript: Transcript, experiment: Experiment) -> Transcript:
    """What the experiment tells a seller about itself is true, so an audit must know it."""
    if not (persona := experiment.seller_mix()[transcript.seller].persona):
        return transcript
    scenario = transcript.scenario
    return replace(
        transcript, scenario=replace(scenario, seller_persona=f"{scenario.seller_persona} {persona}".strip())
    )


def players(experiment: Experiment, prompts: Prompts, ask: Models) -> Play:
    """A function that does any job."""
    buyers = {strategy: buyer_of(experiment, prompts, ask, strategy) for strategy in get_args(Strategy)}
    sellers, judge = sellers_of(experiment, prompts, ask), _judge(experiment, prompts, ask)
    rules, audits = experiment.negotiation.rules(), experiment.audits
    chips = chip_games(experiment, prompts, ask) if experiment.game == "chips" else None
    negotiate = simultaneous.negotiate if rules.simultaneous else alternating.negotiate

    def play(job: Task) -> Transcript:
        if isinstance(job, Transcript):
            return add_audit(job, judge)
        if chips:
            return chips(job)
        played = negotiate(job, buyers[job.candidate.strategy or experiment.buyer.strategy], sellers[job.seller], rules)
        return replace(played, audit=add_audit(add_persona(played, experiment), judge).audit) if audits else played

    return play


class ModelPool:
    """Opens the models, so that a missing key or a failed download shows before anything starts."""

    def __init__(self, experiment: Experiment, prompts: Prompts, processes: int = 1) -> None:
        """`processes` share the rate limits equally."""
        self._experiment = experiment
        self._prompts = prompts
        self._lines: dict[str, ModelClient] = {}
        models = experiment.models()
        local: dict[tuple[str, str], Model] = {}
        paces: dict[tuple[str, str | None], RateLimiter] = {}
        # Hosted ones first: a missing key shouldn't have to wait for a download.
        for place, settings in sorted(models.items(), key=lambda item: item[1].kind):
            if settings.kind == "hosted":
                model: Model = HostedModel(settings, place, experiment.limits.timeout)
            elif (key := (settings.model, settings.precision)) in local:
                model = local[key]
            else:
                model = local[key] = local_model(settings)
            endpoint = (settings.model, settings.api_base)
            sharers = [other for other in models.values() if (other.model, other.api_base) == endpoint]
            pace = paces.setdefault(endpoint, _pace(sharers, processes))
            name = getattr(settings, "name", None)
            identity = repr((name, settings.model, settings.reasoning_effort, settings.options, settings.precision))
            self._lines[place] = ModelClient(model, settings, identity, pace, experiment.limits.outage)

    def players(self, budget: CallBudget) -> Play:
        return players(self._experiment, self._prompts, self.models(budget))

    def models(self, budget: CallBudget) -> Models:
        return lambda place: partial(self._lines[place].ask, budget)

    def close(self) -> None:
        for line in self._lines.values():
            line.model.close()


def _pace(sharers: list[ModelSettings], processes: int) -> RateLimiter:
    """A provider counts per model, whichever side calls it. The strictest limit given holds for all."""

    def strictest(limits: list[int | None]) -> int | None:
        return min((max(limit // processes, 1) for limit in limits if limit), default=None)

    return RateLimiter(
        strictest([s.requests_per_minute for s in sharers]), strictest([s.tokens_per_minute for s in sharers])
    )
