"""Arms, held-out cases and verdicts."""
