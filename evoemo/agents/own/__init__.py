"""A user's own function or bot as a side."""
