"""The order of moves. `protocol.py` is the interface."""
