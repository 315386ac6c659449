"""Evolving a bot's system prompt against what a red team found, and then attacking it afresh."""
