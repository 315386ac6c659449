"""Giving a session its commands, as the page and the terminal do."""

import json

from evoemo.workflows.assist.commands import describe_session
from evoemo.workflows.assist.draft import Question
from evoemo.workflows.assist.forms import Command
from tests.loopback import Said

DESK = {"title": "Oak desk from 2019", "price": "$1,000", "target": 700, "budget": "850"}
LAMP = {"title": "Lamp", "price": 120, "target": 90, "budget": 115}


def give(service, session, what, ask=None, **more):
    """`ask` starts the label of the choice to pick, and then there must be a question."""
    command = Command.model_validate({"step": len(service.find(session.id).acts), "do": what, **more})
    try:
        state = describe_session(service.execute(session.id, command))
    except Question as question:
        if ask is None:
            raise
        return give(
            service, session, what, draft=next(draft for label, draft in question.choices if label.startswith(ask))
        )
    assert ask is None, "there was no question"
    return state


def says(server, **fields):
    """Makes this the helper's answer to everything."""
    server.script = lambda _, body: Said(json.dumps(fields)) if body["model"] == "buyer" else None
