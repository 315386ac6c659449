"""Real litellm against each provider's own format."""

import json
import subprocess
import sys
import threading
import time

import pytest

import evoemo
from evoemo.experiment.loading import load_experiment
from evoemo.workflows.sweep.grid import expand_grid
from tests.loopback import PRICE, Failure, Said, answer, text_of
from tests.support import BRIEF, SMALL, result_of

MODELS = {"openai": "buyer", "anthropic": "claude-haiku-4-5", "gemini": "gemini-2.5-flash", "ollama_chat": "smollm2"}
SCHEMA_AT = {
    "openai": lambda body: body["response_format"]["json_schema"]["schema"],
    "anthropic": lambda body: (body.get("output_format") or body["output_config"]["format"])["schema"],
    "gemini": lambda body: body["response_json_schema"],
    "ollama_chat": lambda body: body["format"],
}
QUOTA = "You exceeded your current quota, please check your plan and billing details."


def evolve(server, provider="openai", limits=None, **buyer):
    """The seller is simulated, so every request is the buyer's."""
    side = server.side(MODELS.get(provider, "x"), provider) | buyer
    experiment = server.experiment(**BRIEF, buyer=side, limits=limits or {})
    return evoemo.evolve(experiment | {"seller": {"model": "simulated"}}, "run")


def ending(run):
    return run.status, run.summary()["void"]


@pytest.mark.parametrize("provider", MODELS)
@pytest.mark.slow
def test_each_provider_gets_the_schema_and_its_thinking_is_paid_for(server, provider):
    server.script = lambda _, body: Said(answer(body), thinking=300)
    run = evolve(server, provider)
    assert ending(run) == ("finished", 0) and run.summary()["dollars"] == pytest.approx(server.dollars)
    assert {tuple(SCHEMA_AT[provider](body)["required"]) for body in server.requests} == {
        ("message", "price", "action")
    }
    assert ("maxLength" in str(SCHEMA_AT[provider](server.requests[0]))) == (provider in ("openai", "ollama_chat"))
    assert "My floor" not in repr(run.transcripts())


@pytest.mark.parametrize(
    ("provider", "failure", "advice"),
    [
        ("openai", Failure(429, QUOTA, code="insufficient_quota"), "out of credit"),
        (
            "openai",
            Failure(400, "Billing hard limit has been reached", code="billing_hard_limit_reached"),
            "spend limit",
        ),
        ("openai", Failure(403, "Country, region, or territory not supported"), "key or its account"),
        ("openai", Failure(403, "Your account was flagged for review."), "key or its account"),
        ("openai", Failure(400, "max_tokens is too large: 1024. At most 512 are supported."), "buyer.max_tokens"),
        ("openai", Failure(400, "Something new."), "Something new."),
        ("openai", Failure(405, "Method Not Allowed"), "refused a request"),
        ("anthropic", Failure(400, "You have reached your specified API usage limits."), "spend limit"),
        ("anthropic", Failure(400, "Your credit balance is too low to access the Anthropic API."), "out of credit"),
        ("anthropic", Failure(400, "This organization has been disabled."), "Mend the account"),
        ("anthropic", Failure(401, "invalid x-api-key"), "wants a key"),
        ("anthropic", Failure(404, "model: claude-haiku-4-5"), "has no model"),
        ("gemini", Failure(400, "API key not valid. Please pass a valid API key."), "wants a key"),
        ("gemini", Failure(400, "User location is not supported for the API use."), "Mend the account"),
        ("gemini", Failure(429, f"{QUOTA} Quota exceeded for metric: requests, limit: 0"), "no quota left"),
        ("ollama_chat", Failure(404, "model 'smollm2' not found"), "has no model"),
    ],
)
@pytest.mark.slow
def test_an_error_of_the_account_or_settings_stops_the_run_which_then_resumes(server, provider, failure, advice):
    server.script = lambda number, _: failure if number > 2 else None
    run = evolve(server, provider, {"workers": 1})
    assert ending(run) == ("stopped", 0) and advice in run.summary()["reason"] and len(server.requests) <= 5
    server.script = lambda *_: None
    assert ending(evoemo.resume(run)) == ("finished", 0)


