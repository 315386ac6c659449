"""How well the local inference model reads states, and what it reads in the local model's messages.

It takes the folder of the sweep `states-study`. Of each set's first run, it rates the first generations, which try
every state, and some of vanilla's held-out negotiations.
"""

import sys
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

from benchmarks.searches import table
from evoemo.models import ModelSettings
from evoemo.models.local.encoders import Entailment
from evoemo.negotiation import Rating
from evoemo.negotiation.transcript import Audit
from evoemo.policy.states import STATE_SETS, build_states
from evoemo.results.judges import describe_accuracy
from evoemo.scoring.expression.findings import summarise_expression
from evoemo.scoring.expression.judges import add_expression, build_expression_judge
from evoemo.scoring.expression.validation import expression_examples, measure_expression
from evoemo.workflows.evolve.reader import RunReader
from evoemo.workflows.evolve.sections.expression import confusion_table, describe_match

JUDGE = "facebook/bart-large-mnli"
SEARCHED, VANILLA = 40, 10  # negotiations

with closing(Entailment(JUDGE, "int8")) as model:

    def rated(transcripts, states):
        settings, blank = ModelSettings(model=f"local/{JUDGE}"), Audit(Rating(), Rating(), judge=JUDGE)
        judge = build_expression_judge(settings, lambda _, request: model.complete(request), build_states(states))
        return [add_expression(replace(one, audit=blank), judge) for one in transcripts]

    for name, states in STATE_SETS.items():
        metrics = measure_expression(rated(expression_examples(states), name))
        print(f"{name}: {describe_accuracy(metrics)}", flush=True)
    for run in map(RunReader, sorted(Path(sys.argv[1]).glob("cell-*-seed-0"))):
        plain = (one for one in run.stored_transcripts(run.main_comparison) if one.policy == "vanilla")
        played = [*islice(run.search_transcripts(), SEARCHED), *islice(plain, VANILLA)]
        found = summarise_expression(rated(played, run.experiment.states), run.experiment.state_names)
        counts = confusion_table(found)
        table(f"{run.experiment.states}: {describe_match(found)}", counts.header, counts.rows)
        sys.stdout.flush()
