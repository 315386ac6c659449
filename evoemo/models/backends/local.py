"""Models that run in this process, on the engine in `models/local`. torch is imported only when one is opened."""

import re

from evoemo.errors import InputError, log
from evoemo.models.backends.backend import Backend
from evoemo.models.calls import Model


class LocalBackend(Backend):
    scores_options = in_process = True

    def detects_contradiction(self) -> bool:
        """By a word of its name that ends in NLI, such as mnli."""
        return bool(re.search(r"(?i:nli(?![a-z]))|NLI(?=[A-Z][a-z])", self.settings.model.rpartition("/")[2]))

    def open(self, place: str, timeout: float, *, embedding: bool = False) -> Model:
        name, precision = self.settings.model.removeprefix("local/"), self.settings.precision
        log.info("Loading %s. Its first use downloads it.", name)
        try:
            from evoemo.models.local import encoders, model
        except ModuleNotFoundError as error:
            without = "set market.embedding to simulated" if embedding else "try `evoemo evolve simulated`"
            raise InputError(
                f'local/{name} needs {error.name}. In a clone of EvoEmo, run: pip install ".[local]". '
                f"Or {without}, which needs no model."
            ) from None
        if embedding:
            return encoders.Embeddings(name)
        return (encoders.Entailment if self.detects_contradiction() else model.LocalModel)(name, precision)
