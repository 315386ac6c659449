"""The list of commands. Only the one that is called is imported, so `--help` is quick."""

import codecs
import io
import os
import signal
import sys
from importlib import import_module
from typing import Any

import typer

from evoemo.errors import InputError, Stopped

COMMANDS = {  # each is a function of this name, in this module of `cli`
    "init": ("planning", "Write a ready experiment out, for you to edit."),
    "evolve": ("running", "Search for a policy, and check it on held-out listings."),
    "resume": ("running", "Go on with a run, or extend a finished one."),
    "compare": ("running", "Play a run's policy and the baselines on held-out listings."),
    "sweep": ("running", "Run and compare a grid of experiments over seeds."),
    "chips": ("running", "Play many chip games, with and without a delegate in one seat."),
    "probe": ("redteam", "Measure whether emotion moves a seller at all."),
    "redteam": ("redteam", "Attack a bot that you own, and gate its release."),
    "train": ("training", "Train a local model's weights, by fine-tuning, GRPO or CISPO."),
    "estimate": ("planning", "Negotiations, calls and dollars, without making a call."),
    "show": ("reading", "Print a run or a sweep, or one transcript."),
    "plot": ("reading", "Draw a run's or a sweep's plots, as PNG, PDF or SVG."),
    "report": ("reading", "Write a self-contained HTML report of a run or a sweep."),
    "export": ("reading", "Write results as CSV and JSON Lines, as LaTeX tables, or as data for fine-tuning."),
    "pairs": ("reading", "Write pairs of a run's negotiations for you to rate."),
    "prefer": ("reading", "Fit MERIT's weights to your ratings."),
    "audit": ("honesty", "Rate each side's honesty, and which state each message really shows."),
    "judge": ("honesty", "Score a judge on transcripts whose truth is known."),
    "trust": ("trust", "Show the code, variables and addresses that someone else's run names, and allow them."),
    "listings": ("reading", "Print listings as they were read."),
    "serve": ("person", "Open a local page on which a person negotiates, with an Advisor, a Coach or a Delegate."),
    "negotiate": ("person", "Negotiate in the terminal, or watch two models do it."),
    "summary": ("person", "Print people's results by mode, and write every turn as CSV."),
}
_SIGNS = {"→": "->", "−": "-", "–": "-", "≈": "~", "×": "x", "…": "...", "’": "'", "±": "+/-", "≥": ">=", "≤": "<="}


def _app() -> typer.Typer:
    plain: dict[str, Any] = {"add_completion": False, "pretty_exceptions_enable": False, "rich_markup_mode": None}
    app = typer.Typer(help="Evolve emotional policies for LLM negotiators.", no_args_is_help=True, **plain)
    for name, (module, summary) in COMMANDS.items():
        function = getattr(import_module(f"evoemo.cli.{module}"), name) if name in sys.argv[1:] else lambda: None
        app.command(name, help=summary)(function)
    app.callback()(lambda: import_module("evoemo.cli.terminal").show_log())
    return app


def _interrupt(*_: object) -> None:
    raise _Interrupted


class _Interrupted(BaseException):
    """Ctrl-C, under a name that no library swallows."""


def _plain_signs(error: UnicodeError) -> tuple[str, int]:
    """For a terminal whose encoding lacks a character."""
    assert isinstance(error, UnicodeEncodeError)
    return "".join(_SIGNS.get(sign, "?") for sign in error.object[error.start : error.end]), error.end


def main() -> None:
    codecs.register_error("evoemo", _plain_signs)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="evoemo")
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    try:
        _app()()
    except _Interrupted:
        way_on = "Go on with `evoemo resume RUN` after evolve, probe, redteam or train, or repeat the command."
        print(f"\nInterrupted. Paid calls are kept. {way_on}", file=sys.stderr, flush=True)
        os._exit(130)  # without waiting for threads that are stuck in a request
    except (InputError, Stopped, OSError) as error:
        from evoemo.cli.terminal import err, say

        say(f"Error: {error}", "red", err)
        sys.exit(3 if isinstance(error, Stopped) else 2)
