"""A search for a policy, with its final race, its comparisons and its audit."""
