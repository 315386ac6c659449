"""Genomes, and the paper's operators on them."""
