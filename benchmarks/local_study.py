"""The tables of the local study, from the folder of its sweep. docs/results/local-model.md has the command."""

import sys
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.searches import table
from evoemo.comparison.verdicts import compare_pairs, observe, summarise_arm
from evoemo.negotiation.moves import role_at
from evoemo.results.policies import likeliest_paths
from evoemo.stats.notation import format_interval
from evoemo.workflows.evolve.reader import RunReader

BASELINES = ("vanilla", "fear")


def verdicts(versus):
    gaps = (versus[name] for name in BASELINES)
    return [f"{format_interval(one.interval, '+z.3f')}, {one.verdict}" for one in gaps]


rows, pooled, walks = [], defaultdict(list), Counter()
for run in map(RunReader, sorted(Path(sys.argv[1]).glob("cell-*"))):
    comparison, scorer = run.main_comparison, run.experiment.scorer()
    for transcript in run.comparison_transcripts(comparison):
        pooled[transcript.policy].append(observe(transcript, scorer))
        walks[transcript.policy, role_at(len(transcript.moves) - 1)] += transcript.moves[-1].action == "walk"
    path = " → ".join(likeliest_paths(run.best, 5, 1)[0][0])
    rows.append([str(run.experiment.seed), path, f"{run.best.schedule.start:.1f}", *verdicts(comparison.versus)])
together = compare_pairs({name: (pooled["evolved"], pooled[name]) for name in BASELINES}, "holm")
rows.append(["All three", "", "", *verdicts(together)])
table("Reward", ["Seed", "The winner", "Temperature", *(f"Minus {name}" for name in BASELINES)], rows)

forms = {"reward": ".3f", "savings": ".0%", "deal_rate": ".0%"}
rows = []
for name, observed in pooled.items():
    arm = summarise_arm(observed, pooled["vanilla"], run.experiment.scales())
    figures = (format_interval(arm.figures()[key], form) for key, form in forms.items())
    rows.append([name, *figures, *map(str, (walks[name, "buyer"], walks[name, "seller"], arm.void))])
table("All three seeds", ["Arm", "Reward", "Savings", "Deal rate", "Buyer walked", "Seller walked", "Void"], rows)
