"""Models that run in this process, on the engine in `models/local`. torch is imported only when one is opened."""

import re
from importlib import import_module
from pathlib import Path

from evoemo.errors import InputError, log
from evoemo.models import adapters
from evoemo.models.backends.backend import Backend
from evoemo.models.calls import Model


class LocalBackend(Backend):
    scores_options = in_process = True

    def detects_contradiction(self) -> bool:
        """By a word of its name that ends in NLI, such as mnli."""
        return bool(re.search(r"(?i:nli(?![a-z]))|NLI(?=[A-Z][a-z])", self.settings.model.rpartition("/")[2]))

    def is_small(self) -> bool:
        """By a size of under a billion parameters in its name, such as 360M or 0.5B."""
        return bool(re.search(r"(?i)(?<![\d.])(\d{2,3}m|0\.\d+b)(?![a-z])", self.settings.model.rpartition("/")[2]))

    def is_trained(self) -> bool:
        return bool((folder := self.adapter()) and (folder / adapters.ORIGIN).is_file())

    def adapter(self) -> Path | None:
        folder = Path(self.settings.model.removeprefix("local/"))
        return folder if (folder / adapters.CONFIG).is_file() else None

    def identity(self) -> tuple[object, ...]:
        """An adapter is known by its content, and not by its place."""
        own = (adapters.digest(folder), self.settings.precision) if (folder := self.adapter()) else super().identity()
        return (*own, "thinking") if self.settings.thinking else own

    def fastest_precision(self, training: bool) -> str:
        _require_engine(self.settings.model)
        from evoemo.models.local import int8, network

        if self.detects_contradiction():
            return "int8" if int8.available() else "float32"
        return network.fastest_precision(training)

    def open(self, place: str, timeout: float, *, embedding: bool = False) -> Model:
        name = self.settings.model.removeprefix("local/")
        if not Path(name).is_dir():
            log.info("Loading %s. Its first use downloads it.", name)
        _require_engine(self.settings.model, embedding=embedding)
        from evoemo.models.local import encoders, model

        if embedding:
            return encoders.Embeddings(name)
        if self.detects_contradiction():
            return encoders.Entailment(name, self.settings.precision)
        return model.LocalModel(name, self.settings.engine_precision)


def _require_engine(model: str, *, embedding: bool = False) -> None:
    try:
        import_module("evoemo.models.local.model")
    except ModuleNotFoundError as error:
        without = "set market.embedding to simulated" if embedding else "try `evoemo evolve simulated`"
        raise InputError(
            f'{model} needs {error.name}. In a clone of EvoEmo, run: pip install ".[local]". '
            f"Or {without}, which needs no model."
        ) from None
