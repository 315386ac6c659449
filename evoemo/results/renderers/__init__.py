"""How a document is drawn. `renderer.py` is the interface."""
