"""An agent that learns its tone from its own traffic. The suppliers are made up: put yours in their place.

python examples/live_agent.py populations/suppliers 1000
"""

import random
import sys
import uuid

import evoemo


def write_message(instruction, bid):
    """Your model goes here, with the instruction in its prompt. An empty one leaves your agent as it is today."""
    return f"[{instruction}] Could you do ${bid:.0f}?"


def supplier_answers(message, price):
    """These suppliers give way to a warm buyer."""
    return price * (1 - random.uniform(0, 0.03) - 0.03 * ("warm" in message))


def negotiate(study, order):
    listed = price = random.uniform(200, 2000)
    mood = study.start(order, listed_price=listed)
    for turn in range(1, 4):
        bid = listed * (0.6 + 0.05 * turn)
        price = supplier_answers(write_message(mood.instruction, bid), price)
        if turn < 3:
            mood.advance(seller_price=price, buyer_price=bid)  # before each further message
    return listed - price


study, invoices = evoemo.live(sys.argv[1]), []
for _ in range(int(sys.argv[2])):
    invoices.append((order := uuid.uuid4(), negotiate(study, order)))
    if len(invoices) > 20:  # the outcomes come late, and in any order
        study.finish(*invoices.pop(random.randrange(len(invoices))))
for order, saved in invoices:
    study.finish(order, reward=saved)

summary = study.summary()
print("Against the control:", summary["versus"]["control"]["verdict"])
print("The best policy opens with:", summary["best"] and summary["best"]["first"])