@pytest.mark.parametrize(
    ("provider", "refusal", "advice"),
    [
        (
            "openai",
            Failure(400, "Reduce the length of the messages.", code="context_length_exceeded"),
            "larger context",
        ),
        (
            "openai",
            Failure(400, "request (2031 tokens) exceeds the available context size (1024 tokens)"),
            "larger context",
        ),
        ("openai", Said('{"message": "I', "length", output_tokens=20), "larger context"),
        ("openai", Said("and on " * 400, "length", output_tokens=16_384), "Raise max_tokens"),
        ("anthropic", Failure(400, "prompt is too long: 210000 tokens > 200000 maximum"), "larger context"),
        ("anthropic", Said("", "content_filter"), "content filter"),
        (
            "gemini",
            Failure(400, "The input token count (9) exceeds the maximum number of tokens allowed (8)."),
            "larger context",
        ),
        ("gemini", Said(None, "content_filter"), "content filter"),
    ],
)
def test_an_error_of_content_or_length_voids_with_the_right_advice(server, provider, refusal, advice):
    server.script = lambda *_: refusal
    reason = evolve(server, provider).summary()["reason"]
    assert "negotiations are void" in reason and advice in reason
    assert ("max_tokens" in reason) == ("max_tokens" in advice)


@pytest.mark.slow
def test_a_void_held_out_check_is_no_finished_run(server):
    experiment = server.experiment(search={"generations": 5})
    titles = [one.scenario.title for one in evoemo.evolve(experiment, "clean").transcripts() if one.stage == "holdout"]
    refusal = Failure(400, "Rejected.", code="content_policy_violation")
    server.script = lambda _, body: refusal if any(title in text_of(body) for title in titles) else None
    run = evoemo.evolve(experiment, "run")
    assert (run.status, run.summary()["holdout"]) == ("stopped", None)
    server.script = lambda *_: None
    assert result_of(evoemo.resume(run)) == result_of(evoemo.load_run("clean"))


@pytest.mark.parametrize(
    ("provider", "failure"),
    [
        ("openai", Failure(429, "Rate limit reached.", {"retry-after-ms": "1200"}, "rate_limit_exceeded")),
        ("anthropic", Failure(529, "Overloaded", {"retry-after": "1.2"})),
        ("gemini", Failure(429, QUOTA, details=[{"@type": "google.rpc.RetryInfo", "retryDelay": "1.2s"}])),
    ],
)
@pytest.mark.slow
def test_a_rate_limit_is_waited_out_for_as_long_as_the_provider_asks(server, provider, failure):
    server.script = lambda number, _: failure if number == 0 else None
    assert ending(evolve(server, provider, {"workers": 1})) == ("finished", 0)
    assert server.times[1] - server.times[0] >= 1.2


@pytest.mark.parametrize(
    "message", ["The word 'temperature' was flagged by moderation.", "Sensor temperature is unknown; try later."]
)
def test_an_error_that_only_mentions_temperature_leaves_it_on(server, caplog, message):
    server.script = lambda number, _: Failure(400, message) if number < 3 else None
    run = evolve(server, limits={"workers": 1, "void": 1})
    assert "ignores temperature" not in caplog.text
    assert evoemo.resume(run).status == "finished" and "temperature" in server.requests[-1]


def test_claude_can_think(server, caplog):
    assert ending(evolve(server, "anthropic", reasoning_effort="low")) == ("finished", 0)
    assert server.requests[-1]["thinking"]["budget_tokens"] == 1024 and "ignores temperature" in caplog.text
    with pytest.raises(evoemo.InputError, match=r"buyer\.max_tokens must be above the 1,024"):
        evoemo.evolve(
            server.experiment(
                buyer=server.side(MODELS["anthropic"], "anthropic", reasoning_effort="low", max_tokens=900)
            ),
            "low",
        )


def test_claude_keeps_its_temperature_up_to_1_and_beside_top_p_the_user_decides(server):
    hot = server.side(MODELS["anthropic"], "anthropic", temperature=1.5)
    assert ending(evoemo.evolve(server.experiment(**BRIEF, seller=hot), "hot")) == ("finished", 0)
    assert [body["temperature"] for body in server.requests if body["model"] != "buyer"][-1] == 1
    assert "top_p" in evolve(server, "anthropic", options={"top_p": 0.9}).summary()["reason"]


@pytest.mark.parametrize("effort", [None, "none"])
def test_deepseek_is_warned_of_unless_its_thinking_is_off(server, caplog, effort):
    evolve(server, "deepseek", model="deepseek/deepseek-v4-flash", reasoning_effort=effort)
    assert ("ignores temperature" in caplog.text) == (effort is None)
    assert (server.requests[0].get("thinking") == {"type": "disabled"}) == (effort == "none")


def test_the_presets_turn_deepseeks_thinking_off():
    cells = expand_grid(load_experiment("paper-pairings").experiment).values()
    sides = [side for cell in cells for side in (cell.buyer, cell.seller)]
    assert len(cells) == 9 and all(("deepseek" in one.model) == (one.reasoning_effort == "none") for one in sides)


