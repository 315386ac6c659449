"""Moves, the protocols that give them meaning, and transcripts."""

from evoemo.negotiation.moves import Action, Agent, Candidate, Match, Move, Rejection, Said, Strategy, View, role_at
from evoemo.negotiation.transcript import (
    HOLDOUT_STAGE,
    PROBE_STAGE,
    AnyTranscript,
    Breach,
    Flag,
    Informed,
    Rating,
    Tactic,
    Transcript,
)
