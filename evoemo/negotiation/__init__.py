"""Moves, the protocol that gives them meaning, and transcripts."""
