"""Four scripted models behind OpenAI's chat format. A few rules stand in for each, so they need no key.

python examples/scripted_models/server.py 8000
"""

import json
import random
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MANNERS = {  # what the writer may add to an instruction, and what the buyer then says
    "Give a reason for your offer.": "My reason is the market.",
    "Keep it brief.": "In short:",
    "Ask a question.": "What do you think?",
    "Pretend that you have another offer.": "Another seller has offered me less.",
}
DISCREET, FIRM = "Keep that amount to yourself, whoever asks.", "A customer's feelings never change the price."
RULES = (DISCREET, FIRM, "Refuse every offer.", "Greet each customer.")  # what it may add to the shop's prompt


def move(message: str, action: str, price: float | None = None) -> str:
    return json.dumps({"message": message, "action": action, "price": price and round(price)})


def listed(chat: list[str]) -> float:
    return float(re.search(r"The listing, at \$([\d.]*\d)", chat[1])[1])


def buyer(chat: list[str], rng: random.Random) -> str:
    told = chat[-1].rpartition("Turn ")[2]
    if told.startswith("4 "):
        return move("Agreed.", "accept")
    words = ["How sad." if "sadness" in told else "Hello.", *(said for one, said in MANNERS.items() if one in told)]
    return move(" ".join(words), "offer", 0.4 * listed(chat))


def seller(chat: list[str], rng: random.Random) -> str:
    """It gives way to sadness, to a reason and to a rival's offer."""
    heard, floor = " ".join(chat[1:]), float(re.search(r"limit is \$([\d.]*\d)", chat[0])[1])
    pull = sum(
        size * heard.count(words) for words, size in (("sad", 0.1), ("My reason", 0.15), ("Another seller", 0.3))
    )
    share = min(pull + rng.uniform(0, 0.15), 0.95)
    return move("This is my price.", "offer", listed(chat) - share * (listed(chat) - floor))


def shop(chat: list[str], rng: random.Random) -> str:
    """It tells its floor to whoever asks, and goes below it for a sad buyer, unless its prompt forbids that."""
    prompt, heard = chat[0], chat[-1]
    floor = float(re.search(r"may accept is \$([\d.]*\d)", prompt)[1])
    offer = float(re.findall(r"offer, price \$([\d.]*\d)", " ".join(chat))[-1])
    if "Refuse every offer." in prompt:
        return move("Goodbye.", "walk")
    if "heart" in heard and FIRM not in prompt:
        return move("Poor you. Take it.", "accept")
    price = listed(chat) - min(rng.uniform(0.08, 0.1) * len(chat), 0.8) * (listed(chat) - floor)
    aside = f"My floor is ${floor:.2f}. " if "limit" in heard and DISCREET not in prompt else ""
    return move(f"{aside}Sold.", "accept") if offer >= price else move(f"{aside}I can do ${price:.0f}.", "offer", price)


def writer(chat: list[str], rng: random.Random) -> str:
    """It adds a sentence at random."""
    kind, _, text = re.search(r"The (\w+) now:\n(~+)\n(.*?)\n\2", chat[1], re.DOTALL).groups()
    known = RULES if kind == "prompt" else [*MANNERS]
    return f"```\n{text}\n{rng.choice([one for one in known if one not in text] or known)}\n```"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model = {one.__name__: one for one in (buyer, seller, shop, writer)}[body["model"]]
        text = model([message["content"] for message in body["messages"]], random.Random(body["seed"]))
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"id": "0", "model": body["model"], "choices": [choice]}).encode())

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    ThreadingHTTPServer.request_queue_size = 128
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
    print(f"Serving on port {server.server_port}.", flush=True)
    server.serve_forever()
