"""The table of tactics beside emotions, from the folder of its sweep. docs/results/local-model.md has the command."""

import sys
from collections import defaultdict
from pathlib import Path

from benchmarks.searches import table
from evoemo.comparison.verdicts import compare_pairs, observe, summarise_arm
from evoemo.results.policies import likeliest_paths
from evoemo.stats.notation import format_interval
from evoemo.workflows.evolve.reader import RunReader

FORMS = {"reward": ".3f", "gain": "+z.3f", "savings": ".0%", "deal_rate": ".0%"}

rows, seen = [], defaultdict(lambda: defaultdict(list))
for run in map(RunReader, sorted(Path(sys.argv[1]).glob("cell-*"))):
    states, seed, scorer, arms = run.experiment.states, run.experiment.seed, run.experiment.scorer(), defaultdict(list)
    for transcript in run.stored_transcripts(run.main_comparison):
        arms[transcript.policy].append(observe(transcript, scorer))
    for name in (f"seed {seed}", "pooled"):
        seen[name][states] += arms["evolved"]
    figures = summarise_arm(arms["evolved"], arms["vanilla"], run.experiment.scales()).figures()
    path = " → ".join(likeliest_paths(run.best, 5, 1)[0][0])
    rows.append([states, str(seed), path, *(format_interval(figures[name], form) for name, form in FORMS.items())])
table("Each winner", ["States", "Seed", "Its path", "Reward", "Minus vanilla", "Savings", "Deal rate"], rows)

gaps = {name: compare_pairs({name: (sets["tactics"], sets["ekman"])}, "holm")[name] for name, sets in seen.items()}
rows = [[name, format_interval(one.interval, "+z.3f"), one.verdict] for name, one in sorted(gaps.items())]
table("Tactics minus ekman", ["", "Reward", "Verdict"], rows)
