"""The interface of a game. Its defaults suit one that has no prices, and puts its scores in `Transcript.payoffs`."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, ClassVar, Protocol

from evoemo.agents.prompts.templates import Prompts
from evoemo.domain import Terms
from evoemo.errors import InputError
from evoemo.games.settings import GameSettings
from evoemo.market import BaseScenario, ScenarioSettings
from evoemo.market.substitutes import Embed
from evoemo.models import Models
from evoemo.negotiation import AnyTranscript, Match, Transcript, role_at
from evoemo.policy import Cues, lateness
from evoemo.policy.states import state_noun
from evoemo.stats.intervals import Scale
from evoemo.text import capital

Scores = dict[str, float]  # the reward, and those measures that the negotiation has
Objective = Callable[[Transcript], float]


class ScenarioPool:
    def __init__(self, name: str, usable: Sequence[Any]) -> None:
        """`usable` is in an order that only the seed decides."""
        self.name = name
        self.usable = usable
        self.size = name  # how many there are, in words for an error

    def split(self, settings: ScenarioSettings, seen: Collection[str]) -> tuple[Sequence[Any], Sequence[Any]]:
        """`seen` has the ids of scenarios that an earlier search trained on, which are never held out."""
        train, unseen = self.usable[: settings.train], self.unseen(seen, settings.holdout, settings.train)
        if len(train) < settings.train or len(unseen) < settings.fewest_held_out:
            known = len(self.usable) - len(train) - len(unseen)
            trained = f" ({known} of them already trained on)" if known else ""
            raise InputError(
                f"{self.size}{trained}, but scenarios.train + scenarios.holdout is {settings.train} + "
                f"{settings.fewest_held_out}. Lower those, or give a larger table as listings."
            )
        return [*train], unseen

    def unseen(self, seen: Collection[str], most: int, start: int = 0) -> list[Any]:
        return [*islice((scenario for scenario in self.usable[start:] if scenario.id not in seen), most)]

    def prepare(self, chosen: Sequence[Any], embed: Embed | None) -> tuple[Any, ...]:
        """Completes the chosen scenarios. Without `embed` it makes no call, and serves only to check or estimate."""
        return (*chosen,)


class Game(Protocol):
    name: ClassVar[str]  # in a sentence
    scenario_noun: ClassVar[str] = "scenario"
    reward: ClassVar[str] = "The game's own score."  # unless it has prices, and so an objective
    note: ClassVar[str] = ""  # under a comparison's table
    measures: ClassVar[Mapping[str, Mapping[str, str]]] = {}  # each table's title, scores and labels, which get `terms`
    scenario_type: ClassVar[type[BaseScenario]] = BaseScenario
    has_prices: ClassVar[bool] = False  # then it has savings, price plots and audits
    variants: ClassVar[tuple[str, ...]] = ()  # further arms of a comparison, which `play` gets as a candidate's variant
    control: ClassVar[str] = ""  # the variant against which the score `others` gives a policy's spillover
    settings: GameSettings

    def __init__(self, settings: GameSettings) -> None:
        self.settings = settings

    @property
    def terms(self) -> Terms:
        """The buyer is whoever follows the policy by default, and the seller its opponent."""
        return Terms(scenario=self.scenario_noun, state=state_noun(self.settings.state_names))

    @property
    def max_turns(self) -> int:
        return self.settings.negotiation.max_turns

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
        return (f"The {self.name} has its own rules and score. Leave out {option}." for option in options)

    def conditions(self) -> tuple[str, ...]:
        """The settings that a reader of its results must know."""
        return ()

    def sample_reply(self, place: str, scenario: Any) -> str:
        """From the model at `place`, for an estimate. It is legal, and keeps the negotiation going."""
        return ""

    def longest_scenario(self) -> Any:
        """For an upper bound on a negotiation's cost."""
        return self.scenarios().usable[0]

    def describe_sides(self, buyer: str, seller: str, source: str) -> str:
        terms = self.terms
        named = ((terms.buyer, buyer), (terms.seller, seller), (f"{terms.scenario}s", source))
        return " ".join(f"{capital(part)}: {name}." for part, name in named)

    def describe_scenario(self, transcript: AnyTranscript) -> str:
        return str(transcript.scenario.description)

    def describe_move(self, transcript: AnyTranscript, index: int) -> tuple[str, str]:
        """Who made it, and its terms."""
        return role_at(index), transcript.moves[index].action

    def describe_outcome(self, transcript: AnyTranscript) -> str:
        """It never gets a void negotiation."""
        return f"{transcript.outcome.capitalize()}."
