"""Experiments, the generation loop, and the run folder."""
