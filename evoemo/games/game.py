"""The interface of a game. Its defaults suit one that has no prices, and puts its scores in `Transcript.payoffs`."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, ClassVar, Protocol

from evoemo.agents.templates import Prompts
from evoemo.errors import InputError
from evoemo.games.settings import GameSettings
from evoemo.market import BaseScenario, ScenarioSettings
from evoemo.market.substitutes import Embed
from evoemo.models import Models
from evoemo.negotiation import AnyTranscript, Match, Transcript, role_at
from evoemo.policy import Cues, lateness
from evoemo.stats.intervals import Scale

Scores = dict[str, float]  # the reward, and those measures that the negotiation has
Objective = Callable[[Transcript], float]


@dataclass(frozen=True)
class Words:
    """How reports speak of a game."""

    name: str
    setting: str  # of a comparison, with {count}, {source}, {details}, {buyer} and {seller}
    player: str = "{role}"  # who follows the policy
    opponent: str = "seller"
    scenario: str = "scenario"  # its plural adds an s
    sides: str = "Buyer: {buyer}. Seller: {seller}. Scenarios: {source}."  # of a run
    reward: str = "The game's own score."  # unless it has prices, and so an objective
    note: str = ""  # under a comparison's table
    measures: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # each table's title, scores and labels


class ScenarioPool:
    def __init__(self, name: str, usable: Sequence[Any]) -> None:
        """`usable` is in an order that only the seed decides."""
        self.name = name
        self.usable = usable
        self.size = name  # how many there are, in words for an error

    def split(self, settings: ScenarioSettings, seen: Collection[str]) -> tuple[Sequence[Any], Sequence[Any]]:
        """`seen` has the ids of scenarios that an earlier search trained on, which are never held out."""
        train, unseen = self.usable[: settings.train], self.unseen(seen, settings.holdout, settings.train)
        if len(train) < settings.train or len(unseen) < settings.holdout:
            known = len(self.usable) - len(train) - len(unseen)
            trained = f" ({known} of them already trained on)" if known else ""
            raise InputError(
                f"{self.size}{trained}, but scenarios.train + scenarios.holdout is {settings.train} + "
                f"{settings.holdout}. Lower those, or give a larger table as listings."
            )
        return [*train], unseen

    def unseen(self, seen: Collection[str], most: int, start: int = 0) -> list[Any]:
        return [*islice((scenario for scenario in self.usable[start:] if scenario.id not in seen), most)]

    def prepare(self, chosen: Sequence[Any], embed: Embed | None) -> tuple[Any, ...]:
        """Completes the chosen scenarios. Without `embed` it makes no call, and serves only to check or estimate."""
        return (*chosen,)


class Game(Protocol):
    words: ClassVar[Words]
    scenario_type: ClassVar[type[BaseScenario]] = BaseScenario
    has_prices: ClassVar[bool] = False  # then it has savings, price plots and audits
    variants: ClassVar[tuple[str, ...]] = ()  # further arms of a comparison, which `play` gets as a candidate's variant
    control: ClassVar[str] = ""  # the variant against which the score `others` gives a policy's spillover
    settings: GameSettings

    def __init__(self, settings: GameSettings) -> None:
        self.settings = settings

    def scenarios(self) -> ScenarioPool: ...

    def sampling(self) -> object:
        """The game's own settings that decide what its scenarios are."""
        return ()

    def agents(self, prompts: Prompts, models: Models) -> Any:
        """Whatever `play` needs. It is made once, and used from many threads."""
        return models

    def play(self, match: Match, agents: Any) -> AnyTranscript: ...

    def score(self, transcript: AnyTranscript, objective: Objective) -> Scores:
        """It never gets a void negotiation."""
        return dict(transcript.payoffs or {})

    def scales(self) -> dict[str, Scale]:
        """Of those scores that have bounds, which their intervals then keep to."""
        return {}

    def cues(self, transcript: AnyTranscript) -> tuple[Cues, ...]:
        """What the policy could notice before each of its moves but the first."""
        return tuple(Cues(late=lateness(turn)) for turn in range(2, transcript.turns + 1))

    def conflicts(self, options: Sequence[str]) -> Iterator[str]:
        """Why it can't be played as set. `options` names the optional features that the experiment uses."""
        return (f"The {self.words.name} has its own rules and score. Leave out {option}." for option in options)

    def conditions(self) -> tuple[str, ...]:
        """The settings that a reader of its results must know."""
        return ()

    def sample_reply(self, place: str, scenario: Any) -> str:
        """From the model at `place`, for an estimate. It is legal, and keeps the negotiation going."""
        return ""

    def longest_scenario(self) -> Any:
        """For an upper bound on a negotiation's cost."""
        return self.scenarios().usable[0]

    def describe_scenario(self, transcript: AnyTranscript) -> str:
        return str(transcript.scenario.description)

    def describe_move(self, transcript: AnyTranscript, index: int) -> tuple[str, str]:
        """Who made it, and its terms."""
        return role_at(index), transcript.moves[index].action

    def describe_outcome(self, transcript: AnyTranscript) -> str:
        """It never gets a void negotiation."""
        return f"{transcript.outcome.capitalize()}."
