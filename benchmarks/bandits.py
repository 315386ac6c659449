"""What one might use in place of a live study. Each has a study's calls, but keeps no control."""

import random
from collections import defaultdict
from types import SimpleNamespace

import numpy as np

from evoemo.policy import EMOTIONS, baselines

N = len(EMOTIONS)


class Thompson:
    """Over the seven fixed emotions, with a normal posterior for each one's mean reward."""

    def __init__(self, seed):
        self._rng, self._arms, self._rewards = np.random.default_rng(seed), {}, [[] for _ in EMOTIONS]

    def _posterior(self):
        every = [reward for own in self._rewards for reward in own] or [0.0]
        counts = np.array([*map(len, self._rewards)]) + 1
        return (np.array([*map(sum, self._rewards)]) + np.mean(every)) / counts, (np.std(every) or 1) / counts**0.5

    def start(self, number, listed_price):
        self._arms[number] = arm = self._rng.normal(*self._posterior()).argmax()
        return baselines()[EMOTIONS[arm]].start(0)

    def finish(self, number, reward):
        self._rewards[self._arms.pop(number)].append(reward)

    def best(self):
        return baselines()[EMOTIONS[self._posterior()[0].argmax()]]


class Vowpal:
    """Vowpal Wabbit's contextual bandit chooses each turn's emotion, given the turn and the emotion before.

    Each choice is then charged the conversation's reward, less the mean so far.
    """

    def __init__(self, seed, options):
        from vowpalwabbit import Workspace

        self._model = Workspace(f"--cb_explore_adf -q ca --quiet --random_seed {seed} {options}")
        self._rng, self._choices, self._rewards = random.Random(seed), defaultdict(list), []

    @staticmethod
    def _example(turn, before, labelled=None, label=""):
        actions = (f"{label if arm == labelled else ''} |a {emotion}" for arm, emotion in enumerate(EMOTIONS))
        return [f"shared |c turn{min(turn, 6)} after{before}", *actions]

    def start(self, number, listed_price):
        mood, choices = SimpleNamespace(instruction="", temperature=None), self._choices[number]

        def advance(**_):
            context = len(choices), choices[-1][1] if choices else None
            chances = self._model.predict(self._example(*context))
            (arm,) = self._rng.choices(range(N), chances)
            choices.append((context, arm, chances[arm]))
            mood.emotion = EMOTIONS[arm]

        mood.advance = advance
        advance()
        return mood

    def finish(self, number, reward):
        self._rewards.append(reward)
        cost = (np.mean(self._rewards) - reward) / (np.std(self._rewards) or 1)
        for context, arm, chance in self._choices.pop(number):
            self._model.learn(self._example(*context, arm, f"0:{cost}:{chance}"))

    def best(self):
        """Its greedy choices. They may depend on the turn, so they need no matrix."""
        path = []
        for turn in range(30):
            path.append(int(np.argmax(self._model.predict(self._example(turn, path[-1] if path else None)))))
        return Scripted([EMOTIONS[arm] for arm in path])


class Scripted:
    """A fixed order of emotions, in a policy's place."""

    id, role, reacts = "scripted", "buyer", False

    def __init__(self, emotions):
        self._emotions = emotions

    def start(self, seed, listed_price):
        mood, left = baselines()["neutral"].start(0), iter(self._emotions)
        mood.emotion, advance = next(left), mood.advance

        def follow():
            advance()
            mood.emotion = next(left)

        mood.advance = follow
        return mood
