"""Work on top of runs: sweeps and audits."""
