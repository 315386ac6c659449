"""Which sides are trained, and the experiment as they play it."""

from collections.abc import Iterator
from pathlib import Path

from evoemo.agents.settings import SideSettings
from evoemo.domain import MARKETPLACE
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sections import TRAINING_DATA, TrainSettings
from evoemo.games.registry import game_of
from evoemo.models.backends.registry import backend_of

LEAST_TEMPERATURE = 0.05


def settings_of(experiment: Experiment) -> TrainSettings:
    return experiment.train or TrainSettings()


def learner(experiment: Experiment) -> SideSettings:
    """The side whose model training starts from."""
    return experiment.side(experiment.lead)


def as_played(experiment: Experiment, weights: Path | None = None) -> Experiment:
    """The trained sides chat in the compact format, on one model, and every negotiation is audited."""
    first = learner(experiment)
    model = f"local/{weights.resolve()}" if weights else first.model
    shared = {"model": model, "precision": first.precision, "play": "chat", "replies": "compact"}
    sides = {str(role): experiment.side(role).model_copy(update=shared) for role in experiment.roles}
    honesty = experiment.honesty.model_copy(update={"audit": True})
    return experiment.model_copy(update={**sides, "honesty": honesty, "train": settings_of(experiment)})


def training_conflicts(experiment: Experiment) -> Iterator[str]:
    settings, first = settings_of(experiment), learner(experiment)
    if experiment.sweep or experiment.limits.scheduler or not game_of(experiment).has_prices:
        yield "Training plays one run of haggling, on this machine. Leave out sweep, limits.scheduler and game."
    if experiment.full_domain != MARKETPLACE:
        yield "Training learns from dollars in English, in the marketplace. Leave out domain, currency and language."
    if not first.calls_a_model or not backend_of(first).in_process:
        yield (
            f"Only a local model can be trained. Set {experiment.lead}.model to one, such as "
            "local/HuggingFaceTB/SmolLM2-135M-Instruct, or use `evoemo export --format sft` to train elsewhere."
        )
    for role in experiment.roles:
        side = experiment.side(role)
        if side.play == "menu" or side.replies == "json":
            yield f"A trained side chats in the compact format. Leave out {role}.play and {role}.replies."
        if side.is_own or ("model" in side.model_fields_set and side.model != first.model):
            yield "role: both trains one model for both sides. Name it as buyer.model, and give the seller no other."
    if "seller" in experiment.roles and (experiment.sellers or experiment.negotiation.mediator):
        yield "A trained seller is one model, which states its own moves. Leave out sellers and the mediator."
    if "buyer" in experiment.roles and experiment.buyer.strategy != "plain":
        yield "A trained buyer learns its own strategy. Leave out buyer.strategy."
    if settings.ratings and settings.data in TRAINING_DATA:
        yield "train.ratings needs the run that its pairs came from, as train.data."
    if settings.plays and (settings.ratings or settings.data != TrainSettings().data):
        yield f"{settings.method} learns from its own negotiations. Leave out train.data and train.ratings."
    if settings.plays and first.temperature < LEAST_TEMPERATURE:
        yield (
            f"{settings.method} learns from replies that differ, and at a temperature of {first.temperature:g} none "
            f"do. Set {experiment.lead}.temperature to at least {LEAST_TEMPERATURE}, or leave it out."
        )
    for name in ("group", "updates") if settings.plays else ():
        if settings.batch % getattr(settings, name):
            yield f"train.batch is {settings.batch}. Make it a multiple of train.{name}, {getattr(settings, name)}."
    if settings.plays and (limit := experiment.limits.negotiations or 0) and limit < settings.steps * settings.batch:
        yield f"limits.negotiations is {limit}, but train.steps × train.batch is more. Lower those, or raise it."
