"""A sweep as a result: its tables, plots, exports and report."""
