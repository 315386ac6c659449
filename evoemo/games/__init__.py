"""What is negotiated, and how it is scored. `game.py` is the interface."""
