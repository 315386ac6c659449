"""How well the local inference model reads the states of each built-in set, in messages whose state is known."""

from contextlib import closing
from dataclasses import replace

from evoemo.models import ModelSettings
from evoemo.models.local.encoders import Entailment
from evoemo.negotiation import Rating
from evoemo.negotiation.transcript import Audit
from evoemo.policy.states import STATE_SETS, build_states
from evoemo.results.judges import describe_accuracy
from evoemo.scoring.expression.judges import add_expression, build_expression_judge
from evoemo.scoring.expression.validation import expression_examples, measure_expression

JUDGE = "facebook/bart-large-mnli"

settings, blank = ModelSettings(model=f"local/{JUDGE}"), Audit(Rating(), Rating(), judge=JUDGE)
with closing(Entailment(JUDGE, "int8")) as model:
    for name, states in STATE_SETS.items():
        judge = build_expression_judge(settings, lambda _, request: model.complete(request), build_states(name))
        rated = [add_expression(replace(one, audit=blank), judge) for one in expression_examples(states)]
        print(f"{name}: {describe_accuracy(measure_expression(rated))}", flush=True)
