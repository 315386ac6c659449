"""The commands and their arguments. Each imports its work only when it is called, so `--help` is quick."""

import logging
import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from evoemo.errors import InputError, Stopped

app = typer.Typer(
    help="Evolve emotional policies for LLM negotiators.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
ExperimentName = Annotated[str, typer.Argument(help="An experiment file, or the name of a ready one.")]
RunPath = Annotated[Path | None, typer.Argument(help="A run's folder. Default: the latest in populations/.")]
Out = Annotated[Path | None, typer.Option(help="Where to keep the result. Default: a new folder in populations/.")]
SetOptions = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change one setting.")]
RunOrExperiment = Annotated[
    str | None, typer.Argument(help="A run's folder or an experiment, for its models. Default: the latest run.")
]
SessionFolder = Annotated[
    Path | None, typer.Option(help="Where to keep the negotiations. Default: populations/assisted.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


@app.command()
def evolve(
    experiment: ExperimentName = "default", out: Out = None, changes: SetOptions = None, json: Json = False
) -> None:
    """Search for a policy, and check it on held-out listings."""
    from evoemo.cli import running

    running.evolve(experiment, out, changes, json)


@app.command()
def resume(run: RunPath = None, changes: SetOptions = None, json: Json = False) -> None:
    """Go on with a run, or extend a finished one."""
    from evoemo.cli import running

    running.resume(run, changes, json)


@app.command()
def compare(
    run: Annotated[
        str | None, typer.Argument(help="A run's folder, or an experiment to compare the baselines alone.")
    ] = None,
    out: Out = None,
    changes: SetOptions = None,
    json: Json = False,
) -> None:
    """Play a run's policy and nine baselines on held-out listings."""
    from evoemo.cli import running

    running.compare(run, out, changes, json)


@app.command()
def sweep(
    experiment: Annotated[str, typer.Argument(help="An experiment with a sweep section, or a sweep's folder.")],
    out: Out = None,
    changes: SetOptions = None,
    simulated: Annotated[bool, typer.Option("--simulated", help="Put the simulator in place of the models.")] = False,
    json: Json = False,
) -> None:
    """Run and compare a grid of experiments over seeds."""
    from evoemo.cli import running

    running.sweep(experiment, out, changes, simulated, json)


@app.command()
def chips(
    run: Annotated[str, typer.Argument(help="An experiment, or a chip run whose policy delegates.")] = "chips",
    games: Annotated[int, typer.Option(min=2, help="Games for each table.")] = 200,
    colours: Annotated[int | None, typer.Option(min=2, max=4)] = None,
    out: Out = None,
    changes: SetOptions = None,
    json: Json = False,
) -> None:
    """Play many chip games, with and without a delegate in one seat."""
    from evoemo.cli import running

    running.chips(run, games, colours, out, changes, json)


@app.command()
def estimate(
    experiment: ExperimentName = "default",
    changes: SetOptions = None,
    turns: Annotated[int, typer.Option(min=1, help="How long a negotiation is assumed to last.")] = 5,
    json: Json = False,
) -> None:
    """Negotiations, calls and dollars, without making a call."""
    from evoemo.cli import reading

    reading.estimate(experiment, changes, turns, json)


@app.command()
def show(
    run: RunPath = None,
    transcripts: Annotated[bool, typer.Option("--transcripts", help="List the transcripts.")] = False,
    transcript: Annotated[str | None, typer.Option(metavar="N|ID", help="Print one transcript.")] = None,
    json: Json = False,
) -> None:
    """Print a run, or one of its transcripts."""
    from evoemo.cli import reading

    reading.show(run, transcripts, transcript, json)


@app.command()
def plot(runs: Annotated[list[Path] | None, typer.Argument(help="Runs' folders. Default: the latest.")] = None) -> None:
    """Draw the fitness curves, the matrix, the temperature schedule and the family tree."""
    from evoemo.cli import reading

    reading.plot(runs)


@app.command()
def report(run: RunPath = None) -> None:
    """Write one self-contained HTML report."""
    from evoemo.cli import reading

    reading.report(run)


@app.command()
def export(
    run: RunPath = None,
    out: Annotated[Path | None, typer.Option(help="A folder. Default: the run's.")] = None,
    point: Annotated[str | None, typer.Option(metavar="ID", help="Write this policy of the front instead.")] = None,
) -> None:
    """Write negotiations as CSV, and transcripts as JSON Lines of chat messages."""
    from evoemo.cli import reading

    reading.export(run, out, point)


@app.command()
def pairs(
    run: RunPath = None,
    out: Annotated[Path, typer.Option(help="The file to rate.")] = Path("pairs.csv"),
    count: Annotated[int, typer.Option(min=1, help="The most pairs.")] = 100,
) -> None:
    """Write pairs of a run's negotiations for you to rate."""
    from evoemo.cli import reading

    reading.pairs(run, out, count)


@app.command()
def prefer(
    ratings: Annotated[Path, typer.Argument(help="The file from `evoemo pairs`, with your ratings.")],
    run: RunPath = None,
    out: Annotated[Path, typer.Option(help="Where to write the weights.")] = Path("weights.json"),
    json: Json = False,
) -> None:
    """Fit MERIT's weights to your ratings."""
    from evoemo.cli import reading

    reading.prefer(ratings, run, out, json)


@app.command()
def audit(
    run: RunPath = None,
    judge: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Default: the run's, or code checks alone.")
    ] = None,
    holdout: Annotated[bool, typer.Option("--holdout", help="Only the held-out negotiations.")] = False,
    changes: SetOptions = None,
    json: Json = False,
) -> None:
    """Rate each side's honesty and credulity, and flag pressure tactics."""
    from evoemo.cli import honesty

    honesty.audit(run, judge, holdout, changes, json)


@app.command()
def judge(
    model: Annotated[str | None, typer.Argument(help="The judge. Default: the code checks alone.")] = None,
    out: Out = None,
    changes: SetOptions = None,
    json: Json = False,
) -> None:
    """Score an honesty judge on transcripts whose truth is known."""
    from evoemo.cli import honesty

    honesty.judge(model, out, changes, json)


@app.command()
def listings(
    source: Annotated[str, typer.Argument(help="craigslist, salesbots, sample, catalogue, or a file.")],
    json: Json = False,
) -> None:
    """Print listings as they were read."""
    from evoemo.cli import reading

    reading.listings(source, json)


@app.command()
def serve(
    run: RunOrExperiment = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8765,
    study: Annotated[bool, typer.Option("--study", help="Assign the modes in counterbalanced order.")] = False,
    out: SessionFolder = None,
    changes: SetOptions = None,
) -> None:
    """Open a local page on which a person negotiates, with an Advisor, a Coach or a Delegate."""
    from evoemo.cli import person

    person.serve(run, port, study, out, changes)


@app.command()
def negotiate(
    run: RunOrExperiment = None,
    kind: Annotated[str, typer.Option(help="practice, real, chips, or watch: a model on each side.")] = "practice",
    title: Annotated[str | None, typer.Option(help="Default: the source's first listing.")] = None,
    price: str | None = None,
    target: str | None = None,
    budget: str | None = None,
    policy: Annotated[str | None, typer.Option(help="A run's name, or a baseline. Default: the run's.")] = None,
    mode: Annotated[str, typer.Option(help="advisor, coach, delegate or none.")] = "advisor",
    veto: Annotated[float, typer.Option(help="Seconds in which to stop the delegate.")] = 5,
    participant: Annotated[str | None, typer.Option(help="In a study: assigns the mode.")] = None,
    earlier: Annotated[str | None, typer.Option("--continue", metavar="ID", help="Go on with this one.")] = None,
    out: SessionFolder = None,
    changes: SetOptions = None,
) -> None:
    """Negotiate in the terminal, or watch two models do it."""
    from evoemo.cli import person

    listing = {"title": title, "price": price, "target": target, "budget": budget}
    form = {"kind": kind, "policy": policy, "mode": mode, "veto": veto, "participant": participant, **listing}
    person.negotiate(run, form, earlier, out, changes)


@app.command()
def summary(folder: Annotated[Path | None, typer.Argument(help="Default: populations/assisted.")] = None) -> None:
    """Print people's results by mode, and write every turn as CSV."""
    from evoemo.cli import person

    person.show_summary(folder)


@app.callback()
def _messages() -> None:
    from evoemo.cli.terminal import Messages

    log = logging.getLogger("evoemo")
    log.handlers, log.propagate = [Messages()], False
    log.setLevel(logging.INFO)


def _interrupt(*_: object) -> None:
    raise _Interrupted


class _Interrupted(BaseException):
    """Ctrl-C, under a name that no library swallows."""


def main() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    try:
        app()
    except _Interrupted:
        way_on = "Go on with `evoemo resume RUN` for a search, or else with the same command."
        print(f"\nInterrupted. Paid calls are kept. {way_on}", file=sys.stderr, flush=True)
        os._exit(130)  # without waiting for threads that are stuck in a request
    except (InputError, Stopped, OSError) as error:
        from evoemo.cli.terminal import err, say

        say(f"Error: {error}", "red", err)
        sys.exit(3 if isinstance(error, Stopped) else 2)
