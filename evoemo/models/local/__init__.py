"""A transformers model in this process, shared by many negotiations."""
