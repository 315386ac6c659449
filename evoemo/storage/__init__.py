"""The run folder, its stored formats and their migrations."""
