"""Models behind litellm, which is imported only when one is needed."""
