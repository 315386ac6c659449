"""What a user runs: one folder for each, behind the interface in `workflow.py`."""
