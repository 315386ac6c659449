"""The experiment file: its schema, its loading, and settings that conflict."""
