"""Moves, the protocols that give them meaning, and transcripts."""
