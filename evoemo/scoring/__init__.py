"""From a transcript to a number."""
