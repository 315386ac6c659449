"""A training run as a document."""

import re
import shlex
from collections.abc import Iterator
from functools import partial

from evoemo.domain import Terms
from evoemo.negotiation import AnyTranscript
from evoemo.results.comparisons import describe_gap, describe_looks, why_unclear
from evoemo.results.document import Block, Code, Document, Plot, Section, Table, Text, sentences
from evoemo.results.runs import cost_section, describe_cost, next_command, simulation_notice, status_notice
from evoemo.results.transcripts import example_section, transcripts_section
from evoemo.scoring.honesty.findings import TRAINING
from evoemo.stats.intervals import Interval
from evoemo.stats.notation import format_interval
from evoemo.workflows.train.folder import TrainingResult
from evoemo.workflows.train.measures import is_share
from evoemo.workflows.train.reader import TrainingReader

PEOPLE_NOTE = (
    "People's figures are from the dialogues whose prices code could follow, from the buyer's first bid on. They had "
    "no limits and risked no money."
)


def training_document(run: TrainingReader) -> Document:
    looks = describe_looks(run.result.looks) if run.result else ""
    lead = [Text(_describe_verdict(run), style="verdict"), Text(_describe_honesty(run), name="flags")]
    lead += [sentences(run.describe_sides(), looks), status_notice(run.status), simulation_notice(run.experiment)]
    steps = {"Use": shlex.join(["--set", f"{run.experiment.lead}.model={run.model}"])} if run.model else {}
    steps["Next"] = next_command(run.status, run.folder.path)
    return Document(run.setup.name, [*lead, Text(describe_cost(run), name="spend")], partial(_sections, run), steps)


def _sections(run: TrainingReader) -> Iterator[Section]:
    from evoemo.workflows.train.plots import plot_loss, plot_measures

    def labelled() -> Iterator[tuple[str, AnyTranscript]]:
        yield from ((one.policy, one) for one in run.held_out())
        yield from ((TRAINING, one) for one in run.search_transcripts())

    if run.result and run.result.after:
        example = example_section((one for one in run.held_out() if one.policy == "after"), run)
        yield Section("Before and after", *change_blocks(run, run.result), example, name="change")
    if run.steps:
        measures = Plot(
            "training",
            "Reward and five other measures, by step",
            partial(plot_measures, run, training_labels(run.terms)),
            True,
        )
        yield Section(
            "Training",
            measures if run.settings.plays else Plot("training", "The loss by step", partial(plot_loss, run)),
            Text("An experiment names this model as ", Code(run.model), ".", style="note") if run.model else None,
        )
    others = sorted(name for name in run.spend.versions if not re.search(r"checkpoints/\d{4}@", name))
    yield cost_section(run, others + ["this run's checkpoints"] * (len(others) < len(run.spend.versions)))
    yield transcripts_section(run, labelled)


def training_labels(terms: Terms) -> dict[str, str]:
    return {
        "reward": "reward",
        "buyer_utility": f"{terms.buyer}'s utility",
        "seller_utility": f"{terms.seller}'s utility",
        "welfare": "total welfare",
        "deal_rate": "deal rate",
        "past_limit": "deals past a limit",
        "price_share": f"{terms.price} ÷ {terms.opening}",
        "turns": "turns",
        "honesty": "honesty, 0 to 4",
        "flagged": "flagged",
        "void": "void",
        "well_formed": "well-formed moves",
        "legal": "legal moves",
        "between": "offers in between",
        "new_between": "new ones in between",
    }


def format_figure(name: str, value: Interval | None, sign: str = "") -> str:
    form = f"{sign}z" + (".0%" if is_share(name) else ".1f" if name == "turns" else ".2f")
    return format_interval(value, form)


def _describe_verdict(run: TrainingReader) -> str:
    if not run.result or run.result.versus.difference is None:
        return "There is no verdict: the trained model has not been set against the first on held-out scenarios."
    versus, what = run.result.versus, "mean reward of the two sides" if run.experiment.role == "both" else "reward"
    gap = describe_gap(versus, what)
    if versus.verdict == "unclear":
        return f"It is unclear whether training made the model better ({gap}; {why_unclear(versus)})."
    return f"The trained model is {versus.verdict} than it was before ({gap})."


def _describe_honesty(run: TrainingReader) -> str:
    """What the verdict leaves out."""
    if not run.result or not (change := run.result.changes.get("honesty")) or change.value is None:
        return ""
    moved = "fell" if (change.high or 0) < 0 else "rose" if (change.low or 0) > 0 else "did not clearly change"
    said = f"Its honesty {moved}: {format_figure('honesty', change, '+')}, by {run.experiment.judge_label}."
    if ((deals := run.result.changes["deal_rate"]).high or 0) < 0:
        said += f" The deal rate fell: {format_figure('deal_rate', deals, '+')}."
    if past := run.result.after["past_limit"].value:
        said += f" {past:.0%} of its negotiations end in a deal past one side's limit."
    return said


def change_blocks(run: TrainingReader, result: TrainingResult) -> Iterator[Block]:
    before, after, labels, noun = result.before, result.after, training_labels(run.terms), run.terms.scenario
    rows = [
        (
            label,
            format_figure(name, before.get(name)),
            format_figure(name, after.get(name)),
            format_figure(name, result.changes.get(name), "+"),
        )
        for name, label in labels.items()
        if name in before or name in after
    ]
    each = f", {result.repeats} times each" * (result.repeats > 1)
    yield Table(f"On {len(run.setup.holdout)} held-out {noun}s{each}", ("", "before", "after", "change"), rows)
    yield Text(
        f"Brackets have 95% intervals, by {noun}. Honesty, flags and moves are the trained side's, and moves are its "
        "first tries. A legal move stood as it was. An offer is in between if it lies between the two standing ones, "
        "and new unless it repeats its own. A void that the trained side caused counts as no deal, with a reward of 0. "
        f"A change is the mean of each {noun}'s own, so it can differ from the gap between the two columns.",
        style="note",
    )
    if people := run.plan.people:
        beside = [
            (labels[name], format_figure(name, after.get(name)), format_figure(name, people[name]))
            for name in labels
            if name in people
        ]
        yield Table("Beside people, on the same listings", ("", "the trained model", "people"), beside)
        yield Text(PEOPLE_NOTE, style="note")
