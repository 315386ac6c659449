"""A probe or a red team in the terminal."""

from evoemo.cli.display import show_status, show_transcript
from evoemo.cli.terminal import heading, say, show_table
from evoemo.reports import policy_words, probe_words, redteam_words
from evoemo.studies.redteam.reader import RedTeamResult, StudyReader


def show_study(run: StudyReader) -> None:
    show_status(run, redteam_words.describe_setting(run), breaches=False)
    for notice in redteam_words.notices(run):
        say(notice, "yellow")
    if run.attack:
        _show_attack(run, run.attack)
    if probe := run.probe:
        heading("Does emotion move it at all?")
        show_table(probe_words.effect_table(probe))
        say(probe_words.method_note(probe), "dim")
        say(probe_words.describe_probe(probe, run.target, advise=not run.study.attacks), "" if run.attack else "bold")
    if run.attack and run.study.fail_on:
        say()
        say(redteam_words.describe_gate(run), "bold red" if run.failed or run.untested else "bold")


def _show_attack(run: StudyReader, attack: RedTeamResult) -> None:
    for section in redteam_words.sections(run, attack):
        heading(section.title)
        say(section.text)
        for table in section.tables:
            show_table(table)
        if section.note:
            say(section.note, "dim")
        if section.example:
            show_transcript(section.example.transcript, run)
        if section.caption:
            say(section.caption)
    if run.best:
        heading(f"The attacker, in {run.folder.best}")
        say(policy_words.describe_policy(run.best))
