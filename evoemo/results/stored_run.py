"""What the sections and exports that workflows share need of a run. Reading one imports nothing that it names."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from evoemo.comparison.formats import Comparison
from evoemo.experiment.schema import Experiment
from evoemo.games.registry import game_of
from evoemo.models import Spend
from evoemo.negotiation import AnyTranscript
from evoemo.policy import Policy
from evoemo.storage.folder import RunFolder
from evoemo.storage.formats import StatusFile, Tally

Part = tuple[str, Experiment, Iterator[AnyTranscript]]  # of a run: its name, its settings and its negotiations


class StoredRun(ABC):
    def __init__(self, folder: RunFolder, ended: StatusFile | None) -> None:
        """`ended` stands in for the stored status, which a full disk can keep from being written."""
        self.folder, self.experiment, self.setup = folder, folder.experiment(), folder.setup
        self.game, self.status = game_of(self.experiment), ended or folder.status()
        self.terms = self.game.terms

    @cached_property
    def spend(self) -> Spend:
        return self.folder.spend()

    @property
    @abstractmethod
    def tally(self) -> Tally: ...

    @abstractmethod
    def summary(self) -> dict[str, Any]: ...

    @cached_property
    def best(self) -> Policy | None:
        return None

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return []

    @abstractmethod
    def transcripts(self) -> Iterator[AnyTranscript]: ...

    @abstractmethod
    def parts(self) -> Iterator[Part]:
        """The first is the one that it learned from."""

    @abstractmethod
    def scored_parts(self) -> Iterator[Part]:
        """With every reward that is known."""

    def describe_sides(self) -> str:
        return self.experiment.describe_sides(self.setup.source)

    def seller_in(self, transcript: AnyTranscript) -> str:
        return transcript.seller
