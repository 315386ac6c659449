"""Opening a local model. torch is imported here, and only when one is needed."""

import logging
from typing import Literal

from evoemo.errors import InputError
from evoemo.models.calls import Model
from evoemo.models.settings import ModelSettings

log = logging.getLogger(__name__)


def local_model(settings: ModelSettings, task: Literal["chat", "embedding"] = "chat") -> Model:
    name = settings.model.removeprefix("local/")
    log.info("Loading %s. Its first use downloads it.", name)
    try:
        from evoemo.models.local import encoders, model
    except ModuleNotFoundError as error:
        without = "set market.embedding to simulated" if task == "embedding" else "try `evoemo evolve simulated`"
        raise InputError(
            f'{settings.model} needs {error.name}. In a clone of EvoEmo, run: pip install ".[local]". '
            f"Or {without}, which needs no model."
        ) from None
    if task == "embedding":
        return encoders.Embeddings(name)
    if settings.infers:
        return encoders.Entailment(name, settings.precision)
    return model.LocalModel(name, settings.precision)
