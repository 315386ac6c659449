"""What a provider's error means: try again, void this one request, or stop the run."""

import json
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from typing import Any

from evoemo.errors import Stopped
from evoemo.models.calls import TransientError
from evoemo.models.keys import Keys
from evoemo.text import one_line

MOST_READ = 4000  # characters of an error
_LOST_ON_THE_WAY = {"Timeout", "ReadTimeout", "ReadError", "RemoteProtocolError"}
_NEVER_SENT = {"ConnectError", "ConnectTimeout"}
_OF_THE_NETWORK = {
    "RequestError",
    "RequestException",
    "ClientError",
    "HTTPClientError",
    "ConnectionError",
    "TimeoutError",
}
_BAD_KEY = r"(invalid|incorrect).{0,10}api.?key|api.?key.{0,10}(not valid|invalid|expired)"
_NO_CREDIT = r"insufficient.(quota|balance|credit|funds)|credit balance"
_SPEND_LIMIT = (
    r"specified.{0,20}usage limit|spend(ing)?.(limit|cap)|billing.hard.limit|budget.{0,12}exceeded|key limit exceeded"
)
_NO_QUOTA = r"\blimit: 0\b|RequestsPerDay|TokensPerModelPerDay"
_CLOSED_ACCOUNT = r"(account|organi[sz]ation|project|access).{0,40}(flagged|disabled|suspended|deactivated|terminated)"
_TOO_LONG = (
    r"context.?(length|window|size|limit)|(prompt|input|message).{0,20}too (long|large)|too many (input )?tokens"
    r"|input token count.{0,40}exceeds|request.(entity.)?too.large|maximum (model|prompt) length"
    r"|exceeded.{0,12}token limit"
)
_FILTERED = (
    r"content.?(filter|policy|management)|moderation|flagged|safety (system|filter|polic|reason)|invalid_prompt"
    r"|content exists risk|(inappropriate|prohibited).content"
)
_WRONG_NAME = r"model.{0,80}(not.?found|not exist)|(invalid|unknown|no such|not a valid).model"


@dataclass(frozen=True)
class Complaint:
    """An error as the provider sent it. litellm's own text leaves out its code, and adds words of its own."""

    status: int
    message: str
    details: str = ""  # its code, type and the like
    retry_after: float = 0.0
    causes: frozenset[str] = frozenset()  # the names of the exceptions behind it, and of their classes' bases
    from_server: bool = False
    generation: str | None = None  # what the model wrote, if that broke the schema

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, f"{self.message} {self.details}", re.IGNORECASE))

    @property
    def text(self) -> str:
        return one_line(self.message, 300)

    @property
    def is_bad_request(self) -> bool:
        return self.status in (400, 422)

    @property
    def is_unexplained(self) -> bool:
        known = (_BAD_KEY, _NO_CREDIT, _SPEND_LIMIT, _CLOSED_ACCOUNT, _TOO_LONG, _FILTERED, _WRONG_NAME)
        return not any(map(self.says, known))


def read_complaint(error: BaseException, keys: Keys) -> Complaint:
    chain = list(_chain(error))
    response = next((one.response for one in chain if type(one).__name__ == "HTTPStatusError"), None)  # type: ignore[attr-defined]
    causes = frozenset(kind.__name__ for one in chain for kind in type(one).__mro__)
    if response is None:
        text = keys.hide(str(error).partition("Traceback (most")[0])[:MOST_READ]
        return Complaint(getattr(error, "status_code", None) or 500, text, causes=causes)
    message, details = (keys.hide(text)[:MOST_READ] for text in read_body(response.text))
    pause = retry_after(response.headers, details)
    complaint = Complaint(
        response.status_code, message or f"status {response.status_code}", details, pause, causes, True
    )
    if complaint.is_bad_request and complaint.says("json_validate_failed|tool_use_failed"):
        return replace(complaint, generation=str(_error_in(response.text).get("failed_generation") or ""))
    return complaint


def stop_if_never_sent(complaint: Complaint, error: BaseException, model: str) -> None:
    """litellm reports what fails on this machine as a fault of the connection, though no retry can mend it."""
    if missing := next((one for one in _chain(error) if isinstance(one, ImportError)), None):
        package = (missing.name or "").partition(".")[0].replace("botocore", "boto3")
        way_out = f"Run: pip install {package}" if package == "boto3" else "Install it with pip."
        raise Stopped(f"{model} needs a package that is missing ({one_line(str(missing), 160)}). {way_out}")
    if complaint.status == 500 and not complaint.causes & _OF_THE_NETWORK:
        raise Stopped(f"litellm can't make a request to {model} ({complaint.text}). Check its settings and variables.")


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(20):
        if error:
            yield error
            error = error.__cause__ or error.__context__