@pytest.mark.slow
def test_content_in_parts_is_read_without_its_thinking(server, clean):
    def in_parts(_, body):
        text = answer(body, server.turns)
        thinking = {"type": "thinking", "thinking": [{"type": "text", "text": '{"action": "walk"}'}]}
        return Said(text, parts=[thinking, *({"type": "text", "text": half} for half in (text[:9], text[9:]))])

    server.script = in_parts
    run = evoemo.evolve(server.experiment(), "run")
    assert result_of(run) == result_of(clean) and run.summary()["dollars"] == pytest.approx(server.dollars)


@pytest.mark.parametrize(
    "failure",
    [
        Failure(400, "System role not supported"),
        Failure(500, "System role not supported"),
        Failure(400, "Conversation roles must alternate user/assistant/user/assistant/..."),
        Failure(400, "Unsupported value: 'messages[0].role' does not support 'system' with this model."),
        Failure(400, "Developer instruction is not enabled for models/gemma-3-27b-it"),
    ],
)
@pytest.mark.slow
def test_a_server_that_refuses_the_system_role_gets_its_text_from_the_user(server, clean, failure):
    server.script = lambda _, body: failure if body["messages"][0]["role"] == "system" else None
    assert result_of(evoemo.evolve(server.experiment(), "run")) == result_of(clean)
    assert len(server.requests) - server.answered <= 16 and text_of(server.requests[-1]).startswith("Fenced text")


@pytest.mark.parametrize(
    "failure",
    [
        Failure(400, "This response_format type is unavailable now"),
        Failure(422, "Invalid body."),
        Failure(500, "Failed to parse grammar"),
    ],
)
@pytest.mark.slow
def test_a_server_that_refuses_the_schema_does_without(server, clean, caplog, failure):
    server.script = lambda _, body: failure if "response_format" in body else None
    assert result_of(evoemo.evolve(server.experiment(), "run")) == result_of(clean)
    assert len(server.requests) - server.answered <= 8 and caplog.text.count("takes no JSON schema") == 2


def test_structured_true_insists_and_a_resume_can_turn_it_off(server):
    server.script = lambda _, body: Failure(400, "Bad response_format.") if "response_format" in body else None
    run = evolve(server, structured=True)
    assert "--set buyer.structured=false" in run.summary()["reason"]
    server.requests.clear()
    assert ending(evoemo.resume(run, {"buyer.structured": False})) == ("finished", 0)
    assert not any("response_format" in body for body in server.requests)


def test_a_schema_has_the_fields_that_its_prompt_asks_for_and_prose_gets_none(server):
    market = {"regime": "installment", "products": 2, "embedding": "simulated"}
    sides = {"buyer": {"strategy": "react"}, "seller": server.side("prose")}
    experiment = server.experiment(**BRIEF, **sides, market=market, negotiation={"mediator": server.side("mediator")})
    evoemo.evolve(experiment, "run")
    assert {
        body["model"]: "response_format" in body and SCHEMA_AT["openai"](body)["required"] for body in server.requests
    } == {
        "buyer": ["thought", "message", "price", "item", "months", "action"],
        "prose": False,
        "mediator": ["status", "price", "item", "months"],
    }


NOVA = {"model": "bedrock/amazon.nova-lite-v1:0"}
NO_DOCUMENT = "max completion tokens reached before generating a valid document"


@pytest.mark.parametrize("generation", [NO_DOCUMENT, "", '{"message": "I cou', "I would rather not."])
@pytest.mark.slow
def test_one_failed_generation_at_groq_leaves_the_schema_on(server, caplog, generation):
    failure = Failure(
        400, "Failed to generate JSON.", code="json_validate_failed", fields={"failed_generation": generation}
    )
    server.script = lambda number, _: failure if number == 0 else None
    assert ending(evolve(server, "groq", {"workers": 1}, model="groq/openai/gpt-oss-20b")) == ("finished", 0)
    assert all("response_format" in body for body in server.requests) and "schema" not in caplog.text
    assert server.requests[-1]["max_tokens"] == (1024 if "rather" in generation else 4096)


def test_what_a_server_has_taken_before_is_left_out_only_of_the_request_that_it_refuses(server, caplog):
    server.script = lambda number, _: Failure(400, "Something new.") if number == 1 else None
    assert ending(evolve(server, limits={"workers": 1})) == ("finished", 0) and "schema" not in caplog.text
    assert [number for number, body in enumerate(server.requests) if "response_format" not in body] == [2]


