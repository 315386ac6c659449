"""The interface of a back end. Making one is cheap: it opens nothing."""

from pathlib import Path
from typing import ClassVar, Protocol

from evoemo.models.calls import Model
from evoemo.models.settings import ModelSettings, Price


class Backend(Protocol):
    scores_options: ClassVar[bool] = False  # whether it takes a request's `opening`, `options`, `remark` and `starts`
    in_process: ClassVar[bool] = False  # then all sides that name one model share its weights
    costs_money: ClassVar[bool] = False
    settings: ModelSettings

    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings

    def open(self, place: str, timeout: float, *, embedding: bool = False) -> Model:
        """`place` is the model's key in the experiment. Raises `InputError` if a key or a package is missing."""

    def price(self) -> Price | None:
        """None if it is unknown."""
        return Price(input=0, output=0)

    def thinking_tokens(self) -> int | None:
        """A guess at how long it reasons before each reply, or None if nothing is known."""
        return 0

    def identity(self) -> tuple[object, ...]:
        """All that decides the replies. A journal replays only those of an equal identity."""
        settings = self.settings
        return settings.model, settings.reasoning_effort, settings.options, settings.precision

    def fastest_precision(self, training: bool) -> str:
        """What `precision: auto` stands for on this machine."""
        return "auto"

    def detects_contradiction(self) -> bool:
        """Whether it is a model for natural-language inference, which writes nothing."""
        return False

    def is_small(self) -> bool:
        """Whether it is known to be too small to write JSON and compare prices."""
        return False

    def is_trained(self) -> bool:
        """Whether `evoemo train` made it."""
        return False

    def adapter(self) -> Path | None:
        """The folder of its adapter, if it is one."""
        return None
