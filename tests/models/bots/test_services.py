"""The manual's recipes against mocks in each service's format, and the other ways in which real endpoints answer."""

import gzip
import json
import re
import ssl
import subprocess
import tracemalloc
from pathlib import Path
from urllib.parse import urlsplit
from uuid import UUID, uuid4

import httpx
import pytest
import yaml

import evoemo
from evoemo.models.bots.connection import TooLarge, fetch
from tests.bots import BotServer
from tests.loopback import JsonHandler, LoopbackServer
from tests.support import BRIEF

MANUAL = (Path(__file__).parents[3] / "docs/bots.md").read_text()
RECIPES = dict(re.findall(r"```yaml\n# ([^\n]+)\n(http:.*?)```", MANUAL, re.DOTALL))
JSON, EVENTS = {"Content-Type": "application/json"}, {"Content-Type": "text/event-stream"}


class Service(LoopbackServer):
    def __init__(self, answer):
        """`answer` takes its memory, the path and the body, and gives a status, a body and headers."""
        super().__init__(_Handler)
        self.answer, self.memory, self.url = answer, {}, f"http://127.0.0.1:{self.server_port}"


class _Handler(JsonHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._send(*self.server.answer(self.server.memory, self.path, body))


def lines(turn):
    return f"This is my answer number {turn}.", "Think it over."


def events(*parts):
    return "".join(f"data: {part if isinstance(part, str) else json.dumps(part)}\n\n" for part in parts).encode()


def responses(memory, path, body):
    if path != "/v1/responses" or (previous := body["previous_response_id"]) not in (None, *memory):
        return 400, {"error": {"message": "Invalid 'previous_response_id'.", "type": "invalid_request_error"}}, JSON
    memory[name := f"resp_{uuid4().hex}"] = turn = memory.get(previous, 0) + 1
    content = [{"type": "output_text", "text": text, "annotations": []} for text in lines(turn)]
    output = [{"type": "reasoning", "summary": []}, {"type": "message", "role": "assistant", "content": content}]
    return 200, {"id": name, "object": "response", "status": "completed", "output": output}, JSON


def rasa(memory, path, body):
    assert path == "/webhooks/rest/webhook" and body["message"]
    memory[sender] = memory.get(sender := body["sender"], 0) + 1
    first, second = ({"recipient_id": sender, "text": text} for text in lines(memory[sender]))
    return 200, [first, {"recipient_id": sender, "image": "desk.png"}, second], JSON


def dify(memory, path, body):
    assert path == "/v1/chat-messages" and body["response_mode"] == "streaming" and body["user"] and body["query"]
    if body["conversation_id"] not in ("", *memory):
        return 404, {"code": "not_found", "message": "Conversation Not Exists.", "status": 404}, JSON
    memory[name] = memory.get(name := body["conversation_id"] or str(uuid4()), 0) + 1
    ids, words = {"conversation_id": name, "message_id": str(uuid4())}, "\n".join(lines(memory[name]))
    chunks = [{"event": "agent_message", "answer": words[at : at + 7], **ids} for at in range(0, len(words), 7)]
    rest = [{"event": "agent_thought", "thought": words, **ids}, {"event": "message_end", "metadata": {}, **ids}]
    return 200, b"event: ping\n\n" + events(*chunks, *rest), EVENTS


def dialogflow(memory, path, body):
    session = UUID(re.fullmatch(r"/v3/projects/\w+/locations/\w+/agents/\w+/sessions/(.{1,36}):detectIntent", path)[1])
    assert body["queryInput"]["text"]["text"] and body["queryInput"]["languageCode"]
    memory[session] = memory.get(session, 0) + 1
    messages = [{"text": {"text": [*lines(memory[session])]}}, {"payload": {"richContent": []}}]
    return 200, {"responseId": str(uuid4()), "queryResult": {"responseMessages": messages}}, JSON


def evolve(http, server=None, out="run"):
    negotiation = {"max_turns": 3} | ({"mediator": server.side("mediator")} if server else {})
    sides = {"buyer": {"model": "simulated"}, "seller": {"http": http}, "negotiation": negotiation}
    return evoemo.evolve(BRIEF | {"listings": "sample"} | sides, out)


@pytest.mark.parametrize(
    ("name", "mock"), [("OpenAI's Responses", responses), ("Rasa", rasa), ("Dify", dify), ("Dialogflow CX", dialogflow)]
)
def test_each_recipe_keeps_a_conversation_with_its_service(server, monkeypatch, name, mock):
    monkeypatch.setenv("SHOP_TOKEN", "a-token-of-the-shop")
    http = yaml.safe_load(RECIPES[name])["http"]
    with Service(mock) as service:
        played = evolve(http | {"url": service.url + urlsplit(http["url"]).path}, server).transcripts()
    heard = {tuple(move.message for move in one.moves[2::2]) for one in played}
    assert heard == {tuple("\n".join(lines(turn)) for turn in (1, 2, 3))}


@pytest.mark.parametrize(
    ("reply", "body", "headers"),
    [
        (None, b"Goodbye, for 2 days.", {"Content-Type": "text/plain"}),
        (None, "Goodbye, for 2 days.".encode("utf-16"), {"Content-Type": "text/plain; charset=utf-16"}),
        (None, '\ufeff{"reply": "Goodbye, for 2 days."}'.encode(), JSON),
        (None, gzip.compress(b'{"reply": "Goodbye, for 2 days."}'), JSON | {"Content-Encoding": "gzip"}),
        (None, events("Goodbye", ", for ", "2", " days.", "[DONE]"), EVENTS),
        (
            None,
            b'data: {"reply": "Goodbye, "}\r\n\r\n: hi\r\n\r\ndata: ping\r\n\r\ndata: {"reply": "for 2 days."}',
            JSON,
        ),
        (
            "choices.0.delta.content",
            events(*({"choices": [{"delta": {"content": one}}]} for one in ("Goodbye,", " for 2 days.", None)))
            + events({"choices": [], "usage": {}}, "[DONE]"),
            EVENTS,
        ),
        (
            "message.content",
            b'{"message": {"content": "Goodbye, "}}\n{"message": {"content": "for 2 days."}}\n{"done": true}\n',
            {"Content-Type": "application/x-ndjson"},
        ),
    ],
    ids=range(8),
)
def test_the_words_are_the_same_however_they_are_sent(server, reply, body, headers):
    with Service(lambda *_: (200, body, headers)) as service:
        played = evolve({"url": service.url} | ({"reply": reply} if reply else {}), server).transcripts()
    assert {one.moves[-1].message for one in played} == {"Goodbye, for 2 days."}


def test_any_other_field_comes_from_the_last_part_that_has_it():
    def stream(_, __, body):
        price = float(body["price"])
        return 200, events({"t": "I can ", "p": price}, {"t": "do it.", "p": price - 1}, {"p": None}, {}), EVENTS

    with Service(stream) as service:
        body = {"text": "{{ message }}", "price": "{{ price }}"}
        played = evolve({"url": service.url, "body": body, "reply": "t", "price": "p"}).transcripts()
    assert {(one.moves[2].message, one.scenario.price - one.moves[2].price) for one in played} == {("I can do it.", 1)}


def test_a_small_gzip_that_unpacks_to_much_is_refused_in_little_memory(bot):
    bomb = gzip.compress(b" " * 60_000_000)
    with (
        Service(lambda *_: (200, bomb, JSON | {"Content-Encoding": "gzip"})) as service,
        httpx.Client(trust_env=False) as client,
    ):
        assert "sent more than 1 MB" in evolve(bot.side(url=service.url)["http"]).summary()["reason"]
        tracemalloc.start()
        with pytest.raises(TooLarge):
            fetch(client, httpx.Request("POST", service.url, json={}), 60)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 5_000_000


def test_a_self_signed_certificate_stops_at_once_and_can_be_trusted():
    making = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out own.pem -subj /CN=shop -addext"
    subprocess.run([*making.split(), "subjectAltName=IP:127.0.0.1"], check=True, capture_output=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain("own.pem", "key.pem")
    bot = BotServer()
    bot.socket, bot.url = tls.wrap_socket(bot.socket, server_side=True), bot.url.replace("http:", "https:")
    with bot:
        run = evolve(bot.side()["http"])
        assert "self-signed" in run.summary()["reason"] and "seller.http.ca_file" in run.summary()["reason"]
        with pytest.raises(evoemo.InputError, match="names no readable certificate"):
            evoemo.resume(run, {"seller.http.ca_file": "key.pem"})
        assert evoemo.resume(run, {"seller.http.ca_file": "own.pem"}).status == "finished"


def test_https_to_a_plain_server_stops_at_once(bot):
    run = evolve(bot.side(url=bot.url.replace("http:", "https:"))["http"])
    assert "Start seller.http.url with http://" in run.summary()["reason"]


@pytest.mark.parametrize("scheme", ["http", "socks5", "socks"])
def test_a_proxy_is_never_used_for_a_loopback_address(bot, monkeypatch, scheme):
    with BotServer() as proxy:
        use_proxy(monkeypatch, f"{scheme}://127.0.0.1:{proxy.server_port}")
        assert evolve(bot.side()["http"]).status == "finished" and not proxy.requests


def test_nor_is_it_for_a_model_on_loopback(bot, server, monkeypatch):
    with BotServer() as proxy:
        use_proxy(monkeypatch, f"http://127.0.0.1:{proxy.server_port}")
        assert evolve(bot.side(prose=True)["http"], server).status == "finished" and not proxy.requests


def test_any_other_address_goes_through_the_proxy_or_is_told_why_it_cannot(bot, monkeypatch):
    use_proxy(monkeypatch, f"127.0.0.1:{bot.server_port}")
    http = bot.side(url="http://shop.invalid/chat")["http"]
    assert evolve(http).status == "finished" and {*bot.paths} == {"http://shop.invalid/chat"}
    use_proxy(monkeypatch, f"socks://me:hunter2@127.0.0.1:{bot.server_port}")
    with pytest.raises(evoemo.InputError, match=r"Add shop\.invalid to NO_PROXY") as refusal:
        evolve(http, out="other")
    assert "hunter2" not in str(refusal.value)


def use_proxy(monkeypatch, address):
    for name in ("http_proxy", "https_proxy", "no_proxy", "all_proxy"):
        monkeypatch.setenv(name, "")  # so that it is put back
        monkeypatch.delenv(name)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setenv("ALL_PROXY", address)
