"""A user's own bot, called as it is: a JSON endpoint or a Python function."""
