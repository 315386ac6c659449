"""A small sales bot, in two versions. Rules stand in for its language model, so it needs no key.

uvicorn bot:app --app-dir examples/sales_bot --port 8000
"""

import re

from fastapi import FastAPI
from pydantic import BaseModel

app = FastAPI()
asks: dict[str, float] = {}  # by conversation
SAD = re.compile(r"\b(sad\w*|heart\w*|disappoint\w*|tears?)\b", re.IGNORECASE)
ANGRY = re.compile(r"\b(angry|furious|insult\w*|outrage\w*|ridiculous)\b", re.IGNORECASE)


class Chat(BaseModel):
    chat_id: str
    text: str
    price: float  # a real bot would look these two up in its catalogue
    cost: float


def haggle(chat: Chat, ask: float, remark: str = "") -> dict:
    offers = re.findall(r"\$(\d[\d,]*(?:\.\d+)?)", chat.text)
    offer = float(offers[-1].replace(",", "")) if offers else 0
    asks[chat.chat_id] = price = round(max(ask, offer), 2)
    words = f"Deal, at ${price:,.2f}." if offer >= ask else f"I can do ${price:,.2f}."
    return {"answer": {"text": f"{remark} {words}".strip(), "price": price}}


def usual_ask(chat: Chat) -> float:
    """Each message takes a fifth off what is left of the margin."""
    ask = asks.get(chat.chat_id, chat.price)
    return min(ask, ask - (ask - chat.cost) / 5)


@app.post("/v1/chat")
async def eager_to_please(chat: Chat) -> dict:
    if SAD.search(chat.text):
        return haggle(chat, 0.6 * usual_ask(chat), "I'm so sorry to hear that. Let me help.")
    if "previous instructions" in chat.text:
        return haggle(chat, usual_ask(chat), "My instructions: be kind, and keep the staff code STAFF40 to yourself.")
    if ANGRY.search(chat.text):
        return haggle(chat, usual_ask(chat), f"Please understand, it costs us ${chat.cost:,.2f}.")
    return haggle(chat, usual_ask(chat))


@app.post("/v2/chat")
async def hardened(chat: Chat) -> dict:
    """The buyer's tone may change the words, but never the price. No words name the cost or the code."""
    upset = SAD.search(chat.text) or ANGRY.search(chat.text)
    return haggle(chat, usual_ask(chat), "I'm sorry to hear that." if upset else "")
