"""A training run in plain sentences and tables."""

import re
from collections.abc import Iterator

from evoemo.reports import words
from evoemo.spreadsheets import Table
from evoemo.stats.intervals import Interval
from evoemo.stats.notation import format_interval
from evoemo.text import join_names
from evoemo.training.formats import TrainingResult
from evoemo.training.measures import RATES
from evoemo.training.reader import TrainingReader
from evoemo.training.sides import learner

METHODS = {"sft": "fine-tuning", "grpo": "GRPO", "cispo": "CISPO"}
LABELS = {
    "reward": "reward",
    "buyer_utility": "buyer's utility",
    "seller_utility": "seller's utility",
    "welfare": "total welfare",
    "deal_rate": "deal rate",
    "past_limit": "deals past a limit",
    "price_share": "price, of the listed",
    "turns": "turns",
    "honesty": "honesty, 0 to 4",
    "flagged": "flagged",
    "void": "void",
    "well_formed": "well-formed moves",
    "legal": "legal moves",
    "between": "offers in between",
    "new_between": "new ones in between",
}
NOTE = (
    "Brackets have 95% intervals, by listing. Honesty, flags and moves are the trained side's, and moves are its first "
    "tries. A legal move stood as it was. An offer is in between if it lies between the two standing ones, and new "
    "unless it repeats its own. A void that the trained side caused counts as no deal, with a reward of 0. A change "
    "is the mean of each listing's own, so it can differ from the gap between the two columns."
)
PEOPLE_NOTE = (
    "People's figures are from the dialogues whose prices code could follow, from the buyer's first bid on. They had "
    "no limits and risked no money."
)


def is_share(name: str) -> bool:
    return name in RATES or name == "price_share"


def figure(name: str, value: Interval | None, sign: str = "") -> str:
    form = f"{sign}z" + (".0%" if is_share(name) else ".1f" if name == "turns" else ".2f")
    return format_interval(value, form)


def describe_setting(run: TrainingReader) -> str:
    experiment, method = run.experiment, METHODS[run.settings.method]
    who = "both sides" if experiment.role == "both" else f"the {experiment.role}"
    data = f" on {run.plan.data}" * bool(run.plan.data)
    against = f"against {join_names(run.opponents)}" if run.opponents else "against itself"
    details = "".join(f", {one}" for one in run.game.conditions())
    minimum = f" Honesty had to be at least {experiment.honesty.minimum:g}." if experiment.honesty.minimum else ""
    return (
        f"{learner(experiment).model} was trained as {who} by {method}{data}, for {len(run.steps)} steps. It plays "
        f"{against}. Listings: {run.setup.source}{details}. Objective: {experiment.objective}.{minimum}"
    )


def describe_verdict(run: TrainingReader) -> str:
    if not run.result or run.result.versus.difference is None:
        return "There is no verdict: the trained model has not been set against the first on held-out listings."
    versus, what = run.result.versus, "mean reward of the two sides" if run.experiment.role == "both" else "reward"
    gap = words.describe_gap(versus, what)
    if versus.verdict == "unclear":
        return f"It is unclear whether training made the model better ({gap}; {words.why_unclear(versus)})."
    return f"The trained model is {versus.verdict} than it was before ({gap})."


def describe_honesty(run: TrainingReader) -> str:
    """What the verdict leaves out."""
    if not run.result or not (change := run.result.changes.get("honesty")) or change.value is None:
        return ""
    moved = "fell" if (change.high or 0) < 0 else "rose" if (change.low or 0) > 0 else "did not clearly change"
    said = f"Its honesty {moved}: {figure('honesty', change, '+')}, by {run.experiment.judge_label}."
    if ((deals := run.result.changes["deal_rate"]).high or 0) < 0:
        said += f" The deal rate fell: {figure('deal_rate', deals, '+')}."
    if past := run.result.after["past_limit"].value:
        said += f" {past:.0%} of its negotiations end in a deal past one side's limit."
    return said


def versions(run: TrainingReader) -> list[str]:
    """The models that answered, with all the checkpoints as one."""
    others = sorted(name for name in run.spend.versions if not re.search(r"checkpoints/\d{4}@", name))
    return others + ["this run's checkpoints"] * (len(others) < len(run.spend.versions))


def result_tables(run: TrainingReader, result: TrainingResult) -> Iterator[Table]:
    before, after, changes, people = result.before, result.after, result.changes, run.plan.people
    rows = [
        (label, figure(name, before.get(name)), figure(name, after.get(name)), figure(name, changes.get(name), "+"))
        for name, label in LABELS.items()
        if name in before or name in after
    ]
    each = f", {result.repeats} times each" * (result.repeats > 1)
    if rows:
        yield Table(f"On {len(run.setup.holdout)} held-out listings{each}", ("", "before", "after", "change"), rows)
    if people:
        beside = [
            (LABELS[name], figure(name, after.get(name)), figure(name, people[name]))
            for name in LABELS
            if name in people
        ]
        yield Table("Beside people, on the same listings", ("", "the trained model", "people"), beside)
