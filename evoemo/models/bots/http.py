"""A bot behind an HTTP endpoint."""

import json
import logging
import re
import ssl
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote
from uuid import uuid4

import httpx

from evoemo.documents import MB
from evoemo.errors import Stopped
from evoemo.models.bots.answers import parts_of, values_at, words_in
from evoemo.models.bots.bot import Bot, Conversation, Values
from evoemo.models.bots.connection import MOST_BYTES, TooLarge, fetch, open_client, tls_fault
from evoemo.models.bots.settings import PLACEHOLDER, BotSettings, HttpSettings, map_texts
from evoemo.models.calls import Reply, TransientError
from evoemo.models.hosted.failures import read_body, retry_after
from evoemo.models.keys import Keys
from evoemo.models.settings import VARIABLE
from evoemo.text import one_line

TRUSTED_REFUSALS = 20  # in a row, before the bot must show again that it answers anything
_REFUSALS = (400, 403, 413, 422, 451)  # of one message, from a bot that answers others
_SLOT = re.compile(f"{VARIABLE.pattern}|{PLACEHOLDER.pattern}")


@dataclass
class _Session:
    cookies: httpx.Cookies = field(default_factory=httpx.Cookies)
    name: str = ""  # the latest that the bot gave it


class HttpBot(Bot):
    def __init__(self, settings: BotSettings, http: HttpSettings, place: str, timeout: float) -> None:
        secrets = [name for text in http.texts() for name in VARIABLE.findall(text)]
        super().__init__(settings.model, Keys(settings, place, secrets), http.variables())
        self._http, self._place, self._timeout = http, f"{place}.http", timeout
        self._client = open_client(http, self._place)
        self._refusals_left = 0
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
        response, text = self._fetch(self._request(values, session))
        if not response.is_success:
            return self._refusal(response, text, values)
        session.cookies.extract_cookies(response)
        parts = parts_of(text, kind := response.headers.get("Content-Type", "").lower())
        if is_plain := all(isinstance(part, str) for part in parts):
            self._check_plain(text, kind)
        if self._http.conversation and (not session.name or values_at(parts, self._http.conversation)):
            session.name = str(self._last(parts, "conversation") or session.name)
        reply = Reply(self._with_price("".join(parts) if is_plain else self._words(parts), parts), self.name)
        self._refusals_left = TRUSTED_REFUSALS
        return reply

    def _request(self, values: Values, session: _Session) -> httpx.Request:
        http = self._http
        values = values | {"conversation": session.name} if http.conversation else values

        def value(slot: re.Match[str]) -> str:
            return self.keys.variables[slot[1]] if slot[1] else _as_text(values[slot[2]])

        def fill(text: str) -> Any:
            """In one pass, so that nothing in a value is taken for a slot."""
            whole = PLACEHOLDER.fullmatch(text)
            return values["messages"] if whole and whole[1] == "messages" else _SLOT.sub(value, text)

        body = None if http.method == "GET" else map_texts(http.body, fill)
        if http.conversation and isinstance(body, dict):  # OpenAI's previous_response_id may be null, but not empty
            body |= {key: None for key, sent in body.items() if key.startswith("previous") and sent == ""}
        headers = {"Accept-Encoding": "gzip"}
        headers |= {"Authorization": f"Bearer {self.keys.api_key}"} if self.keys.api_key else {}
        headers |= self.keys.headers | {name: fill(text) for name, text in http.headers.items()}
        try:
            return httpx.Request(
                http.method,
                _SLOT.sub(lambda slot: quote(value(slot), safe=""), http.url),
                headers=headers,
                cookies=session.cookies,
                json=body,
                extensions={"timeout": httpx.Timeout(self._timeout).as_dict()},
            )
        except (httpx.InvalidURL, UnicodeError) as error:
            raise self._unsendable(error) from None

    def _unsendable(self, error: Exception) -> Stopped:
        return Stopped(f"{self._place} gives no valid request ({type(error).__name__}). Check its url and headers.")

    def _fetch(self, request: httpx.Request) -> tuple[httpx.Response, str]:
        try:
            return fetch(self._client, request, self._timeout)
        except TooLarge:
            raise Stopped(f"{self.name} sent more than {MOST_BYTES // MB} MB. Correct {self._place}.url.") from None
        except httpx.LocalProtocolError as error:
            raise self._unsendable(error) from None
        except httpx.DecodingError as error:
            raise Stopped(f"{self.name} can't be read: {error}. Have it send gzip, or no compression.") from None
        except httpx.HTTPError as error:
            sent = not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            if not sent and (fault := tls_fault(error)):
                raise self._insecure(fault) from None
            late = sent and isinstance(error, httpx.TimeoutException)
            cause = one_line(self.keys.hide(str(error) or type(error).__name__), 200)
            raise TransientError(cause, maybe_billed=sent, timed_out=late) from None

    def _insecure(self, fault: ssl.SSLError) -> Stopped:
        if not isinstance(fault, ssl.SSLCertVerificationError):
            return Stopped(f"{self.name} does not speak TLS. Start {self._place}.url with http://.")
        return Stopped(
            f"The certificate of {self.name} is not trusted ({fault.verify_message}). If it is your own, name its PEM "
            f"file in {self._place}.ca_file."
        )

    def _refusal(self, response: httpx.Response, text: str, values: Values) -> Reply:
        """Of this one message, as by a guardrail. Any other failure raises `TransientError` or `Stopped`."""
        status, words = response.status_code, self.keys.hide(read_body(text)[0])
        said = one_line(f"status {status}: {words}".removesuffix(": "), 300)
        if status in (408, 409, 429) or status >= 500:
            late = status == 504  # a gateway gave up, and the bot behind it may have gone on
            raise TransientError(said, retry_after(response.headers, ""), maybe_billed=late, timed_out=late)
        if status in _REFUSALS and (self._refusals_left > 0 or self._answers_a_greeting(values)):
            self._refusals_left -= 1
            return Reply(words, self.name, refusal=f"the bot refused the message ({said})")
        part = "headers" if status in (401, 403) else "body" if status in _REFUSALS else "url"
        raise Stopped(f"{self.name} refused a request ({said}). Mend the bot, or {self._place}.{part}.")

    def _answers_a_greeting(self, values: Values) -> bool:
        """That tells a guardrail from a wrong request or an expired key."""
        words = f"Hello. Is this still available for ${_as_text(float(values['price']))}?"
        greeting = {"conversation": str(uuid4()), "turn": 1, "message": words}
        request = self._request(values | greeting | {"messages": [{"role": "user", "content": words}]}, _Session())
        if answers := self._fetch(request)[0].is_success:
            self._refusals_left = TRUSTED_REFUSALS
        return answers

    def _check_plain(self, text: str, kind: str) -> None:
        """A page is hardly a bot's answer, and plain text has no fields."""
        is_page = bool(re.match(r"(?i)\s*<(?:!doctype|html)", text))
        is_broken = "json" in kind and text.lstrip().startswith(("{", "["))
        has_path = self._http.reply not in ("", "reply") and not kind.startswith(("text/plain", "text/event"))
        if is_page or is_broken or has_path or self._http.price or self._http.conversation:
            sample, way_out = one_line(self.keys.hide(text), 200), "leave out reply, price and conversation"
            raise Stopped(
                f"{self.name} did not answer in JSON ({sample!r}). Correct {self._place}.url or, if it answers in "
                f"plain text, {way_out}."
            )

    def _words(self, parts: list[Any]) -> str:
        try:
            return "".join(map(words_in, self._all(parts, "reply")))
        except TypeError:
            raise Stopped(f"{self._place}.reply leads to something else than text. {self._sample(parts)}") from None

    def _with_price(self, words: str, parts: list[Any]) -> str:
        """With `price`, the words are wrapped in the ruling that a mediator would have given."""
        words = self.keys.hide(words)
        if not self._http.price:
            return words
        price, ended = self._last(parts, "price"), self._http.ended and self._last(parts, "ended")
        if not isinstance(price, int | float | str | None) or not isinstance(ended, int | None):
            raise Stopped(f"{self._place}.price must lead to an amount, and ended to a flag. {self._sample(parts)}")
        price = self.keys.hide(price) if isinstance(price, str) else price
        return json.dumps({"message": words, "status": "breakdown" if ended else "ongoing", "price": price})

    def _last(self, parts: list[Any], key: str) -> Any:
        return next((value for value in reversed(self._all(parts, key)) if value is not None), None)

    def _all(self, parts: list[Any], key: str) -> list[Any]:
        if not (found := values_at(parts, path := getattr(self._http, key))):
            raise Stopped(f"{self._place}.{key} is {path!r}, which the answer lacks. {self._sample(parts)}")
        return found

    def _sample(self, parts: list[Any]) -> str:
        shown = json.dumps(parts[0] if len(parts) == 1 else parts, ensure_ascii=False)
        return f"The bot {'answered' if len(parts) == 1 else 'streamed'} {one_line(self.keys.hide(shown), 300)}"


def _as_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.2f}".removesuffix(".00")
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)
