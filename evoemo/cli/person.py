"""The commands for a person who negotiates: the page, and the same in the terminal."""

import os
import sys
import webbrowser
from contextlib import closing
from pathlib import Path
from typing import Any

from evoemo.assist import summary
from evoemo.assist.config import load_config
from evoemo.assist.forms import SessionForm
from evoemo.assist.registry import KINDS
from evoemo.assist.rules import SessionRules
from evoemo.assist.service import ASSISTED, open_service
from evoemo.assist.store import load_sessions
from evoemo.cli.arguments import overrides
from evoemo.cli.session import TerminalSession
from evoemo.cli.terminal import heading, say, table
from evoemo.documents import write_whole
from evoemo.errors import InputError
from evoemo.settings import validate


def serve(run: str | None, port: int, study: bool, out: Path | None, changes: list[str] | None) -> None:
    from evoemo.web import app

    with closing(app.listen(port)) as listener:
        config = load_config(run, overrides(changes))
        with open_service(out or ASSISTED, config, study=study) as service:
            say(f"Helper: {config.experiment.buyer.label}. Other side: {config.opponent}.")
            say(f"Negotiations are kept in {out or ASSISTED}. Ctrl-C stops the server, and loses nothing.")
            app.serve(service, listener, _announce)


def _announce(address: str) -> None:
    say(f"Open {address}", "bold")
    # With no desktop, Python would start a text browser in this terminal.
    if sys.stdout.isatty() and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()):
        webbrowser.open(address)


def negotiate(
    run: str | None, form: dict[str, Any], earlier: str | None, out: Path | None, changes: list[str] | None
) -> None:
    config = load_config(run, overrides(changes))
    given = {name: value for name, value in form.items() if value is not None}
    rules = KINDS.get(given["kind"], SessionRules)
    if rules.unattended:
        given |= {"mode": "delegate", "veto": 0}
    if rules.needs_listing and not {"title", "price"} & given.keys():
        listing = config.listings[0]
        own = {name: getattr(listing, name) for name in ("title", "description", "price", "target", "budget")}
        given = own | ({"target": None} if "budget" in given else {}) | given
    opening = validate(SessionForm, given, "negotiate")
    with open_service(out or ASSISTED, config, study=bool(opening.participant)) as service:
        TerminalSession(service, service.find(earlier) if earlier else service.start(opening), sys.stdin).run()


def show_summary(folder: Path | None) -> None:
    path = folder or ASSISTED
    if not (sessions := load_sessions(path).values()):
        raise InputError(f"{path} has no negotiations of a person. Start one with `evoemo serve`.")
    for one in summary.summarise_sessions(sessions):
        heading(one.title)
        table(one.header, one.rows, left=range(len(one.header)))
    say(summary.NOTE, "dim")
    write_whole(path / "turns.csv", summary.turns_csv(sessions))
    say(f"Every turn is in {path / 'turns.csv'}.")
