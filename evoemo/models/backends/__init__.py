"""Where a model runs. `backend.py` is the interface."""
