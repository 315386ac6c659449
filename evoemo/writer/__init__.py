"""Asking a model for a new text, and refusing what is not safe to ship."""
