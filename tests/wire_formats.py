"""The requests, replies and errors of five providers, each in its own format.

A request is turned into OpenAI's layout, so that one script can answer any of them.
"""

import json


def _joined(content):
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def _chat(system, messages):
    opening = [{"role": "system", "content": _joined(system)}] if system else []
    return opening + [{"role": role, "content": _joined(content)} for role, content in messages]


class OpenAI:
    prefix, base = "openai", "/v1"

    def request(self, body, path):
        return body

    def objection(self, body):
        """What the real service refuses."""

    def reply(self, body, said, prompt, completion):
        message = {"role": "assistant", "content": said.parts or said.text}
        usage = {"prompt_tokens": prompt, "completion_tokens": completion + said.thinking}
        usage["total_tokens"] = prompt + completion + said.thinking
        if said.thinking:
            usage["completion_tokens_details"] = {"reasoning_tokens": said.thinking}
        choices = [{"index": 0, "finish_reason": said.finish, "message": message}]
        reply = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": f"{body['model']}-v7"}
        return reply | {"choices": choices, "usage": usage | said.usage}

    def error(self, failure):
        kind = "invalid_request_error" if failure.status < 500 else "server_error"
        return {
            "error": {"message": failure.message, "type": kind, "param": None, "code": failure.code} | failure.fields
        }


class Anthropic(OpenAI):
    prefix, base = "anthropic", ""

    def request(self, body, path):
        chat = [(message["role"], message["content"]) for message in body["messages"]]
        return body | {"messages": _chat(body.get("system"), chat), "blocks": body["messages"]}

    def objection(self, body):
        thinking, temperature = body.get("thinking", {}), body.get("temperature", 1)
        if body["max_tokens"] <= thinking.get("budget_tokens", 0):
            return "`max_tokens` must be greater than `thinking.budget_tokens`."
        if temperature > 1:
            return "temperature: range: 0..1"
        if thinking.get("type") in ("enabled", "adaptive") and temperature != 1:
            return "`temperature` may only be set to 1 when thinking is enabled."
        if "temperature" in body and "top_p" in body:
            return "`temperature` and `top_p` cannot both be specified for this model. Please use only one."

    def reply(self, body, said, prompt, completion):
        content = [{"type": "thinking", "thinking": "My floor is low.", "signature": "x"}] * bool(said.thinking)
        content += [{"type": "text", "text": said.text}] * bool(said.text)
        stop = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}[said.finish]
        if tool := body.get("tool_choice", {}).get("name"):
            content = [{"type": "tool_use", "id": "1", "name": tool, "input": json.loads(said.text)}]
            stop = "tool_use" if said.finish == "stop" else stop
        usage = {"input_tokens": prompt, "output_tokens": completion + said.thinking} | said.usage
        reply = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"]}
        return reply | {"content": content, "stop_reason": stop, "stop_sequence": None, "usage": usage}

    def error(self, failure):
        kinds = {401: "authentication_error", 404: "not_found_error", 429: "rate_limit_error", 529: "overloaded_error"}
        return {
            "type": "error",
            "error": {"type": kinds.get(failure.status, "invalid_request_error"), "message": failure.message},
        }


class Gemini(OpenAI):
    prefix, base = "gemini", "/v1beta"

    def request(self, body, path):
        chat = [({"model": "assistant"}.get(one["role"], one["role"]), one["parts"]) for one in body["contents"]]
        config, model = body["generationConfig"], path.rpartition("/")[2].partition(":")[0]
        messages = _chat(body.get("system_instruction", {}).get("parts"), chat)
        return config | {"model": model, "messages": messages, "max_tokens": config["max_output_tokens"]}

    def reply(self, body, said, prompt, completion):
        content = {"role": "model"} | ({"parts": [{"text": said.text}]} if said.text else {})
        finish = {"stop": "STOP", "length": "MAX_TOKENS", "content_filter": "SAFETY"}[said.finish]
        usage = {"promptTokenCount": prompt, "candidatesTokenCount": completion, "thoughtsTokenCount": said.thinking}
        usage["totalTokenCount"] = prompt + completion + said.thinking
        candidates = [{"content": content, "finishReason": finish, "index": 0}]
        return {"candidates": candidates, "usageMetadata": usage, "modelVersion": body["model"]}

    def error(self, failure):
        status = {400: "INVALID_ARGUMENT", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED"}.get(failure.status, "INTERNAL")
        return {
            "error": {"code": failure.status, "message": failure.message, "status": status, "details": failure.details}
        }


class Ollama(OpenAI):
    prefix, base = "ollama_chat", ""

    def request(self, body, path):
        return body | body["options"] | {"max_tokens": body["options"]["num_predict"]}

    def reply(self, body, said, prompt, completion):
        message = {"role": "assistant", "content": said.text or ""} | ({"thinking": "Hm."} if said.thinking else {})
        reply = {"model": body["model"], "created_at": "2026-01-01T00:00:00Z", "message": message, "done": True}
        return reply | {
            "done_reason": said.finish,
            "prompt_eval_count": prompt,
            "eval_count": completion + said.thinking,
        }

    def error(self, failure):
        return {"error": failure.message}


class Bedrock(OpenAI):
    prefix, base = "bedrock", ""

    def request(self, body, path):
        chat = _chat(body.get("system"), [(message["role"], message["content"]) for message in body["messages"]])
        return body | {
            "model": path.split("/")[-2],
            "messages": chat,
            "max_tokens": body["inferenceConfig"]["maxTokens"],
        }

    def reply(self, body, said, prompt, completion):
        content, stop = [{"text": said.text}], "end_turn"
        if tools := body.get("toolConfig", {}).get("tools"):
            call = {"toolUseId": "1", "name": tools[0]["toolSpec"]["name"], "input": json.loads(said.text)}
            content, stop = [{"toolUse": call}], "tool_use"
        usage = {"inputTokens": prompt, "outputTokens": completion, "totalTokens": prompt + completion}
        output = {"message": {"role": "assistant", "content": content}}
        return {"output": output, "stopReason": "max_tokens" if said.finish == "length" else stop, "usage": usage}

    def error(self, failure):
        return {"message": failure.message}


FORMATS = {one.prefix: one for one in (OpenAI(), Anthropic(), Gemini(), Ollama(), Bedrock())}


def format_at(path):
    ends = {
        "/v1/messages": "anthropic",
        ":generateContent": "gemini",
        "/api/chat": "ollama_chat",
        "/converse": "bedrock",
    }
    return FORMATS[next((name for end, name in ends.items() if end in path), "openai")]
