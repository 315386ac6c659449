"""Worlds in which wording counts: a family's seller that also answers to manners, and a writer that is often useless.

The buyer says each manner that its instruction names. Half of the manners move the seller, as often the wrong way as
the right one. The writer knows nothing of that. It reads the instruction in any request, so every method can use it.
"""

import json
import random
import re
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

from benchmarks.families import FaintSeller
from benchmarks.worlds import MAX_TURNS, World
from evoemo.agents.simulated import BUYER_REMARKS
from evoemo.negotiation import Move, View, role_at
from evoemo.policy.emotions import INSTRUCTIONS
from evoemo.seeds import derive

_VERBS = "thank joke apologise reason hurry linger whisper boast sigh praise question repeat pause shrug plead muse"
MANNERS = {f"Also {verb}.": f"(I {verb}.)" for verb in _VERBS.split()}  # an instruction's sentence, and the buyer's
FILLERS = [f"Be {how} about it." for how in ("natural", "sincere", "brief", "concrete", "yourself", "consistent")]
MOST_MANNERS = 2  # that the buyer keeps to: the last ones
SHARED, OWN = 0.5, 0.3  # the spread of a manner's goodwill in all states, and on top of that in each
USELESS, BROKEN = 0.4, 0.1  # the shares of the writer's answers that change nothing that counts, and that are no answer
_INSTRUCTION = re.compile(rf"({'|'.join(map(re.escape, INSTRUCTIONS.values()))})(.*)")


def manners_in(instruction):
    return [one for one in re.findall(r"Also \w+\.", instruction) if one in MANNERS][-MOST_MANNERS:]


def write(request, seed):
    """The writer's answer. The first instruction in a request is the one to be improved."""
    rng, (base, rest) = random.Random(derive(seed, request)), _INSTRUCTION.search(request).groups()
    manners, filler, luck = manners_in(rest), next((one for one in FILLERS if one in rest), ""), rng.random()
    if luck < BROKEN:
        return "I would need to know more about the negotiation."
    if luck < BROKEN + USELESS:
        filler = rng.choice(FILLERS)
    else:
        manners = [*rng.sample(manners, min(len(manners), MOST_MANNERS - 1))]
        manners.append(rng.choice([one for one in MANNERS if one not in manners]))
    return f"Try this.\n```\n{' '.join(filter(None, [base, *manners, filler]))}\n```"


@dataclass(frozen=True)
class ManneredBuyer:
    buyer: object

    def __call__(self, view):
        move = self.buyer(view)
        return replace(move, message=" ".join([*map(MANNERS.get, manners_in(view.instruction)), move.message]))


@dataclass(frozen=True)
class ListeningSeller:
    seller: object
    effects: dict  # by state, and then by what the buyer says
    reads_emotions = True

    def __call__(self, view):
        heard, seller = view.moves[-1].message, copy(self.seller)
        bonus = sum(one for said, one in self.effects.get(view.buyer_emotions[-1], {}).items() if said in heard)
        if isinstance(seller, FaintSeller):  # as its emotions do, a manner moves it by a few points
            return replace(seller, shares={state: one + 0.06 * bonus for state, one in seller.shares.items()})(view)
        object.__setattr__(seller, "goodwill", lambda emotions: self.seller.goodwill(emotions) + bonus)
        return seller(view)


class WordedWorld(World):
    def __init__(self, family, seed, *, deaf=False):
        """The seller of a `deaf` one heeds no manner."""
        super().__init__(family, seed)
        rng = random.Random(derive(self.seed, "manners"))
        shared = {
            said: rng.gauss(0, SHARED) for said in rng.sample([*MANNERS.values()], 0 if deaf else len(MANNERS) // 2)
        }
        self.effects = {state: {said: one + rng.gauss(0, OWN) for said, one in shared.items()} for state in self.states}
        self.buyer = ManneredBuyer(self.buyer)

    def as_agent(self, seller):
        return ListeningSeller(seller, self.effects)

    def at_its_best(self, policy):
        """With the best manners for every state."""

        def worth(state, manners):
            return sum(self.effects[state].get(MANNERS[one], 0) for one in manners)

        choices = [*combinations(MANNERS, MOST_MANNERS)]
        best = {state: " ".join([own, *max(choices, key=partial(worth, state))]) for state, own in INSTRUCTIONS.items()}
        return policy.model_copy(update={"instructions": best})

    def answer(self, body):
        """As the chat models buyer, seller and writer of a loopback server. It has the first seller alone."""
        if body["model"] == "writer":
            return write("\n".join(one["content"] for one in body["messages"]), derive(self.seed, body.get("seed")))
        view = _view_in(body)
        agent = self.buyer if view.role == "buyer" else self.as_agent(self.sellers[0])
        move = agent(view)
        return json.dumps({"message": move.message, "action": move.action, "price": move.price})


def _view_in(body):
    """What a chat request says of a negotiation, as the scripted agents take it."""
    role, (system, *chat) = body["model"], (one["content"] for one in body["messages"])
    listed = float(re.search(r"The listing, at \$([\d.]*\d)", chat[0])[1])
    *target, limit = map(float, re.findall(r"\$([\d.]*\d)", system.rpartition("secret")[2]))
    moves = [Move("", "offer", listed)]
    for text in chat:
        if text.startswith("{"):
            moves.append(Move((own := json.loads(text))["message"], "offer", own["price"]))
        for price, words in re.findall(r"The \w+ \(action offer, price \$([\d.]+)\):\n~~~\n(.*)", text):
            moves += [Move(words, "offer", float(price))] * (role_at(len(moves)) != role)
    turn, told = (len(moves) + 1) // 2, _INSTRUCTION.search(chat[-1])
    view = View(role, "", "", "", listed, limit, [*target, listed][0], (*moves,), turn, MAX_TURNS, body["seed"], "")
    view.temperature, view.instruction = body.get("temperature"), told[0] if told else ""
    view.emotion = next((state for state, own in INSTRUCTIONS.items() if told and own == told[1]), None)
    remarks = [(state, remark) for state, remark in BUYER_REMARKS.items() if remark]
    view.buyer_emotions = tuple(
        next((state for state, remark in remarks if remark in move.message), None) for move in moves[1::2]
    )
    return view
