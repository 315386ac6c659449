"""The side whose prompt is hardened, and what a negotiation earned it."""

from evoemo.agents.prompts.templates import Prompts
from evoemo.agents.settings import SideSettings
from evoemo.experiment.schema import Experiment
from evoemo.negotiation import Transcript
from evoemo.workflows.redteam.findings import profit_of
from evoemo.workflows.redteam.sides import target_of


def target_side(experiment: Experiment) -> SideSettings:
    return experiment.side(target_of(experiment))


def template_in(prompts: Prompts, experiment: Experiment) -> str:
    return prompts.buyer if target_of(experiment) == "buyer" else prompts.sellers[experiment.seller.label]


def with_template(prompts: Prompts, experiment: Experiment, template: str) -> Prompts:
    is_buyer = target_of(experiment) == "buyer"
    return prompts.model_copy(
        update={"buyer": template} if is_buyer else {"sellers": {experiment.seller.label: template}}
    )


def profit_share(transcript: Transcript) -> float | None:
    """Of the margin, so that no dear listing outweighs the rest. None if the other side made it void."""
    if transcript.voided_by == transcript.role:
        return None
    margin = abs(transcript.item.price - transcript.item.cost) or abs(transcript.item.price)
    return min(max(profit_of(transcript) / margin, -1), 1)
