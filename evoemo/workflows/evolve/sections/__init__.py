"""The sections of a run's report, each with its plots."""
