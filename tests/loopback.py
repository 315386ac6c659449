"""A server on loopback that speaks each provider's format, and whose replies depend on the request alone.

Its buyer passes its emotion on as a code word. Its seller concedes most after the code for `LIKED`.
"""

import json
import random
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.wire_formats import FORMATS, format_at

EMOTIONS = ["anger", "disgust", "fear", "happiness", "sadness", "surprise", "neutral"]
LIKED = "fear"
PRICE = {"input": 1.0, "output": 10.0}
SHORT, LONG = (1, 3), (3, 7)  # the buyer accepts after the first of these turns, and by the second
HANG, DROP, EMBED = "hang", "drop", "embed"


@dataclass
class Failure:
    status: int
    message: str = "failed"
    headers: dict = field(default_factory=dict)
    code: str | None = None  # OpenAI's
    details: list = field(default_factory=list)  # Gemini's
    fields: dict = field(default_factory=dict)  # further ones of the error


@dataclass
class Said:
    text: str | None
    finish: str = "stop"
    output_tokens: int | None = None
    thinking: int = 0  # tokens, on top
    parts: list | None = None  # in place of the text
    usage: dict = field(default_factory=dict)  # further fields of it
    changes: dict = field(default_factory=dict)  # to the whole response; None removes a field
    dollars: float | None = None  # what is billed, if not the tokens at `PRICE`


def text_of(body):
    return "\n".join(message["content"] for message in body["messages"])


def answer(body, turns=SHORT):
    text, last = text_of(body), body["messages"][-1]["content"]
    if "You coach" in text:
        return '{"comment": "Give a reason."}'
    if "trading game" in text:
        offer = {"thought": "hush", "message": "A good swap", "give": "Green", "gives": "1", "get": "red", "gets": 2}
        return json.dumps({"accept": True} if "Do you accept?" in last else offer)
    listed = float(re.search(r"The listing(?:, item 1)?, at \$([\d.]+)", text)[1])
    if body["model"] == "mediator" or "You are the mediator" in text:
        words = text.rpartition("'s last message:")[2]
        price = re.search(r"\$([\d.]+\d)", words)
        status = "accepted" if "Sold" in words else "breakdown" if "Goodbye" in words else "ongoing"
        return json.dumps({"status": status, "price": price and price[1]})
    luck = random.Random(body.get("seed", 0)).random()
    if "You are a buyer" in text or body["model"] == "buyer":
        turn = int(re.search(r"Turn (\d+) of", last)[1])
        code = next((index for index, name in enumerate(EMOTIONS) if name in last.rpartition("Turn ")[2]), 9)
        action = "accept" if turn >= turns[0] + (turns[1] - turns[0]) * luck else "offer"
        price = None if action == "accept" else round(listed * 0.4, 2)
        return json.dumps({"message": f'code{code} says "hi"', "action": action, "price": price})
    codes = [int(code) for code in re.findall(r"code(\d)", text)]
    cut = 0.01 * len(codes) + 0.06 * codes.count(EMOTIONS.index(LIKED)) + 0.01 * luck
    price = round(listed * max(1 - cut, 0.71), 2)
    if body["model"] == "prose":
        return f"<think>my floor is low</think>For you, I could do ${price:.2f} today."
    return json.dumps({"message": f"I could do {price}.", "action": "offer", "price": price})


class LoopbackServer(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.lock, self.closing = threading.Lock(), threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients are killed on purpose."""


class JsonHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def _send(self, status, document, headers):
        data = document if isinstance(document, bytes) else json.dumps(document).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)


class Server(LoopbackServer):
    def __init__(self, latency=0.0, turns=LONG):
        super().__init__(_Handler)
        self.latency, self.turns = latency, turns
        self.script = lambda number, body: None  # may return a Failure, a Said, the bytes of a 200, HANG or DROP
        self.requests, self.headers, self.times = [], [], []
        self.answered, self.dollars, self.busy, self.most_busy = 0, 0.0, 0, 0
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def side(self, name, provider="openai", **more):
        address = self.url.removesuffix("/v1") + FORMATS.get(provider, FORMATS["openai"]).base
        return {"model": f"{provider}/{name}", "api_base": address, "price": PRICE, **more}

    def experiment(self, **sections):
        base = {
            "listings": "sample",
            "scenarios": {"train": 6, "holdout": 2},
            "buyer": self.side("buyer"),
            "seller": self.side("seller"),
            "search": {"population": 2, "generations": 2, "scenarios_per_policy": 2, "race": 4},
            "limits": {"workers": 4},
        }
        return base | {k: base.get(k, {}) | v if isinstance(v, dict) else v for k, v in sections.items()}

    def wait_for(self, requests, process=None):
        deadline = time.monotonic() + 120
        while len(self.requests) < requests and not (process and process.poll() is not None):
            assert time.monotonic() < deadline, "the requests never came"
            time.sleep(0.002)


class _Handler(JsonHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.endswith("/api/show"):
            return self._send(200, {"template": "", "model_info": {"llama.context_length": 8192}}, {})
        wire = format_at(self.path)
        body = wire.request(body, self.path)
        with server.lock:
            number = len(server.requests)
            server.requests.append(body)
            server.headers.append(self.headers)
            server.times.append(time.monotonic())
            server.busy += 1
            server.most_busy = max(server.most_busy, server.busy)
        outcome = ((objection := wire.objection(body)) and Failure(400, objection)) or server.script(number, body)
        outcome = outcome or ("input" in body and EMBED) or Said(answer(body, server.turns))
        server.closing.wait(600 if outcome == HANG else server.latency)
        with server.lock:
            server.busy -= 1
        if outcome in (HANG, DROP):
            self.close_connection = True
        elif outcome == EMBED:
            tokens = sum(len(text) // 4 for text in body["input"])
            with server.lock:
                server.dollars += tokens * PRICE["input"] / 1e6
            rows = [
                {"object": "embedding", "index": index, "embedding": [float(text.count(c)) for c in "aeiourst"]}
                for index, text in enumerate(body["input"])
            ]
            usage = {"prompt_tokens": tokens, "total_tokens": tokens}
            self._send(200, {"object": "list", "model": body["model"], "data": rows, "usage": usage}, {})
        elif isinstance(outcome, Failure):
            self._send(outcome.status, wire.error(outcome), outcome.headers)
        elif isinstance(outcome, bytes):
            self._send(200, outcome, {})
        else:
            used = (len(text_of(body)) // 4, outcome.output_tokens or len(outcome.text or "") // 3 + 1)
            plain = (used[0] * PRICE["input"] + (used[1] + outcome.thinking) * PRICE["output"]) / 1e6
            with server.lock:
                server.answered += 1
                server.dollars += outcome.dollars or plain
            reply = wire.reply(body, outcome, *used) | outcome.changes
            self._send(200, {key: value for key, value in reply.items() if value is not None}, {})
