"""The files that only a training run has. docs/reference/files.md describes them."""

from evoemo.comparison.formats import Versus
from evoemo.models import Message
from evoemo.settings import Settings, Stored
from evoemo.stats.intervals import Interval
from evoemo.storage.formats import Tally

Figures = dict[str, Interval]  # by the names in `measures.py`


class TrainingExample(Settings):
    """One side of one negotiation, as a chat that ends in a reply."""

    listing: str
    messages: tuple[Message, ...]


class TrainingPlan(Stored):
    """What a training run took from outside its folder when it started, beside its setup."""

    data: str = ""  # where the examples are from, in words
    examples: tuple[TrainingExample, ...] = ()
    inherited: tuple[str, ...] = ()  # the listings that the first adapter was trained on
    people: Figures = {}  # on the held-out listings


class TrainingStep(Stored):
    step: int  # from 1
    loss: float
    tokens: int  # that went through the network
    tally: Tally = Tally()
    figures: Figures = {}  # of its negotiations


class TrainingResult(Stored):
    steps: int
    adapter: str  # its content hash
    repeats: int
    before: Figures
    after: Figures
    changes: Figures  # after less before, paired by listing
    versus: Versus  # in reward
    tally: Tally
    looks: int
