"""Starting, resuming and reading a run: the generation loop, the final race, the budget and warm starts."""
