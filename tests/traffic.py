"""Conversations for a live study, with made-up suppliers."""

import random
import sqlite3
from contextlib import closing
from pathlib import Path

from evoemo.policy import baselines


def share_of(liked):
    return lambda shown, _: shown.count(liked) / len(shown)


def converse(study, name, turns=3, **start):
    """The emotions that it showed."""
    mood = study.start(name, **start)
    shown = [mood.emotion]
    while len(shown) < turns:
        mood.advance()
        shown.append(mood.emotion)
    return shown


def play(study, names, reward_of, seed=0, turns=3):
    """`reward_of` takes the emotions and a generator. It returns None for a conversation that never ends."""
    rng = random.Random(seed)
    for name in names:
        if (reward := reward_of(converse(study, name, turns), rng)) is not None:
            study.finish(name, reward)
            study.learn()
    return study.summary()


def rows(folder, query, *values):
    with closing(sqlite3.connect(f"{folder}/live.sqlite")) as connection, connection:
        return connection.execute(query, values).fetchall()


def policy_file(name="fear"):
    Path("best.json").write_text(baselines()[name].model_dump_json())
    return "best.json"
