"""Whether a side told the truth: checks in code, judges, and the test that a judge must pass."""
