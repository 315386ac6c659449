"""The list of commands. Only the one that is called is imported, so `--help` is quick."""

import codecs
import io
import os
import signal
import sys
from collections.abc import Container
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from evoemo.errors import InputError, Stopped

COMMANDS = {  # by task. Each is a function of this name, in this module of `cli`.
    "Evolve a policy": {
        "init": ("planning", "Write a ready experiment out, for you to edit."),
        "estimate": ("planning", "Count negotiations, calls and dollars, without making a call."),
        "evolve": ("running", "Search for a policy, and check it on held-out scenarios."),
        "resume": ("running", "Go on with a run or a sweep, or extend a finished one."),
        "compare": ("running", "Play a policy and the baselines on held-out scenarios."),
        "sweep": ("running", "Run and compare a grid of experiments over seeds."),
    },
    "Read results": {
        "show": ("reading", "Print a result's verdict, all of it, or one transcript."),
        "report": ("reading", "Write a report, as HTML, Markdown or LaTeX."),
        "plot": ("reading", "Draw a result's plots, as PNG, PDF or SVG."),
        "export": ("reading", "Write tables, transcripts, or data for fine-tuning."),
        "trust": ("trust", "Look at the code that someone else's run names, and allow it."),
    },
    "Learn from real traffic": {
        "learn": ("live", "Turn old logs into a prior for a search or a live study."),
        "live": ("live", "Serve a live study or a fixed policy, over HTTP or MCP."),
        "freeze": ("live", "Stop a live study's learning, for a plain A/B test."),
    },
    "Check honesty": {
        "audit": ("honesty", "Rate each side's honesty, and the state that each message shows."),
        "judge": ("honesty", "Score a judge on transcripts whose truth is known."),
    },
    "Test a bot": {
        "probe": ("running", "Measure whether emotion moves a seller at all."),
        "redteam": ("running", "Attack a bot that you own, and gate its release."),
        "harden": ("running", "Evolve a bot's system prompt against what a red team found."),
    },
    "Help a person": {
        "serve": ("person", "Open a local page with an Advisor, a Coach and a Delegate."),
        "negotiate": ("person", "Negotiate in the terminal, or watch two models do it."),
        "summary": ("person", "Print people's results by mode, and write every turn as CSV."),
    },
    "Other data, rewards and games": {
        "listings": ("reading", "Print listings as they were read."),
        "pairs": ("reading", "Write pairs of a run's negotiations for you to rate."),
        "prefer": ("reading", "Fit MERIT's weights to your ratings."),
        "chips": ("running", "Play chip games, with and without a delegate in one seat."),
        "train": ("running", "Train a local model's weights, by fine-tuning, GRPO or CISPO."),
    },
}
_SIGNS = {"→": "->", "−": "-", "–": "-", "≈": "~", "×": "x", "…": "...", "’": "'", "±": "+/-", "≥": ">=", "≤": "<="}


class _ByTask(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for task, commands in COMMANDS.items():
            with formatter.section(task):
                formatter.write_dl([(f"{name:<9}", summary) for name, (_, summary) in commands.items()])


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"evoemo {version('evoemo')}")
        raise typer.Exit


def _begin(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    import_module("evoemo.cli.terminal").show_log()


def build_app(called: Container[str]) -> typer.Typer:
    plain: dict[str, Any] = {"add_completion": False, "pretty_exceptions_enable": False, "rich_markup_mode": None}
    app = typer.Typer(cls=_ByTask, help="Evolve emotional policies for LLM negotiators.", no_args_is_help=True, **plain)
    for commands in COMMANDS.values():
        for name, (module, summary) in commands.items():
            function = getattr(import_module(f"evoemo.cli.{module}"), name) if name in called else lambda: None
            app.command(name, help=summary)(function)
    app.callback()(_begin)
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
        build_app(sys.argv[1:])()
    except _Interrupted:
        way_on = "Go on with `evoemo resume RUN` after a command that made a run, or else repeat the command."
        print(f"\nInterrupted. Paid calls are kept. {way_on}", file=sys.stderr, flush=True)
        os._exit(130)  # without waiting for threads that are stuck in a request
    except (InputError, Stopped, OSError) as error:
        from evoemo.cli.terminal import err, say

        say(f"Error: {error}", "red", err)
        sys.exit(3 if isinstance(error, Stopped) else 2)
