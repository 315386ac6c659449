"""A sweep in the terminal."""

from evoemo.cli.terminal import heading, say, show_table
from evoemo.reports.sweeps import words
from evoemo.studies.sweep_reader import SweepReader


def show_sweep(sweep: SweepReader) -> None:
    heading(f"Sweep {sweep.path}: {sweep.status.status}")
    say(f"{sweep.status.reason} {words.describe_cost(sweep)}".strip())
    if not sweep.cells:
        return
    for notice in words.notices(sweep):
        say(notice, "yellow")
    for one in words.ranking_tables(sweep):
        show_table(one)
    say(words.ranking_note(sweep), "dim")
    if settings := words.settings_table(sweep):
        show_table(settings, left=(0, 1))
    for one in (*words.arm_tables(sweep), *words.measure_tables(sweep.ranked)):
        show_table(one, left=(0, 1) if "arm" in one.header else (0,))
    say()
    say(words.intervals_note(sweep))
    say(words.describe_ranking(sweep), "bold")
    if flags := words.describe_flags(sweep):
        say(flags, "bold yellow")
