"""Who decides a move."""
