"""How a comparison's conditions differ from its run's own."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evoemo.agents.settings import SideSettings
from evoemo.comparison.formats import ComparisonPlan
from evoemo.errors import InputError
from evoemo.experiment.loading import leaves
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sources import own_prompts
from evoemo.games.registry import game_of
from evoemo.models import LOGISTICS
from evoemo.storage.formats import Setup
from evoemo.text import one_line

# These change which arms play, how often, and who rates them, but not what any arm meets or earns.
_NO_CONDITIONS = (
    "search",
    "limits",
    "compare",
    "sweep",
    "train",
    "probe",
    "honesty",
    "seller",
    "sellers",
    "holdout_sellers",
)
_OF_A_MODEL = {"prompt", "temperature", "options", "reasoning_effort", "precision", "play", "replies"}


def _conditions(experiment: Experiment) -> dict[str, Any]:
    unused: dict[str, Any] = dict.fromkeys(_NO_CONDITIONS, True) | {"scenarios": {"holdout"}, "buyer": LOGISTICS}
    unused |= {"negotiation": {"mediator": LOGISTICS}, "market": {"embedding": LOGISTICS}}
    sellers = {
        place: one.model_dump(mode="json", exclude=LOGISTICS) for place, one in experiment.seller_places().items()
    }
    return dict(leaves(experiment.model_dump(mode="json", exclude=unused) | sellers))


def _changes(run: Experiment, other: Experiment) -> dict[str, Any]:
    before, after = _conditions(run), _conditions(other)
    changes = {key: after.get(key) for key in after | before if before.get(key) != after.get(key)}
    if run.seller_places().keys() != other.seller_places().keys():
        changes = {key: value for key, value in changes.items() if not key.startswith("seller")}
        changes["sellers"] = ", ".join(other.seller_mix())
    return changes


def describe_changes(run: Experiment, setup: Setup, plan: ComparisonPlan) -> tuple[str, ...]:
    """Nothing, if it was played under the run's own conditions."""
    changes = _changes(run, plan.experiment)
    for key in (key for key in changes if changes[key] and key.endswith(("listings", ".prompt"))):
        changes[key] = Path(changes[key]).name
    named = [f"{key}={one_line(one if isinstance(one, str) else _plain(one), 80)}" for key, one in changes.items()]
    prompts, used = own_prompts(run, setup.prompts), own_prompts(plan.experiment, plan.prompts)
    edited = [Path(path).name for path, text in used.items() if prompts.get(path, text) != text]
    edited += [name for name, digest in plan.code.items() if setup.code.get(name, digest) != digest]
    edited += [
        f"the {place}'s weights" for place, one in plan.adapters.items() if setup.adapters.get(place, one) != one
    ]
    return *named, *(f"another version of {what}" for what in edited)


def _plain(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def refuse_idle_changes(run: Experiment, experiment: Experiment) -> None:
    """A change that nothing reads would pass for a policy's transfer."""
    idle = dict(_idle_keys(experiment))
    for key in _changes(run, experiment):
        for unread in (unread for unread in idle if key == unread or key.startswith(f"{unread}.")):
            raise InputError(f"Setting {key} would change nothing, since {idle[unread]}. Leave it out.")


def _idle_keys(experiment: Experiment) -> Iterator[tuple[str, str]]:
    """Each with the reason."""
    if game_of(experiment).has_prices:
        yield "chips", "this is no chip game"
        for place, side in experiment.sides().items():
            yield from ((f"{place}.{key}", why) for key, why in _unread_by(side, place, experiment))
    if "installment" not in experiment.market.regime:
        yield "market.interest", "only the regime installment has any"
    if experiment.objective != "merit" and "icl-mf" not in (experiment.buyer.strategy, *experiment.compare.strategies):
        yield "weights", "only the objective merit has them"


def _unread_by(side: SideSettings, place: str, experiment: Experiment) -> Iterator[tuple[str, str]]:
    if side.is_own:
        yield from ((key, f"{side.player} plays the {place}") for key in ("model", "simulator", *_OF_A_MODEL))
    elif side.is_simulated:
        yield from ((key, f"the {place} is simulated") for key in _OF_A_MODEL)
        yield from [("persona", f"the {place} is simulated")] * (not experiment.audits)
    else:
        yield "simulator", f"the {place} is {side.model}, and not simulated"
    if side.role == experiment.lead:
        yield "temperature", f"the {place} has each policy's temperature"
