"""A bot behind a JSON endpoint."""

import json
import logging
import re
import time
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

import httpx

from evoemo.documents import MB
from evoemo.errors import Stopped
from evoemo.models.bots.bot import Bot, Conversation, Values
from evoemo.models.bots.settings import PLACEHOLDER, BotSettings, HttpSettings, map_texts
from evoemo.models.calls import Reply, TransientError
from evoemo.models.hosted.failures import read_body, retry_after
from evoemo.models.keys import Keys
from evoemo.models.settings import VARIABLE
from evoemo.text import one_line

MOST_BYTES = MB
_REFUSALS = (400, 413, 422, 451)  # of one message, from a bot that answers others
_SLOT = re.compile(f"{VARIABLE.pattern}|{PLACEHOLDER.pattern}")


@dataclass
class _Session:
    cookies: httpx.Cookies = field(default_factory=httpx.Cookies)
    name: str = ""  # that the bot gave it


class HttpBot(Bot):
    def __init__(self, settings: BotSettings, http: HttpSettings, place: str, timeout: float) -> None:
        secrets = [name for text in http.texts() for name in VARIABLE.findall(text)]
        super().__init__(settings.model, Keys(settings, place, secrets), http.variables())
        self._http, self._place, self._timeout = http, f"{place}.http", timeout
        self._client = httpx.Client(limits=httpx.Limits(max_connections=None))
        self._has_answered = False
        logging.getLogger("httpx").addFilter(self._hide_in_log)

    def close(self) -> None:
        logging.getLogger("httpx").removeFilter(self._hide_in_log)
        self._client.close()

    def _hide_in_log(self, record: logging.LogRecord) -> bool:
        """httpx logs each address, which may hold a key."""
        record.msg, record.args = self.keys.hide(record.getMessage()), ()
        return True

    def send(self, values: Values, conversation: Conversation) -> Reply:
        session = conversation.state = conversation.state or _Session()
        values = values | {"conversation": session.name} if self._http.conversation else values
        response, text = self._fetch(self._request(values, session))
        if not response.is_success:
            return Reply(version=self.name, refusal=self._refusal(response, text))
        session.cookies.extract_cookies(response)
        try:
            document = json.loads(text)
        except (ValueError, RecursionError):
            sample = one_line(self.keys.hide(text), 200)
            raise Stopped(f"{self.name} did not answer in JSON ({sample!r}). Correct {self._place}.url.") from None
        if self._http.conversation and not session.name:
            session.name = str(self._read(document, "conversation"))
        reply = Reply(self._words(document), self.name)
        self._has_answered = True
        return reply

    def _request(self, values: Values, session: _Session) -> httpx.Request:
        http = self._http

        def value(slot: re.Match[str]) -> str:
            return self.keys.variables[slot[1]] if slot[1] else _as_text(values[slot[2]])

        def fill(text: str) -> Any:
            """In one pass, so that nothing in a value is taken for a slot."""
            whole = PLACEHOLDER.fullmatch(text)
            return values["messages"] if whole and whole[1] == "messages" else _SLOT.sub(value, text)

        headers = {"Authorization": f"Bearer {self.keys.api_key}"} if self.keys.api_key else {}
        headers |= self.keys.headers | {name: fill(text) for name, text in http.headers.items()}
        try:
            return httpx.Request(
                http.method,
                _SLOT.sub(lambda slot: quote(value(slot), safe=""), http.url),
                headers=headers,
                cookies=session.cookies,
                json=None if http.method == "GET" else map_texts(http.body, fill),
                extensions={"timeout": httpx.Timeout(self._timeout).as_dict()},
            )
        except (httpx.InvalidURL, UnicodeError) as error:
            raise self._unsendable(error) from None

    def _unsendable(self, error: Exception) -> Stopped:
        return Stopped(f"{self._place} gives no valid request ({type(error).__name__}). Check its url and headers.")

    def _fetch(self, request: httpx.Request) -> tuple[httpx.Response, str]:
        deadline, data = time.monotonic() + self._timeout, bytearray()
        try:
            response = self._client.send(request, stream=True)
            try:
                for chunk in response.iter_bytes():
                    if len(data := data + chunk) > MOST_BYTES:
                        raise Stopped(f"{self.name} sent more than {MOST_BYTES // MB} MB. Correct {self._place}.url.")
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("timed out")
            finally:
                response.close()
        except httpx.LocalProtocolError as error:
            raise self._unsendable(error) from None
        except httpx.HTTPError as error:
            sent = not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            late = sent and isinstance(error, httpx.TimeoutException)
            cause = one_line(self.keys.hide(str(error) or type(error).__name__), 200)
            raise TransientError(cause, maybe_billed=sent, timed_out=late) from None
        return response, data.decode(response.encoding or "utf-8", "replace")

    def _refusal(self, response: httpx.Response, text: str) -> str:
        """Why this one message has no answer. Any other status raises `TransientError` or `Stopped`."""
        status = response.status_code
        said = one_line(f"status {status}: {self.keys.hide(read_body(text)[0])}".removesuffix(": "), 300)
        if status in (408, 409, 429) or status >= 500:
            late = status == 504  # a gateway gave up, and the bot behind it may have gone on
            raise TransientError(said, retry_after(response.headers, ""), maybe_billed=late, timed_out=late)
        if status in _REFUSALS and self._has_answered:
            return f"the bot refused the message ({said})"
        part = "headers" if status in (401, 403) else "body" if status in _REFUSALS else "url"
        raise Stopped(f"{self.name} refused a request ({said}). Mend the bot, or {self._place}.{part}.")

    def _words(self, document: Any) -> str:
        """With `price`, they are wrapped in the ruling that a mediator would have given."""
        found = self._read(document, "reply")
        parts = found if isinstance(found, list) else [found]
        if not all(isinstance(part, str | None) for part in parts):
            raise Stopped(f"{self._place}.reply leads to something else than text. {self._sample(document)}")
        words = self.keys.hide("\n".join(filter(None, parts)))
        if not self._http.price:
            return words
        price, ended = self._read(document, "price"), self._http.ended and self._read(document, "ended")
        if not isinstance(price, int | float | str | None) or not isinstance(ended, int | None):
            raise Stopped(f"{self._place}.price must lead to an amount, and ended to a flag. {self._sample(document)}")
        price = self.keys.hide(price) if isinstance(price, str) else price
        return json.dumps({"message": words, "status": "breakdown" if ended else "ongoing", "price": price})

    def _read(self, document: Any, key: str) -> Any:
        path = getattr(self._http, key)
        try:
            return _follow(document, re.findall(r"[^.\[\]]+", path.removeprefix("$")))
        except (LookupError, TypeError, ValueError):
            raise Stopped(
                f"{self._place}.{key} is {path!r}, which the answer lacks. {self._sample(document)}"
            ) from None

    def _sample(self, document: Any) -> str:
        return f"The bot answered {one_line(self.keys.hide(json.dumps(document, ensure_ascii=False)), 300)}"


def _as_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.2f}".removesuffix(".00")
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def _follow(value: Any, path: list[str]) -> Any:
    for place, step in enumerate(path):
        if not isinstance(value, list | dict):
            raise LookupError(step)
        if step == "*" and isinstance(value, list):
            return [found for item in value for found in _if_present(item, path[place + 1 :])]
        value = value[int(step)] if isinstance(value, list) else value[step]
    return value


def _if_present(value: Any, path: list[str]) -> list[Any]:
    """A list of messages may have some without words, such as a picture."""
    try:
        return [_follow(value, path)]
    except LookupError:
        return []
