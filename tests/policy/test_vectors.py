import json
from pathlib import Path

import pytest

from evoemo.policy import Policy

ROOT = Path(__file__).parents[2]
VECTORS = ROOT / "docs/reference/policy-vectors.json"
CASES = json.loads(VECTORS.read_text())["cases"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_policy_plays_as_its_published_vectors_say(case):
    mood = (policy := Policy(**case["policy"])).start(case["seed"], listed_price=case["listed_price"])
    for turn in case["turns"]:
        if turn["turn"] > 1:
            mood.advance(**turn["observed"])
        assert (mood.emotion, mood.instruction) == (turn["emotion"], turn["instruction"])
        assert mood.temperature == pytest.approx(turn["temperature"])
        if chances := turn.get("chances"):
            assert mood.chance == pytest.approx(chances[policy.states.index(mood.emotion)])


def test_another_language_that_follows_the_specification_agrees(node):
    assert node(ROOT / "examples/policy.mjs", VECTORS) == f"{sum(len(one['turns']) for one in CASES)} turns agree\n"
