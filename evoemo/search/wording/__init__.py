"""Choosing among the texts that a writer proposes, under noise. The caller asks the writer."""
