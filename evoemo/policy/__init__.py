"""Emotions, policies, and the mood of one negotiation."""
