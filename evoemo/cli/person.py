"""The commands for a person who negotiates: the page, and the same in the terminal."""

import os
import sys
import webbrowser
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from evoemo.cli.arguments import RunOrExperiment, SessionFolder, SetOptions, overrides
from evoemo.cli.session import TerminalSession
from evoemo.cli.terminal import draw, say
from evoemo.errors import InputError
from evoemo.results.document import Table
from evoemo.storage.folder import sole_writer
from evoemo.text import one_line
from evoemo.workflows.assist.commands import outline_session
from evoemo.workflows.assist.config import load_config
from evoemo.workflows.assist.forms import Command, SessionForm, read_form
from evoemo.workflows.assist.registry import KINDS, replay
from evoemo.workflows.assist.rules import SessionRules
from evoemo.workflows.assist.service import ASSISTED, open_service
from evoemo.workflows.assist.session import delete_session, load_sessions
from evoemo.workflows.assist.turns_export import TURNS_FILE, write_turns
from evoemo.workflows.assist.workflow import Assistance


def serve(
    run: RunOrExperiment = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8765,
    study: Annotated[bool, Option("--study", help="Assign the modes in counterbalanced order.")] = False,
    out: SessionFolder = None,
    changes: SetOptions = None,
) -> None:
    from evoemo.web import server

    with closing(server.listen(port)) as listener:
        from evoemo.web.app import app_for

        config = load_config(run, overrides(changes))
        with open_service(out or ASSISTED, config, study=study) as service:
            say(f"Helper: {config.experiment.buyer.label}. Other side: {config.opponent}.")
            say(f"Negotiations are kept in {out or ASSISTED}. Ctrl-C stops the server, and loses nothing.")
            if study:
                say(f"Participants don't see the results. Get them at any time with: evoemo summary {out or ASSISTED}")
            app = app_for(service)
            _announce(server.address_of(listener))
            server.serve(app, listener)


def _announce(address: str) -> None:
    say(f"Open {address}", "bold")
    # With no desktop, Python would start a text browser in this terminal.
    if sys.stdout.isatty() and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()):
        webbrowser.open(address)


def negotiate(
    run: RunOrExperiment = None,
    kind: Annotated[str, Option(help="practice, real, chips, or watch: a model on each side.")] = "practice",
    title: Annotated[str | None, Option(help="Default: the source's first listing.")] = None,
    price: str | None = None,
    target: str | None = None,
    budget: str | None = None,
    policy: Annotated[str | None, Option(help="A run's name, or a baseline. Default: the run's.")] = None,
    mode: Annotated[str, Option(help="advisor, coach, delegate or none.")] = "advisor",
    veto: Annotated[float, Option(help="Seconds in which to stop the delegate.")] = 5,
    participant: Annotated[str | None, Option(help="In a study: assigns the mode.")] = None,
    earlier: Annotated[str | None, Option("--continue", metavar="ID", help="Go on with this one.")] = None,
    reopen: Annotated[str | None, Option(metavar="ID", help="Go on with this one, which has ended.")] = None,
    delete: Annotated[str | None, Option(metavar="ID", help="Delete this one.")] = None,
    listing_all: Annotated[bool, Option("--list", help="List all negotiations and games, with their IDs.")] = False,
    out: SessionFolder = None,
    changes: SetOptions = None,
) -> None:
    if listing_all:
        return _list_sessions(out or ASSISTED)
    if delete:
        return _delete(out or ASSISTED, delete)
    config = load_config(run, overrides(changes))
    form: dict[str, Any] = {"kind": kind, "policy": policy, "mode": mode, "veto": veto, "participant": participant}
    form |= {"title": title, "price": price, "target": target, "budget": budget}
    given = {name: value for name, value in form.items() if value is not None}
    rules = KINDS.get(given["kind"], SessionRules)
    if rules.unattended:
        given |= {"mode": "delegate", "veto": 0}
    if rules.needs_listing and not {"title", "price"} & given.keys():
        listing = config.listings[0]
        own = {name: getattr(listing, name) for name in ("title", "description", "price", "target", "budget")}
        given = own | ({"target": None} if "budget" in given else {}) | given
    opening = read_form(SessionForm, given, "negotiate", config.domain)
    with open_service(out or ASSISTED, config, study=bool(opening.participant)) as service:
        name = reopen or earlier
        session = service.find(name, opening.participant or None) if name else service.start(opening)
        if reopen:
            session = service.execute(session.id, Command(step=len(session.acts), do="reopen"))
        TerminalSession(service, session, sys.stdin).run()


def _delete(path: Path, name: str) -> None:
    if not (session := load_sessions(path).get(name)):
        raise InputError(f"{path} has no negotiation or game {one_line(name, 40)}. --list shows their IDs.")
    with sole_writer(path):
        delete_session(path, session)
        if (path / TURNS_FILE).exists():
            write_turns(path, load_sessions(path).values())
    say(f"Deleted {one_line(replay(session).title)}.")


def _list_sessions(path: Path) -> None:
    outlines = map(outline_session, load_sessions(path).values())
    rows = [
        (one["id"], one["started"][:10], one["kind"], one["title"], one["ending"] or "Still open.") for one in outlines
    ]
    draw(Table("", ("ID", "started (UTC)", "kind", "title", "ending"), rows))


def summary(folder: Annotated[Path | None, Argument(help="Default: populations/assisted.")] = None) -> None:
    people = Assistance(folder or ASSISTED)
    draw(*people.sections())
    say(f"Every turn is in {write_turns(people.path, people.sessions)}.")
