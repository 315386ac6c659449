"""How a bot is reached, and what it may be told."""

import re
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, JsonValue, field_validator

from evoemo.models.settings import VARIABLE, ModelSettings, check_headers, names_a_secret
from evoemo.settings import Settings
from evoemo.text import one_line

_SHARED = {"conversation", "message", "messages", "offer", "turn", "max_turns", "seed", "instruction"}
_SHARED |= {"title", "description", "category", "price", "system_prompt"}
BOT_VARIABLES = {"buyer": _SHARED | {"target", "budget"}, "seller": _SHARED | {"cost", "persona"}}
PLACEHOLDER = re.compile(r"\{\{\s*(.{0,100}?)\s*\}\}")
_IN_HEADERS = {"conversation", "turn", "seed"}  # any other could hold what a header can't
_SECRET_NAME = re.compile(r"api.?key|secret|password|token(?!s|iz)|credential|^(key|auth|authorization)$", re.I)

# Keys and list positions, as in choices.0.text. A star stands for all of a list.
ReplyPath = Annotated[
    str, Field(max_length=200), BeforeValidator(lambda path: str(path) if type(path) is int else path)
]


class HttpSettings(Settings):
    url: str
    method: Annotated[Literal["POST", "PUT", "PATCH", "GET"], BeforeValidator(lambda name: str(name).upper())] = "POST"
    headers: dict[str, str] = {}
    body: JsonValue = {"conversation": "{{ conversation }}", "message": "{{ message }}"}
    reply: ReplyPath = "reply"
    price: ReplyPath | None = None  # where a bot states its price itself, and so needs no mediator
    ended: ReplyPath | None = None  # where such a bot says that it has broken off
    conversation: ReplyPath | None = None  # where a bot that names its conversations gives the id
    ca_file: str | None = None  # the certificate to trust, in place of the usual ones

    @field_validator("url")
    @classmethod
    def _plain_address(cls, url: str) -> str:
        parts = urlsplit(url)
        pairs = dict(pair.partition("=")[::2] for pair in parts.query.split("&"))
        if parts.username or parts.password or _holds_a_secret(pairs):
            raise ValueError("holds a secret, which the run would store. Write it as ${MY_VARIABLE}.")
        if parts.scheme not in ("http", "https") or not parts.hostname or "{" in parts.netloc or parts.port == 0:
            raise ValueError("should be an address such as http://127.0.0.1:8000/chat, with its host written out.")
        return url

    @field_validator("headers")
    @classmethod
    def _plain_headers(cls, headers: dict[str, str]) -> dict[str, str]:
        if others := {name for text in headers.values() for name in PLACEHOLDER.findall(text)} - _IN_HEADERS:
            raise ValueError(f"can't hold {one_line(min(others), 40)}. Put it in the body.")
        check_headers({name: text for name, text in headers.items() if not PLACEHOLDER.fullmatch(text)})
        return headers

    @field_validator("body")
    @classmethod
    def _no_secret(cls, body: JsonValue) -> JsonValue:
        if _holds_a_secret(body):
            raise ValueError("holds a secret, which the run would store. Write it as ${MY_VARIABLE}.")
        return body

    def texts(self) -> Iterator[str]:
        """All that may hold a placeholder or a variable of the environment."""
        found = [self.url, *self.headers.values()]
        map_texts(None if self.method == "GET" else self.body, found.append)
        return iter(found)

    def variables(self) -> set[str]:
        return {name for text in self.texts() for name in PLACEHOLDER.findall(text)}

    def check_variables(self, role: str) -> None:
        known, used = BOT_VARIABLES[role], self.variables()
        if unknown := used - known:
            raise ValueError(f"has no {{{{ {one_line(min(unknown), 40)} }}}}. It can use {', '.join(sorted(known))}.")
        for text in self.texts():
            if single := re.search(rf"(?<![{{$])\{{({'|'.join(known)})\}}", text):
                raise ValueError(f"would send {single[0]} as it stands. Write {{{{ {single[1]} }}}}.")
        if not used & {"message", "messages"}:
            raise ValueError('never sends the other side\'s words. Put "{{ message }}" in its body.')
        if self.ended and not self.price:
            raise ValueError("has ended without price. Give both, or leave the reading to the mediator.")


def map_texts(value: Any, change: Callable[[str], Any]) -> Any:
    """A JSON value with each of its strings changed. Keys stay as they are."""
    if isinstance(value, dict):
        return {key: map_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _holds_a_secret(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(_holds_a_secret, value))
    return isinstance(value, dict) and any(
        (names_a_secret(key, _SECRET_NAME) and _is_literal(item)) or _holds_a_secret(item)
        for key, item in value.items()
    )


def _is_literal(value: Any) -> bool:
    return isinstance(value, str) and bool(value) and not (VARIABLE.search(value) or PLACEHOLDER.search(value))


class BotSettings(ModelSettings):
    """A side's bot, in the place of a model. It is made from that side's settings, and is never stored."""

    role: Literal["buyer", "seller"]
    name: str | None
    function: str | None
    http: HttpSettings | None
    prompted: bool = False

    @property
    def variables(self) -> set[str]:
        """Those that it can be given."""
        return BOT_VARIABLES[self.role] - (set() if self.prompted else {"system_prompt"})
