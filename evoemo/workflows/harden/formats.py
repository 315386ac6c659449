"""The files that a hardening has beside those of a red team."""

from pathlib import Path

from evoemo.documents import load
from evoemo.policy import Policy
from evoemo.scoring.faults.replies import Fault
from evoemo.search.wording.prompts import PromptState
from evoemo.settings import Stored
from evoemo.storage.folder import HARDENING, RESTORE
from evoemo.storage.formats import Tally
from evoemo.storage.transcripts import check_count
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.writer.asking import Excerpt

PROMPT, DIFF, ROUNDS = "prompt.j2", "prompt.diff", "rounds.json"


class HardeningFile(Stored):
    """It marks the folder, and has what was taken from the red team."""

    file: str  # the name of the owner's file
    original: str
    attacks: tuple[Policy, ...]  # the hostile side's, in the search
    examples: tuple[Excerpt, ...]  # of the training negotiations that broke the original
    faulty: tuple[str, ...]  # the ids of the held-out ones that had a fault


class RoundsFile(Stored):
    """It is written after each round's transcripts."""

    search: PromptState = PromptState()
    faults: dict[str, Fault] = {}  # the first of each negotiation that had any
    tally: Tally = Tally()
    finished: bool = False


def round_stage(number: int) -> str:
    return f"round-{number:04d}"


def load_hardening(folder: SearchFolder) -> HardeningFile:
    return load(folder.path / HARDENING, HardeningFile, RESTORE)


def load_rounds(folder: SearchFolder) -> RoundsFile:
    """As before the first round, if any of their transcripts is gone. The journal then plays them again."""
    if not (path := Path(folder.path, ROUNDS)).exists():
        return RoundsFile()
    rounds = load(path, RoundsFile, folder.how_to_rebuild())
    if not all(map(Path.exists, played := [folder.stage_path(round_stage(n)) for n in range(rounds.search.rounds)])):
        return RoundsFile()
    check_count(played, rounds.tally.negotiations, folder.how_to_rebuild())
    return rounds
