"""A grid of experiments over seeds."""
