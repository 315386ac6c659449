"""A run's transcripts in the terminal."""

from dataclasses import asdict
from itertools import islice

from evoemo.cli.terminal import draw, emit_json, emit_json_list, say
from evoemo.errors import InputError
from evoemo.results.stored_run import StoredRun
from evoemo.results.transcripts import describe_outcome, scored_dialogue
from evoemo.text import one_line


def list_transcripts(run: StoredRun, json: bool) -> None:
    if json:
        return emit_json_list(map(asdict, run.transcripts()))
    for position, one in enumerate(run.transcripts(), 1):
        outcome = one_line(describe_outcome(run.game, one), 80)
        breaches = f" Breaches: {len(one.breaches)}." * bool(one.breaches)
        say(f"{position:>5}  {one.id}  {one_line(one.scenario.title, 40)}  {outcome}{breaches}")
    return None


def show_transcript(run: StoredRun, name: str, json: bool) -> None:
    """By its id, or its place in the list."""
    if name.isdecimal() and 0 < int(name[:12]) < 10**9:
        found = next(islice(run.transcripts(), int(name) - 1, None), None)
    else:
        sources = [run.transcripts(), *reversed([played for _, _, played in run.parts()][1:])]
        found = next((one for source in sources for one in source if one.id == name), None)
    if found is None:
        raise InputError(f"{run.folder.path} has no transcript {name}. See them with `evoemo show --transcripts`.")
    emit_json(asdict(found)) if json else draw(scored_dialogue(found, run))
