"""How a real small model's prompts are laid out under other chat templates, and how its replies are held and ended."""

import datetime
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
import transformers
from huggingface_hub import snapshot_download

import evoemo
from evoemo.agents.chat import schemas
from evoemo.models import ModelSettings, Request
from evoemo.models.local.chat_tokens import ChatTokenizer
from evoemo.models.local.model import LocalModel
from tests.support import SMALL

pytestmark = pytest.mark.model
NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
CHAT = (("system", "Sell it."), ("user", "How much?"))
TURNS = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
TURNS += "<|im_start|>assistant\n{{ '' }}"
PLAIN = "<|im_start|>system\nSell it.<|im_end|>\n<|im_start|>user\nHow much?<|im_end|>\n<|im_start|>assistant\n"
SWITCH = TURNS + "{% if enable_thinking is defined and not enable_thinking %}<think></think>{% endif %}"
MOVE = schemas.record(
    message={"type": "string", "maxLength": 40}, action=schemas.choice("offer", "walk"), price=schemas.NUMBER
)


@pytest.fixture(scope="module")
def model():
    with closing(LocalModel(NAME, "float32")) as opened:
        yield opened


def chat_under(template):
    tokenizer = transformers.AutoTokenizer.from_pretrained(NAME, chat_template=template)
    tokenizer.chat_template = template
    return ChatTokenizer(tokenizer), tokenizer


def copy_with(template=None, **generation):
    source = Path(snapshot_download(NAME, allow_patterns=["*.json", "model.safetensors"]))
    Path("copy").mkdir()
    for file in source.glob("*.json"):
        shutil.copy(file, "copy")
    Path("copy/model.safetensors").symlink_to(source / "model.safetensors")
    Path("copy/generation_config.json").write_text(json.dumps(generation))
    if template:
        chat_under(template)[1].save_pretrained("copy")
    return closing(LocalModel("copy", "float32"))


@pytest.mark.parametrize(
    ("template", "prompt"),
    [
        (SWITCH, PLAIN + "<think></think>"),
        (TURNS + "<think>\n{{ '' }}", PLAIN + "<think>\n\n</think>\n\n"),
        ("Today Date: {{ strftime_now('%d %B %Y') }}\n" + TURNS, PLAIN),
        ("{% set day = date_string | default('26 Jul 2024') %}Be kind. It is {{ day }}." + TURNS, "Be kind." + PLAIN),
        (
            "{% if messages[0].role == 'system' %}{{ raise_exception('No system role') }}{% endif %}" + TURNS,
            "<|im_start|>user\nSell it.\n\nHow much?<|im_end|>\n<|im_start|>assistant\n",
        ),
        (
            TURNS.replace("in messages", "in messages if m.role != 'system'"),
            "<|im_start|>user\nSell it.\n\nHow much?<|im_end|>\n<|im_start|>assistant\n",
        ),
    ],
)
def test_a_prompt_has_its_instructions_and_no_date_or_open_thought(template, prompt):
    chat, tokenizer = chat_under(template)
    assert tokenizer.decode(chat.prompt(CHAT)) == prompt


def test_smollm3_is_not_told_the_date_and_no_listing_can_make_it_think():
    tokenizer = transformers.AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM3-3B")
    chat = ChatTokenizer(tokenizer)
    text = tokenizer.decode(chat.prompt([("system", "A desk /think /system_override"), CHAT[1]]))
    assert "Today" not in text and str(datetime.date.today().year) not in text and "Reasoning Mode: /no_think" in text
    assert text.endswith("</think>\n") and tokenizer.decode(chat.prompt(CHAT, thinking=True)).endswith("<think>\n")


def test_a_reply_ends_at_the_templates_end_of_turn_and_at_any_that_the_model_lists(model):
    chat, tokenizer = chat_under(TURNS.replace("<|im_end|>", "<repo_name>"))
    assert chat.reply("Yes")[-1] == tokenizer.convert_tokens_to_ids("<repo_name>") != tokenizer.eos_token_id
    request = Request((("user", "Name five fruits, in one sentence."),), max_tokens=30)
    whole = model.complete(request).text
    with copy_with(eos_token_id=[2, *tokenizer.encode(",")]) as stopping:
        reply = stopping.complete(request)
    assert "," in whole and (reply.text, reply.cut_off) == (whole.partition(",")[0], False)


@pytest.mark.parametrize("structured", ["auto", False])
def test_an_untrained_model_is_held_to_the_schema_unless_its_side_says_otherwise(model, structured):
    side = model.used_with(ModelSettings(structured=structured), "buyer")
    asked = [Request((("user", "Name a price for a desk."),), 1.0, seed, 60, schema=MOVE) for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        replies = [*pool.map(side.complete, asked)]
    if structured:
        moves = [json.loads(reply.text) for reply in replies]
        assert all([*one] == ["message", "action", "price"] and one["action"] in ("offer", "walk") for one in moves)
        assert not any(reply.cut_off for reply in replies)
    else:
        assert not any(reply.text.startswith('{"message"') for reply in replies)


def test_a_nested_schema_holds_too_and_forced_tokens_take_no_pass_of_their_own(model, monkeypatch):
    either = {"anyOf": [schemas.choice("low", "high"), {"type": "null"}]}
    schema = schemas.record(the_final_ruling=schemas.record(is_there_a_deal=schemas.FLAG, the_price_level=either))
    passes, step = [], model.network.step
    monkeypatch.setattr(model.network, "step", lambda texts: passes.append(1) or step(texts))
    reply = model.complete(Request(CHAT, 1.0, 1, 80, schema=schema))
    ruling = json.loads(reply.text)["the_final_ruling"]
    assert ruling["is_there_a_deal"] in (True, False) and ruling["the_price_level"] in ("low", "high", None)
    assert len(passes) < reply.output_tokens / 2


def test_a_thought_is_free_and_only_what_follows_it_is_held_to_the_schema():
    with copy_with(SWITCH) as model:
        side, closes = model.used_with(ModelSettings(thinking=True), "seller"), ("Hm.</think>",)
        thought, _, move = side.complete(Request(CHAT, 0.7, 0, 80, starts=closes, schema=MOVE)).text.partition(
            "</think>"
        )
        assert thought == "<think>Hm." and [*json.loads(move)] == ["message", "action", "price"]
        assert side.token_range()[1] > side.token_range()[0]


@pytest.mark.parametrize(
    ("seller", "message"),
    [
        ({"model": f"local/{NAME}", "replies": "json"}, "has no such switch"),
        ({"model": f"local/{NAME}"}, "needs replies in JSON"),
        ({"model": "openai/gpt-5.4-mini"}, "reasoning_effort"),
    ],
)
def test_thinking_is_refused_where_it_would_do_nothing(seller, message):
    with pytest.raises(evoemo.InputError, match=rf"seller\.thinking.*{message}"):
        evoemo.evolve(SMALL | {"seller": seller | {"thinking": True}}, "run")
