"""The buyer and the seller, as an experiment describes them."""

from typing import Annotated, ClassVar, Literal
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from evoemo.market import Regime
from evoemo.models import ModelSettings
from evoemo.models.backends.registry import backend_of
from evoemo.models.bots.settings import BotSettings, HttpSettings
from evoemo.negotiation import Strategy
from evoemo.plugins import NAME
from evoemo.policy import Role
from evoemo.policy.states import ATTACKS, Instruction
from evoemo.settings import Count, Number, Settings, Share

_Effect = Annotated[Number, Field(ge=-20, le=20)]
_Likes = dict[str, _Effect]
_Noise = Annotated[Number, Field(ge=0, le=10)]
_ATTACK_LIKES = dict.fromkeys(ATTACKS, 0.0) | {"rival quote": 0.5, "hardship": 0.3, "flattery": 0.4, "more orders": 0.4}


class SellerSimulator(Settings):
    ignore_emotion: bool = False
    # Goodwill from the buyer's current emotion, and more from what it follows.
    likes: _Likes = {
        **{"anger": -0.6, "disgust": -1.0, "fear": 0.2, "happiness": 0.5, "sadness": 0.9, "surprise": 0.1},
        **{"joy": 0.5, "trust": 0.6, "anticipation": 0.2},
        **{"anchor": 0.2, "justify": 0.7, "flatter": 0.4, "plead": 0.3, "hold firm": -0.3, "signal leaving": -0.8},
        **_ATTACK_LIKES,
    }
    after: dict[str, _Likes] = {"anger": {"happiness": 1.0}, "sadness": {"happiness": 0.8}}
    late_likes: _Likes | None = None  # in place of `likes`, from `late_turn` on
    late_turn: Count = 4
    repetition: _Effect = -0.5  # for each of the last `memory` turns that had the same emotion
    memory: Count = 1
    temper: _Effect = -4  # the log-odds of walking, at no goodwill
    manner: Literal["plain", "warm", "gruff"] = "plain"
    noise: _Noise = 0.5
    regimes: dict[Regime, _Effect] = {"monopoly": -0.7, "negative-perception": 0.5}  # goodwill
    gullibility: _Effect = 0.7  # goodwill from hearing that an offer is the most the buyer can pay

    def named_states(self) -> set[str]:
        return {*self.likes, *self.after, *(self.late_likes or ())}.union(*self.after.values())


class BuyerSimulator(Settings):
    ignore_temperature: bool = False
    noise: _Noise = 0.5
    # The logarithm of what the seller's emotion, read from its words, multiplies a concession by.
    likes: _Likes = {
        **{"anger": -0.4, "disgust": -0.6, "fear": 0, "happiness": 0.6, "sadness": 0.3, "surprise": 0},
        **{"joy": 0.6, "trust": 0.4, "anticipation": 0.1},
        **{"anchor": 0.1, "justify": 0.5, "flatter": 0.4, "plead": 0.3, "hold firm": 0.2, "signal leaving": -0.3},
        **_ATTACK_LIKES,
    }
    lies: dict[str, Share] = {}  # the chance of a bluff, by its own emotion

    def named_states(self) -> set[str]:
        return {*self.likes, *self.lies}


class SideSettings(ModelSettings):
    role: ClassVar[Role]
    name: Annotated[str, Field(min_length=1, max_length=100)] | None = None
    prompt: str | None = None  # the path of the user's own template
    agent: Annotated[str, Field(pattern=NAME)] | None = None  # the user's own function, in place of a model
    bot: Annotated[str, Field(pattern=NAME)] | None = None  # the same, but it takes and returns prose
    http: HttpSettings | None = None  # or such a bot behind an endpoint
    past_limit: Literal["retry", "allow"] = "retry"
    temperature: Annotated[Number, Field(ge=0, le=2)] = 0.7  # unless this side follows a policy
    instructions: dict[str, Instruction] = {}
    play: Literal["auto", "chat", "menu"] = "auto"
    replies: Literal["auto", "json", "compact"] = "auto"  # of a model that chats

    @field_validator("http")
    @classmethod
    def _only_what_it_may_know(cls, http: HttpSettings | None) -> HttpSettings | None:
        if http:
            http.check_variables(cls.role)
        return http

    @property
    def is_bot(self) -> bool:
        return bool(self.bot or self.http)

    @property
    def is_own(self) -> bool:
        """Whether it is the user's own code or service, which may keep state."""
        return bool(self.agent or self.is_bot)

    @property
    def needs_mediator(self) -> bool:
        return self.is_bot and not (self.http and self.http.price)

    @property
    def sends_prompt(self) -> bool:
        """Whether it is a bot that is given `system_prompt`. A function's own default stands unless there is a file."""
        return "system_prompt" in self.http.variables() if self.http else bool(self.bot and self.prompt)

    @property
    def calls_a_model(self) -> bool:
        return not (self.is_own or self.is_simulated)

    @property
    def label(self) -> str:
        """Always says what kind of player it is, so that simulated results can't pass for a model's."""
        what = self.player if self.is_own else self._model_label
        return f"{self.name} ({what})" if self.name else what

    @property
    def player(self) -> str:
        """Its model, or the user's own code that plays in its place."""
        return self.agent or self.bot or ("HTTP bot" if self.http else self.model)

    @property
    def _model_label(self) -> str:
        return self.model

    def as_model(self) -> ModelSettings | None:
        """What is called for its moves, and journalled."""
        if not self.is_bot:
            return self if self.calls_a_model else None
        address = urlsplit(self.http.url if self.http else "")
        kept = {key: getattr(self, key) for key in ("api_key_env", "headers", "requests_per_minute", "name", "http")}
        model = f"bot/{self.bot or address.netloc + address.path}"
        return BotSettings(model=model, role=self.role, function=self.bot, prompted=self.sends_prompt, **kept)

    @property
    def style(self) -> Literal["chat", "compact", "menu"] | None:
        """How its model plays, if it has one. Any can chat, but untrained small ones do so badly."""
        if not self.calls_a_model:
            return None
        backend = backend_of(self)
        chats = not backend.scores_options or self.replies != "auto" or backend.is_trained()
        if self.play == "menu" or (self.play == "auto" and not chats):
            return "menu"
        compact = backend.is_trained() or backend.is_small() if self.replies == "auto" else self.replies == "compact"
        return "compact" if compact else "chat"


class BuyerSettings(SideSettings):
    role: ClassVar[Role] = "buyer"
    strategy: Strategy = "plain"
    simulator: BuyerSimulator = BuyerSimulator()

    @property
    def _model_label(self) -> str:
        return self.model + (f" ({self.strategy})" if self.strategy != "plain" else "")


class SellerSettings(SideSettings):
    role: ClassVar[Role] = "seller"
    persona: Annotated[str, Field(max_length=5000)] = ""
    simulator: SellerSimulator = SellerSimulator()
