import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import evoemo
from evoemo.policy import baselines
from evoemo.policy.emotions import EMOTIONS, INSTRUCTIONS
from evoemo.policy.policy import Policy, Schedule


def path_of(mood, turns):
    path = []
    for _ in range(turns):
        path.append((mood.emotion, mood.temperature))
        mood.advance(seller_price=900)
    return path


def test_the_schedule_is_the_papers():
    assert [Schedule().at(turn) for turn in (0, 1, 2, 100)] == pytest.approx([0.7, 0.665, 0.63175, 0.1])


def test_emotions_follow_the_current_row():
    policy = Policy(id="p", transitions=[[1, 0, 0, 0, 0, 0, 0]] * 6 + [[0, 0, 0.25, 0, 0.75, 0, 0]])
    paths = Counter(tuple(emotion for emotion, _ in path_of(policy.start(seed), 3)) for seed in range(4000))
    assert set(paths) == {("neutral", "fear", "anger"), ("neutral", "sadness", "anger")}
    assert paths["neutral", "fear", "anger"] == pytest.approx(1000, abs=90)


@given(st.integers(), st.integers(0, 10))
def test_a_restored_mood_goes_on_as_the_original_would(seed, turns):
    policy = baselines()["uniform"]
    mood = policy.start(seed)
    path_of(mood, turns)
    twin = policy.restore(json.loads(json.dumps(mood.state())))
    assert path_of(twin, 8) == path_of(mood, 8)


def test_a_mood_is_refused_by_another_policy():
    with pytest.raises(evoemo.InputError, match="belongs to policy uniform"):
        baselines()["anger"].restore(baselines()["uniform"].start().state())


def test_baselines_keep_their_emotion_and_vanilla_has_none():
    assert {emotion for emotion, _ in path_of(baselines()["fear"].start(), 9)} == {"fear"}
    mood = baselines()["vanilla"].start()
    assert ({emotion for emotion, _ in path_of(mood, 9)}, mood.instruction) == ({None}, "")


def test_each_instruction_names_its_own_emotion_alone():
    for emotion, instruction in INSTRUCTIONS.items():
        assert [other for other in EMOTIONS if other in instruction] == [emotion]


def test_an_exported_policy_loads_without_the_heavy_libraries(run):
    program = (
        "import sys, evoemo; print(evoemo.load_policy('run/best.json').start().instruction);"
        "print({'torch', 'litellm', 'matplotlib', 'scipy'} & set(sys.modules))"
    )
    lines = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.splitlines()
    assert lines == [INSTRUCTIONS[run.best.first], "set()"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"transitions": [[1]]}, "7 rows of 7"),
        ({"format": 4}, "from a newer EvoEmo"),
        ({"states": ["a", "b"]}, "2 rows of 2"),
        ({"first": "glee"}, "first should be one of"),
        ({"instructions": {"fear": "x"}}, "should have each"),
        ({"reactions": {"late": [0]}}, "7 shifts"),
    ],
)
def test_a_bad_policy_file_is_refused(run, change, message):
    file = run.path / "best.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(evoemo.InputError, match=message):
        evoemo.load_policy(file)


def test_a_policy_carries_its_own_states_and_a_file_leaves_out_the_seven_emotions(run):
    Path("own.json").write_text(
        Policy(id="p", states=["plead", "hold"], transitions=[[0, 1], [1, 0]]).model_dump_json()
    )
    policy = evoemo.load_policy("own.json")
    assert [state for state, _ in path_of(policy.restore(policy.start().state()), 3)] == ["hold", "plead", "hold"]
    assert "states" not in json.loads((run.path / "best.json").read_text()) and run.best.states == EMOTIONS
    with pytest.raises(evoemo.InputError, match="states that the agents can't play"):
        evoemo.compare(run, {"compare.policies": "own.json"})
