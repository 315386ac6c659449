"""Old logs, as a prior for a search or a live study."""
