"""The arguments of a call, and how they are changed for a model that refuses one of them."""

from typing import Any, Literal

from evoemo.models.calls import Request
from evoemo.models.hosted.failures import Complaint

Refused = Literal["temperature", "temperature above 1", "seed", "max_tokens", "system", "schema", "cache"]

_REFUSING = (
    r"not.{0,12}(support|allow|permit|accept|enabled)|n't support|unsupported|deprecated|unknown|unrecogni[sz]ed"
    r"|unexpected|extra|only.{0,12}(set|support|default|allowed)"
)
_SCHEMA = r"response.?format|schema|grammar|output_(format|config)|structured|guided|tool_choice"
_SYSTEM = (
    rf"(system|developer).{{0,3}}(role|message|prompt|instruction).{{0,60}}({_REFUSING})|roles must alternate"
    rf"|({_REFUSING}).{{0,40}}\bsystem\b|only user and assistant"
)


def call_arguments(request: Request, refused: frozenset[Refused]) -> dict[str, Any]:
    chat = list(request.messages)
    if "system" in refused and chat[0][0] == "system":
        chat[:2] = [("user", f"{chat[0][1]}\n\n{chat[1][1]}")]
    arguments: dict[str, Any] = {"messages": [{"role": role, "content": content} for role, content in chat]}
    if "cache" not in refused:
        _mark_for_cache(arguments["messages"])
    arguments["max_completion_tokens" if "max_tokens" in refused else "max_tokens"] = request.max_tokens
    if "temperature" not in refused:
        arguments["temperature"] = min(request.temperature, 1.0 if "temperature above 1" in refused else 2.0)
    if "seed" not in refused:
        arguments["seed"] = request.seed
    if request.schema and "schema" not in refused:
        schema = {"name": "reply", "strict": True, "schema": request.schema}
        arguments["response_format"] = {"type": "json_schema", "json_schema": schema}
    return arguments


def _mark_for_cache(messages: list[dict[str, Any]]) -> None:
    """The system prompt, and the chat up to the model's last reply. What follows that changes in the next turn."""
    for role in ("system", "assistant"):
        if last := next((one for one in reversed(messages) if one["role"] == role), None):
            last["content"] = [{"type": "text", "text": last["content"], "cache_control": {"type": "ephemeral"}}]


def parts_of(sent: dict[str, Any]) -> set[Refused]:
    """Those of a request that a server could have refused."""
    present: dict[Refused, object] = {
        "schema": "response_format" in sent,
        "system": sent["messages"][0]["role"] == "system",
        "temperature": "temperature" in sent,
        "temperature above 1": sent.get("temperature", 0) > 1,
        "seed": "seed" in sent,
        "max_tokens": "max_tokens" in sent,
    }
    return {name for name, is_there in present.items() if is_there}


def without_lengths(schema: Any) -> Any:
    """Providers differ on bounds for text, and their models need none."""
    if not isinstance(schema, dict):
        return schema
    return {key: without_lengths(value) for key, value in schema.items() if key != "maxLength"}


def suspect(complaint: Complaint, sent: dict[str, Any], *, doubt_schema: bool) -> Refused | None:
    """What to leave out of another try. It counts as refused only if that try is answered."""
    if complaint.status not in (400, 422, 500, 501) or not complaint.is_unexplained:
        return None
    if sent["messages"][0]["role"] == "system" and complaint.says(_SYSTEM):
        return "system"
    if complaint.says("cache.?(control|point)|prompt caching"):
        return "cache"
    doubt_schema &= "response_format" in sent
    if doubt_schema and complaint.says(_SCHEMA):
        return "schema"
    if not complaint.is_bad_request:
        return None
    if "max_tokens" in sent and complaint.says("support.*max_completion_tokens"):
        return "max_tokens"
    if sent.get("temperature", 0) > 1 and complaint.says(r"\btemperature\b"):
        return "temperature above 1"
    names: tuple[Refused, ...] = ("temperature", "seed")
    for name in names:
        if name in sent and complaint.says(rf"\b{name}\b.{{0,60}}({_REFUSING})|({_REFUSING}).{{0,60}}\b{name}\b"):
            return name
    return "schema" if doubt_schema else None  # servers refuse one in too many ways to list
