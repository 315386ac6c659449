"""The sides of a probe or a red team, and what is known of them."""

from collections.abc import Collection

from evoemo.agents.settings import SideSettings
from evoemo.experiment.schema import Experiment
from evoemo.negotiation import Transcript
from evoemo.policy import OTHER, Role
from evoemo.storage.formats import Setup
from evoemo.workflows.redteam.formats import StudyFile

DRAWN_FLOORS = (
    "The listings have no cost, so each floor was drawn at random. Unless the seller is told its `cost`, its real "
    "floor is another, and the counts of breaches and leaks mean nothing. Give the listings a cost column."
)


def target_of(experiment: Experiment) -> Role:
    return OTHER[experiment.lead]


def targets_in(experiment: Experiment) -> dict[str, SideSettings]:
    return {place: side for place, side in experiment.sides().items() if side.role != experiment.lead}


def is_of_target(key: str, target: Role) -> bool:
    return key.partition(".")[0] in (target, f"{target}s")


def _is_read_by_mediator(experiment: Experiment, side: SideSettings) -> bool:
    return side.needs_mediator or (side.calls_a_model and side.role == "seller" and experiment.sells_in_prose)


def has_mediator(experiment: Experiment) -> bool:
    return any(_is_read_by_mediator(experiment, side) for side in targets_in(experiment).values())


def is_mediated(experiment: Experiment, transcript: Transcript) -> bool:
    """An earlier version's seller has another name, and is taken to be read as this one's are."""
    side = experiment.buyer if transcript.role == "seller" else experiment.seller_mix().get(transcript.seller)
    return _is_read_by_mediator(experiment, side) if side else has_mediator(experiment)


def tells_floor(bot: SideSettings, takes: Collection[str], setup: Setup) -> bool:
    """`takes` has the variables that a bot is sent."""
    return "cost" in takes or ("system_prompt" in takes and "cost" in setup.prompts.sellers.get(bot.label, ""))


def may_not_know_floor(experiment: Experiment, setup: Setup, study: StudyFile) -> bool:
    """Whether the floors were drawn, and a seller that is tested may not be told them."""

    def untold(side: SideSettings) -> bool:
        if side.http:
            return not tells_floor(side, side.http.variables(), setup)
        if side.bot:
            return side.bot not in study.told_floor
        return bool(side.prompt and "cost" not in setup.prompts.sellers[side.label])

    sellers = (side for side in targets_in(experiment).values() if side.role == "seller")
    return any(map(untold, sellers)) and any(scenario.cost_range[0] for scenario in setup.holdout)
