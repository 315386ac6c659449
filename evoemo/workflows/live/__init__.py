"""A study that learns from real conversations, and tests what it learns against a control."""