@pytest.mark.slow
def test_a_malformed_tool_call_at_bedrock_is_tried_again_and_at_worst_voids_its_negotiation(server, monkeypatch):
    monkeypatch.setattr("evoemo.models.client._BACKOFF", lambda _: 0.01)
    failure = Failure(424, "Model produced invalid sequence as part of ToolUse.")
    server.script = lambda number, body: failure if number == 0 else None
    run = evolve(server, "bedrock", {"workers": 1}, **NOVA)
    assert ending(run) == ("finished", 0) and "toolConfig" in server.requests[-1]
    title = run.transcripts()[0].scenario.title
    server.script = lambda _, body: failure if title in text_of(body) else None
    run.path.rename("first")
    assert ending(evolve(server, "bedrock", **NOVA)) == ("finished", 2)


@pytest.mark.parametrize(("provider", "model"), [("anthropic", "anthropic/claude-3-haiku"), ("bedrock", NOVA["model"])])
@pytest.mark.slow
def test_a_tool_call_that_is_cut_off_raises_the_token_limit_and_is_no_move(server, provider, model):
    half = Said('{"message": "I", "action": "offer", "price": 7}', "length", output_tokens=1024)
    server.script = lambda _, body: half if body["max_tokens"] < 2000 else None
    run = evolve(server, provider, {"workers": 1}, model=model)
    assert ending(run) == ("finished", 0) and {"tool_choice", "toolConfig"} & server.requests[0].keys()
    assert [body["max_tokens"] for body in server.requests].count(1024) == 1 and "price=7.0" not in repr(
        run.transcripts()
    )


def test_a_models_refusal_voids_with_its_words_and_is_not_asked_again(server):
    choice = {
        "index": 0,
        "finish_reason": "stop",
        "message": {"role": "assistant", "content": None, "refusal": "I won't."},
    }
    server.script = lambda *_: Said("", changes={"choices": [choice]})
    assert "the model refused to answer (I won't.)" in evolve(server).summary()["reason"] and len(server.requests) <= 4


@pytest.mark.parametrize(
    ("model", "hidden", "advice"),
    [(NOVA["model"], "sys.modules.update(boto3=None, botocore=None)", "pip install boto3"), ("vllm/m", "", "vllm")],
)
@pytest.mark.slow
def test_a_missing_package_stops_at_once_and_is_no_outage(model, hidden, advice, monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    experiment = SMALL | {"buyer": {"model": model, "price": PRICE}, "limits": {"outage": 5}}
    program = f"import sys\n{hidden}\nimport evoemo\nprint(evoemo.evolve({experiment}, 'run').summary()['reason'])"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert "needs a package" in done.stdout and advice in done.stdout and "Retrying" not in done.stderr, done


def test_claudes_prompts_are_marked_for_its_cache_and_no_other_models_are(server):
    server.turns = (3, 3)
    evoemo.evolve(server.experiment(**BRIEF, buyer=server.side(MODELS["anthropic"], "anthropic")), "run")
    last = [body for body in server.requests if "blocks" in body][-1]
    marked = [one["role"] for one in last["blocks"] if "cache_control" in str(one)]
    assert (
        "cache_control" in last["system"][-1] and marked == ["assistant"] and "cache_control" in str(last["blocks"][-2])
    )
    assert not any("cache_control" in str(body) for body in server.requests if "blocks" not in body)


def test_ollama_is_told_to_refuse_a_chat_that_it_would_have_to_shorten(server):
    server.script = lambda *_: Failure(400, "the input length exceeds the context length")
    assert "larger context" in evolve(server, "ollama_chat").summary()["reason"]
    assert (server.requests[0]["truncate"], server.requests[0]["shift"]) == (False, False)


@pytest.mark.slow
def test_a_server_with_one_slot_gets_fewer_calls_at_once(server, caplog):
    slot, late = threading.Lock(), []

    def one_at_a_time(number, _):
        with slot:
            time.sleep(0.1)
            late.extend([number] * (time.monotonic() - server.times[number] > 0.75))
        return Said(json.dumps({"action": "walk"}))

    server.script = one_at_a_time
    search = {"population": 16, "generations": 1, "scenarios_per_policy": 4, "race": 0}
    experiment = server.experiment(search=search, scenarios={"holdout": 0}, limits={"workers": 16, "timeout": 0.75})
    assert ending(evoemo.evolve(experiment, "run")) == ("finished", 0)
    assert len(late) < 32 and max(late) < len(server.requests) - 20
    assert caplog.text.count("It seems to queue them") == 1
