"""The commands for a person who negotiates: the page, and the same in the terminal."""

import os
import sys
import webbrowser
from contextlib import closing
from pathlib import Path
from typing import Any

from evoemo.assist import summary
from evoemo.assist.desk import ASSISTED, open_desk
from evoemo.assist.forms import Opening
from evoemo.assist.shelf import stored_sittings
from evoemo.assist.supplies import supplies_from
from evoemo.cli.arguments import overrides
from evoemo.cli.prompting import Prompter
from evoemo.cli.terminal import heading, say, table
from evoemo.documents import write_whole
from evoemo.errors import InputError
from evoemo.settings import validate


def serve(run: str | None, port: int, study: bool, out: Path | None, changes: list[str] | None) -> None:
    from evoemo.web import app

    with closing(app.listening(port)) as listener:
        supplies = supplies_from(run, overrides(changes))
        with open_desk(out or ASSISTED, supplies, study=study) as desk:
            say(f"Helper: {supplies.experiment.buyer.label}. Other side: {supplies.opponent}.")
            say(f"Negotiations are kept in {out or ASSISTED}. Ctrl-C stops the server, and loses nothing.")
            app.serve(desk, listener, _announce)


def _announce(address: str) -> None:
    say(f"Open {address}", "bold")
    # With no desktop, Python would start a text browser in this terminal.
    if sys.stdout.isatty() and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()):
        webbrowser.open(address)


def negotiate(
    run: str | None, form: dict[str, Any], earlier: str | None, out: Path | None, changes: list[str] | None
) -> None:
    supplies = supplies_from(run, overrides(changes))
    given = {name: value for name, value in form.items() if value is not None}
    if given["kind"] == "watch":
        given |= {"mode": "delegate", "veto": 0}
    if given["kind"] != "chips" and not {"title", "price"} & given.keys():
        listing = supplies.listings[0]
        own = {name: getattr(listing, name) for name in ("title", "description", "price", "target", "budget")}
        given = own | ({"target": None} if "budget" in given else {}) | given
    opening = validate(Opening, given, "negotiate")
    with open_desk(out or ASSISTED, supplies, study=bool(opening.participant)) as desk:
        Prompter(desk, desk.find(earlier) if earlier else desk.start(opening), sys.stdin).run()


def show_summary(folder: Path | None) -> None:
    path = folder or ASSISTED
    if not (sittings := stored_sittings(path).values()):
        raise InputError(f"{path} has no negotiations of a person. Start one with `evoemo serve`.")
    for one in summary.summary(sittings):
        heading(one.title)
        table(one.header, one.rows, left=range(len(one.header)))
    say(summary.NOTE, "dim")
    write_whole(path / "turns.csv", summary.turns_csv(sittings))
    say(f"Every turn is in {path / 'turns.csv'}.")
