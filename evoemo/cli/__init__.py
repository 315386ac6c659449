"""The evoemo command."""
