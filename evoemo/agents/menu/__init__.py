"""A small model that picks its moves from a menu."""