def _error_in(text: str) -> dict[str, Any]:
    try:
        body: Any = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    body = body[0] if isinstance(body, list) and body else body
    body = body.get("error") or body if isinstance(body, dict) else body
    return body if isinstance(body, dict) else {"message": str(body)}


def read_body(text: str) -> tuple[str, str]:
    """Its message and its details. Other parts may repeat the request, whose words must not count."""
    body = _error_in(text)
    message = body.get("message") or body.get("detail") or text
    if isinstance(message, list):  # FastAPI's list of problems
        message = [[one.get("loc"), one.get("msg")] for one in message if isinstance(one, dict)]
    details = {key: body[key] for key in ("code", "type", "param", "status", "details", "metadata") if key in body}
    return str(message), json.dumps(details)


def retry_after(headers: Mapping[str, str], details: str) -> float:
    number = r"\d{1,9}(?:\.\d+)?"
    if re.fullmatch(number, milliseconds := headers.get("retry-after-ms", "")):
        return float(milliseconds) / 1000
    if delay := re.search(rf'"retryDelay": "({number})s"', details):
        return float(delay[1])
    if re.fullmatch(number, value := headers.get("retry-after", "0").strip()):
        return float(value)
    try:
        return float(parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return 0.0


def refusal_in(complaint: Complaint, model: str, place: str, key_advice: str) -> str:
    """Why this one request can't be answered. Any other complaint raises `TransientError` or `Stopped`.

    `key_advice` is given if no key was sent.
    """
    status, text, says = complaint.status, complaint.text, complaint.says
    if key_advice and (status == 401 or says(_BAD_KEY)):
        raise Stopped(f"{model} wants a key, and was sent none ({text}). {key_advice}")
    if status == 401 or says(_BAD_KEY):
        raise Stopped(f"{model} refused the key ({text}). Correct the key, or {place}.api_key_env.")
    if says(_SPEND_LIMIT):
        raise Stopped(f"The account for {model} has reached its spend limit ({text}). Raise that limit, or wait.")
    if status == 402 or says(_NO_CREDIT):
        raise Stopped(f"The account for {model} is out of credit ({text}). Top it up.")
    if status == 429 and says(_NO_QUOTA):
        raise Stopped(f"The account has no quota left for {model} ({text}). Raise its plan, or wait for a new day.")
    if status in (400, 403, 413, 422, 500) and not says(_CLOSED_ACCOUNT):
        if status == 413 or (says(_TOO_LONG) and not says("exceeded.{0,3}(deadline|quota)")):
            return f"the request is too long for {model} ({text}). Give the model a larger context"
        if status != 500 and says(_FILTERED):
            return f"the provider's content filter refused the request ({text})"
    if status == 424:  # Bedrock's, when the model's own output fails, as a malformed tool call does
        raise TransientError(text, maybe_billed=True, of_request=True)
    if status in (408, 409, 429) or status >= 500 or status < 400:
        sent = not complaint.causes & _NEVER_SENT
        lost = sent and not complaint.from_server and bool(complaint.causes & _LOST_ON_THE_WAY)
        timed_out = sent and (status in (408, 504) or (lost and "Timeout" in complaint.causes))
        raise TransientError(text, retry_after=complaint.retry_after, maybe_billed=lost, timed_out=timed_out)
    if status == 403:
        advice = f"No key was sent. {key_advice}" if key_advice else f"Check both, and {place}.api_key_env."
        raise Stopped(f"{model} refused the key or its account ({text}). {advice}")
    if status == 404 or says(_WRONG_NAME):
        raise Stopped(
            f"The server has no model {model} ({text}). Correct {place}.api_base, or start a new run with another "
            f"{place}.model."
        )
    advice = "Mend the account or the server. If one of the model's settings is at fault, start a new run without it."
    if says("max_(completion_|output_)?tokens"):
        advice = f"Give a limit that it takes, with --set {place}.max_tokens=…"
    elif says("response_format|schema|grammar"):
        advice = f"Send no schema, with --set {place}.structured=false."
    raise Stopped(f"{model} refused a request ({text}). {advice}")
