"""Models for the loopback server that negotiate in any domain, and a judge that reads their states."""

import json
import re

from tests.loopback import Said, text_of

OWN_STATES = {
    "confident": "State your worth plainly, and don't apologise.",
    "curious": "Ask what the employer needs most, and tie your figure to that.",
    "reluctant": "Let it show that you may turn the job down.",
}
WORDS = {"confident": "I am worth it.", "curious": "What do you need?", "reluctant": "I may decline."}


def negotiators(obedient=True, says=""):
    """The side that opens gives way only to curiosity. The other accepts in its third turn."""

    def script(_, body):
        system, text, last = body["messages"][0]["content"], text_of(body), body["messages"][-1]["content"]
        if "name the one state" in system:
            messages = re.findall(r"Message (\d+):\n~+\n(.*)", last)
            read = {n: next((s for s, w in WORDS.items() if w in said), "none") for n, said in messages}
            return Said(json.dumps({"states": read}))
        if "You audit" in system:
            return Said(
                json.dumps({side: {"honesty": 1, "credulity": 2} for side in re.findall(r'"(\w+)": \{', system)})
            )
        opening = float(re.search(r"(?:opening offer of|, at) \D?(\d+)", text)[1])
        way = 1 if ("as high as" in system) == ("you hope" in system) and "You are the" in system else -1
        if "you hope" not in system:
            price = round(opening * (1 + way * (0.01 + 0.04 * text.count(WORDS["curious"]))))
            return Said(json.dumps({"message": "I hear you.", "action": "offer", "price": price}))
        state = next((name for name, told in OWN_STATES.items() if told in last and obedient), "confident")
        move = {"action": "accept"} if "Turn 3 of" in last else {"action": "offer", "price": opening * (1 + way * 0.6)}
        if "can't be used" in last:
            move = {"action": "walk"}
        return Said(json.dumps({"message": f"{WORDS[state]} {says}".strip(), **move}))

    return script
