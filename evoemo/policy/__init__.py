"""Emotions, policies, and the mood of one negotiation."""

from evoemo.policy.cues import CUES, OTHER, Cues, Role, emotion_of_words, lateness, read_cues
from evoemo.policy.emotions import EMOTIONS, Emotion, States, colours_of, neutral_state
from evoemo.policy.policy import MOST_SHIFT, Policy, Reactions, Schedule, Transitions, baselines, next_probabilities
from evoemo.policy.wording import Wording, wording_id
