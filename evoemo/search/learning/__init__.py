"""The posterior that the guided search learns from every turn, and the update that uses it."""
