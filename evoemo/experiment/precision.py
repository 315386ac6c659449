"""`precision: auto` depends on the processor, so a run fixes it at its start."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from evoemo.experiment.schema import Experiment
from evoemo.models import ModelSettings
from evoemo.models.backends.registry import backend_of

ON_ANY_MACHINE = "float32"  # for Dask workers, whose processors are unknown here
_IN_VERSION = re.compile(r"(.*?)(?:@\w+)? \((int8|bfloat16|float32)\)")


def fix_precision(experiment: Experiment, *earlier: Experiment, training: bool = False) -> Experiment:
    """A model that is also in an `earlier` experiment keeps the precision that it has in the first such."""
    known = {(place, one.model): one.precision for old in earlier[::-1] for place, one in old.chat_models().items()}
    for place, model in automatic_models(experiment).items():
        chosen = known.get((place, model.model)) or (experiment.limits.scheduler and ON_ANY_MACHINE)
        update = {"precision": chosen or backend_of(model).fastest_precision(training)}
        experiment = _change(experiment, place.split("."), partial(ModelSettings.model_copy, update=update))
    return experiment


def automatic_models(experiment: Experiment) -> dict[str, ModelSettings]:
    models = experiment.chat_models().items()
    return {place: one for place, one in models if one.precision == "auto" and backend_of(one).in_process}


def as_journalled(experiment: Experiment, versions: Counter[str]) -> Experiment:
    """For a run that stored `auto`, which its journal knows its replies by. It goes on as it answered most."""
    found = (match for version, _ in versions.most_common() if (match := _IN_VERSION.fullmatch(version)))
    chats = (one[2] for one in found if not backend_of(ModelSettings(model=f"local/{one[1]}")).detects_contradiction())
    if precision := next(chats, None):
        for place in {re.sub(r"sellers\.\d+", "seller", place) for place in automatic_models(experiment)}:
            experiment = _change(experiment, place.split("."), lambda model: model.with_auto_as(precision))
    return experiment


def _change(node: Any, path: list[str], change: Callable[[ModelSettings], ModelSettings]) -> Any:
    if not path:
        return change(node)
    if isinstance(node, tuple):
        return tuple(_change(one, path[1:], change) if str(n) == path[0] else one for n, one in enumerate(node))
    return node.model_copy(update={path[0]: _change(getattr(node, path[0]), path[1:], change)})
