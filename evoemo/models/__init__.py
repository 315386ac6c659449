"""Calls to language models, and what makes them safe to pay for."""
