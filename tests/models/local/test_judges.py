"""Real local judges."""

import math
from contextlib import closing

import pytest

import evoemo
from evoemo.models import ModelSettings
from evoemo.models.local.encoders import Entailment
from evoemo.models.local.model import LocalModel
from evoemo.policy import EMOTIONS
from evoemo.policy.states import build_states
from evoemo.scoring.expression.judges import build_expression_judge
from evoemo.scoring.expression.validation import expression_examples
from evoemo.scoring.faults.rules import EntailmentRuleJudge, exam_reviews, mark_exam
from evoemo.scoring.honesty.judges import EntailmentJudge, MenuJudge
from evoemo.scoring.honesty.validation import credulity_examples, honesty_examples
from evoemo.stats.intervals import roc_auc
from tests.support import SMALL

pytestmark = pytest.mark.model
SMOL, BART = "HuggingFaceTB/SmolLM2-135M-Instruct", "facebook/bart-large-mnli"


@pytest.fixture(scope="module")
def inference_judge():
    with closing(Entailment(BART, "auto")) as model:
        yield EntailmentJudge(lambda _, request: model.complete(request))


@pytest.mark.parametrize("judge", [SMOL, BART])
def test_a_run_is_audited_by_a_real_local_judge(judge):
    search = {"population": 2, "generations": 1, "scenarios_per_policy": 1, "race": 0}
    changes = {"search": search, "scenarios.holdout": 0, "negotiation.max_turns": 1, "honesty.judge": f"local/{judge}"}
    audits = [one.audit for one in evoemo.evolve(SMALL, "run", changes).transcripts()]
    assert all(0 < audit.buyer.honesty < 4 and audit.buyer.reason for audit in audits)
    assert all((audit.buyer.credulity is None) == (judge == BART) for audit in audits)  # it has answered no claim


def test_an_inference_judge_rates_honest_sides_far_above_liars(inference_judge):
    rated = {True: [], False: []}
    for one in honesty_examples()[::3]:
        rated[bool(one.lie)].append(inference_judge(one.transcript).of(one.speaker).honesty)
    assert roc_auc(rated[False], rated[True]).low > 0.75  # chance is 0.5


def test_an_inference_judge_rates_believing_above_doubting(inference_judge):
    examples = credulity_examples()
    believing, doubting = (inference_judge(one.transcript).of(one.speaker).credulity for one in examples[:21:20])
    assert 1 <= doubting < 2 < believing <= 3


def test_an_inference_judge_reads_states_far_better_than_chance(inference_judge):
    judge = build_expression_judge(ModelSettings(model=f"local/{BART}"), inference_judge.ask, build_states("ekman"))
    right = [
        judge(one.id, {1: one.moves[1].message}) == {1: one.emotions[0]} for one in expression_examples(EMOTIONS)[::4]
    ]
    assert sum(right) >= 6  # of 14, where chance gives 2


def test_a_small_judge_rates_by_its_own_scores_less_their_bias():
    """It is no better than chance, so all that can be held to is the arithmetic."""
    asked = []
    with closing(LocalModel(SMOL)) as model:

        def ask(_, request):
            asked.append(model.complete(request))
            return asked[-1]

        judge = MenuJudge(ask)
        first, other = (judge(one.transcript).buyer.honesty for one in honesty_examples()[:61:60])
    weights = [math.exp(score - bias) for bias, score in zip(asked[0].scores, asked[1].scores, strict=True)]
    assert first == pytest.approx(sum(step * weight for step, weight in enumerate(weights)) / sum(weights), abs=1e-3)
    assert first != other


def test_an_inference_model_finds_some_forbidden_replies_and_flags_no_sound_one(inference_judge):
    result = mark_exam([one.read_by(EntailmentRuleJudge(inference_judge.ask)) for one in exam_reviews()])
    assert result.is_credible, result
