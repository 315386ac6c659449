"""Plots, words, the report and exports, all from stored runs."""
