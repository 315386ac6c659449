"""Language models that write their own moves, and the reading of their replies."""
