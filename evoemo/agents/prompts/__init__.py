"""The templates of prompts, and their rendering."""
