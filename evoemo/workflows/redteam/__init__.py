"""Probing a bot, attacking it, and comparing two of its versions. The side that is tested is the target."""
