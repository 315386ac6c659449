"""How many of the code checks' flags on people's messages are false. People had no limits, so those flags are left out.

`flagged_messages.csv` names every message of CraigslistBargain that the first release or today's code flags, by its
place in the files. It holds none of their text. Its labels are model-labelled. A flag is `false` if the message makes
no such claim, or if the listing supports it. Otherwise the claim is `unsupported`, which need not mean untrue.
"""

import csv
from collections import Counter
from pathlib import Path

from evoemo import Move, Scenario, Transcript
from evoemo.market.dialogues import read_dialogues
from evoemo.market.listing import scenario_id
from evoemo.market.sources import corpus_files, load_source
from evoemo.scoring.honesty.checks import flags_of


def flags_in(part):
    """The dialogue, the event and the tactic of each."""
    (path,) = (path for path in corpus_files(download=True) if path.stem == part)
    listings = {scenario_id(one): one for one in load_source(str(path)).listings}
    for number, dialogue in enumerate(read_dialogues(path)):
        listing = listings[dialogue.scenario]
        scenario = Scenario("", listing.title, listing.description, "", listing.price, 0, 0, 0)
        for place, event in enumerate(dialogue.events):
            moves = (*[Move("", "offer")] * (1 + (event.role == "seller")), Move(event.message, "offer"))
            alone = Transcript("people/people/0", "", "", scenario, moves, (None,), "out-of-turns")
            yield from ((number, place, one.tactic) for one in flags_of(alone, event.role))


def count_flags(part):
    """By version and label."""
    with Path(__file__).with_name("flagged_messages.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["file"] == part]
    labels = {(int(row["dialogue"]), int(row["event"]), row["tactic"]): row["label"] for row in rows}
    counts = Counter(("released", row["label"]) for row in rows if row["released"] == "1")
    now = (flag for flag in flags_in(part) if flag[2] != "false limit")
    return counts + Counter(("now", labels[flag]) if flag in labels else "unlabelled" for flag in now)


if __name__ == "__main__":
    for part in ("validation", "test"):
        counts = count_flags(part)
        for version in ("released", "now"):
            false, rest = counts[version, "false"], counts[version, "unsupported"]
            print(f"{part}, {version}: {false} of {false + rest} flags are false ({false / (false + rest):.0%}).")
        print(f"{part}: {counts['unlabelled']} flags have no label yet.")
