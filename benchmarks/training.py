"""The runs and tables of docs/results/training.md: `python -m benchmarks.training FOLDER [RUN ...]`.

It makes or resumes each run that is named, or else all of them, and prints the tables of those that are finished.
"""

import sys
from collections import defaultdict
from pathlib import Path

import evoemo
from benchmarks.measuring import measured
from benchmarks.searches import table
from evoemo.comparison.verdicts import compare_pairs
from evoemo.domain import Terms
from evoemo.results.document import Table
from evoemo.results.policies import likeliest_paths
from evoemo.workflows.evolve.reader import RunReader
from evoemo.workflows.train.document import change_blocks, format_figure, training_labels
from evoemo.workflows.train.measures import measure, observation, scales_of, summarise
from evoemo.workflows.train.reader import TrainingReader

SIZE = ["scenarios.train=100", "scenarios.holdout=60"]
TRAINED = {
    "grpo-buyer": ["role=buyer"],
    "grpo-seller": ["role=seller"],
    "grpo-self-play": ["role=both"],
    "cispo-seller": ["role=seller", "train.method=cispo"],
    "grpo-seller-honest": ["role=seller", "honesty.minimum=2.5"],
}
EVOLVED = ["limits.negotiations=400", "honesty.audit=true"]
COLUMNS = ("buyer_utility", "seller_utility", "welfare", "past_limit", "honesty", "flagged")


def command_of(name, folder):
    if name == "sft":
        return "train", "train", SIZE
    both = [*SIZE, "compare.repeats=2", *(f"{role}.model=local/{folder}/sft/adapter" for role in ("buyer", "seller"))]
    verb, own = ("evolve", EVOLVED) if name == "evolved" else ("train", TRAINED[name])
    return verb, "train-salesbots", both + own


def is_finished(path):
    return path.exists() and evoemo.load_run(path).status == "finished"


def make(name, folder):
    verb, experiment, changes = command_of(name, folder)
    if not (folder / name).exists():
        took = measured(verb, experiment, "--out", folder / name, *(f"--set={change}" for change in changes))
        print(f"{name} took {took.seconds:.0f} s and {took.megabytes:.0f} MB, with {took.cores:.1f} cores busy.")
    elif not is_finished(folder / name):
        measured("resume", folder / name)
    if verb == "evolve" and len(RunReader(folder / name).plans) == 1:  # its own check plays each listing only once
        measured("compare", folder / name, "--set=compare.baselines=[]")


def gap(versus):
    return f"{format_figure('reward', versus.interval, '+')}, {versus.verdict}"


def papers_table(runs):
    levels, changes = [], []
    for name, run in runs.items():
        result = run.result
        for when, figures in (("before", result.before), ("after", result.after)):
            levels.append([f"{name}, {when}", *(format_figure(column, figures.get(column)) for column in COLUMNS)])
        own = (format_figure(column, result.changes.get(column), "+") for column in COLUMNS)
        changes.append([name, gap(result.versus), *own])
    labels = [training_labels(Terms())[column] for column in COLUMNS]
    table("Held out", ["Run", *labels], levels)
    table("After minus before", ["Run", "reward", *labels], changes)


def policy_against_weights(evolved, trained):
    """Both arms are measured as training measures them: a void of the buyer's own making earns 0."""
    arms, experiment, scorer = defaultdict(list), trained.experiment, trained.experiment.scorer()
    for one in (*evolved.comparison_transcripts(evolved.main_comparison), *trained.held_out()):
        arms[one.policy].append((one.scenario.id, measure(one, experiment, scorer, {})))
    seen = {name: [observation(*one) for one in played] for name, played in arms.items()}
    pairs = [("evolved", "vanilla"), ("after", "before"), ("after", "evolved")]
    assert all([one[0] for one in arms[first]] == [one[0] for one in arms[second]] for first, second in pairs)
    versus = compare_pairs({" minus ".join(pair): (seen[pair[0]], seen[pair[1]]) for pair in pairs}, "holm")
    columns = ("reward", "deal_rate", "honesty")
    means = {name: summarise(played, scales_of(experiment)) for name, played in arms.items()}
    rows = [[name, *(format_figure(one, figures[one]) for one in columns)] for name, figures in means.items()]
    table("The buyer", ["Arm", *(training_labels(Terms())[one] for one in columns)], rows)
    table("Differences in utility", ["Arms", "Difference"], [[name, gap(one)] for name, one in versus.items()])
    print("The evolved policy's likeliest path:", " → ".join(likeliest_paths(evolved.best, 5, 1)[0][0]))


if __name__ == "__main__":
    folder, everything = Path(sys.argv[1]).resolve(), ["sft", *TRAINED, "evolved"]
    for name in sys.argv[2:] or everything:
        make(name, folder)
    done = [name for name in everything if is_finished(folder / name)]
    runs = {name: TrainingReader(folder / name) for name in done if name != "evolved"}
    if sft := runs.pop("sft", None):
        for one in change_blocks(sft, sft.result):
            if isinstance(one, Table):
                table(one.title, one.header, one.rows)
    papers_table(runs)
    if "evolved" in done and "grpo-buyer" in done:
        policy_against_weights(RunReader(folder / "evolved"), runs["grpo-buyer"])
