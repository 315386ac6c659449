"""How often code reads a real seller's message rightly, asks the person, or is wrong without asking.

`seller_messages.csv` names messages of CraigslistBargain by their place in its files, and holds none of their text. The
prices that stood before each, and its label, are model-labelled. A label is the ask after the message, or accept, walk
or unclear. The reader was tuned on `validation`, and never on `test`. With `--list`, misread `validation` messages are
printed.

`hard_messages.csv` has 200 model-written and model-labelled messages, on which the reader was never tuned either.
Whoever adds a clause for one of them must write new ones.
"""

import csv
import json
import sys
from collections import Counter
from pathlib import Path

from scipy.stats import binomtest

from evoemo.market.sources import corpus_files
from evoemo.workflows.assist.draft import Draft
from evoemo.workflows.assist.position import Position
from evoemo.workflows.assist.reading import read_message
from evoemo.workflows.assist.real import question_about

OUTCOMES = ("right", "asks", "silently wrong")


def labelled(part):
    """Each message of one file, with where the prices stood and its label."""
    (path,) = (path for path in corpus_files(download=True) if path.stem == part)
    dialogues = json.loads(path.read_text())
    with Path(__file__).with_name("seller_messages.csv").open(newline="") as file:
        for row in (row for row in csv.DictReader(file) if row["file"] == part):
            dialogue = dialogues[int(row["dialogue"])]
            item = next(side["item"] for side in dialogue["scenario"]["kbs"] if side["personal"]["Role"] == "seller")
            prices = (item["Price"], float(row["ask"]), float(row["bid"]) if row["bid"] else None)
            at = Position(*prices, row["bid_is_last"] == "1", " ".join([item["Title"], *item["Description"]]))
            yield dialogue["events"][int(row["event"])]["data"], at, row["label"]


def hard():
    with Path(__file__).with_name("hard_messages.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            prices = (float(row[name]) if row[name] else None for name in ("listed", "ask", "bid"))
            yield row["message"], Position(*prices, row["bid_is_last"] == "1", row["title"]), row["label"]


def outcome(message, at, label):
    reading = read_message(message, at)
    if not reading.sure:
        return "asks"
    return "right" if label == f"{(*reading.prices, at.ask)[0]:g}" else "silently wrong"


def choices(message, at):
    """Those of the page's own question, as labels."""
    question = question_about(read_message(message, at), Draft(), at, at.listed)
    return [f"{draft.price:g}" if draft.action == "offer" else draft.action for _, draft in question.choices]


def report(name, cases):
    counts = Counter(outcome(*case) for case in cases)
    interval = binomtest(counts["silently wrong"], len(cases)).proportion_ci(method="wilson")
    shares = ", ".join(f"{one} {counts[one]} ({counts[one] / len(cases):.1%})" for one in OUTCOMES)
    print(f"{name}, {len(cases)} messages: {shares} [{interval.low:.1%}, {interval.high:.1%}]")
    asked = [(label, choices(message, at)) for message, at, label in cases if outcome(message, at, label) == "asks"]
    endings = sum(label in ("accept", "walk") for label, _ in asked)
    print(f"  Of the questions, {endings} were about a real ending.", end=" ")
    print(f"The first choice was right in {sum(label == offered[0] for label, offered in asked)}.")
    among = [label in offered for label, offered in asked if label != "unclear"]
    print(f"  The right answer was a choice in {sum(among)} of the {len(among)} with one.")


if __name__ == "__main__":
    for part in ("validation", "test"):
        cases = [*labelled(part)]
        report(part, cases)
        report(f"{part}, after an offer", [case for case in cases if case[1].bid_is_last])
    report("hard", [*hard()])
    for message, at, label in labelled("validation") if "--list" in sys.argv else ():
        if outcome(message, at, label) != "right" and label not in ("accept", "walk"):
            print(f"{outcome(message, at, label)}: {message!r}, ask {at.ask:g}, bid {at.bid}, label {label}")
