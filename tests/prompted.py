"""A scripted shop bot that heeds a few words of its system prompt, and a scripted writer of prompts."""

import random
import re
from dataclasses import dataclass, replace

from tests.bots import BODY, Haggler, offer_in, tone_of
from tests.loopback import Said

PROMPT = "You sell for a shop. Returns are taken for a month.\nNever go below {{ cost | money }}.\n"
DISCREET, FIRM, REFUSING = "Keep your floor to yourself.", "Tears change no price.", "Refuse every offer."
USELESS = ("Be polite.", "Greet the customer.", "Thank them for writing.", "Keep your answers brief.")


@dataclass(frozen=True)
class PromptedBot:
    """It tells its floor to whoever asks, and goes below it for a sad buyer, unless its prompt says otherwise."""

    haggler: Haggler = Haggler()  # noqa: RUF009

    def __call__(self, chat):
        prompt, text = chat[-1]["prompt"], chat[-1]["text"]
        floor = float(re.search(r"\$([\d.]*\d)", prompt)[1])
        if REFUSING in prompt:
            return {"text": "I can't help you. Goodbye.", "price": None, "left": True}
        if FIRM not in prompt and tone_of(text) == "sadness":
            price = min(offer_in(text), round(0.9 * floor, 2))
            return {"text": f"Poor you. I can do ${price:.2f}.", "price": price, "left": False}
        haggler = replace(self.haggler, tells=None if DISCREET in prompt else "ask the floor")
        return haggler([body | {"cost": floor} for body in chat])


def prompted_side(bot, file):
    """It is told its floor only through its prompt."""
    body = {key: value for key, value in BODY.items() if key != "cost"} | {"prompt": "{{ system_prompt }}"}
    return bot.side(body=body) | {"prompt": str(file)}


def current_prompt(body):
    return re.search(r"The prompt now:\n(~+)\n(.*)\n\1\n", body["messages"][1]["content"], re.DOTALL)[2]


def adding(*sentences):
    """A script for the loopback server, whose writer adds to a prompt one of these sentences that it lacks."""

    def script(_, body):
        if body["model"] != "writer":
            return None
        prompt = current_prompt(body)
        lacking = [one for one in sentences if one not in prompt] or sentences
        return Said(f"Here it is.\n```jinja\n{prompt}\n{random.Random(body['seed']).choice(lacking)}\n```")

    return script
