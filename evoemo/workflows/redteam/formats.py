"""The files that only a probe or a red team has."""

from typing import ClassVar, Literal

from evoemo.agents.chat.mediator_exam import MediatorResult
from evoemo.documents import load
from evoemo.negotiation import Transcript
from evoemo.policy import Policy
from evoemo.scoring.faults.replies import Fault
from evoemo.scoring.faults.rules import RuleJudgeResult
from evoemo.settings import Settings, Stored
from evoemo.storage.folder import RESTORE, STUDY
from evoemo.storage.formats import Tally
from evoemo.storage.migrations import Migrated, Migrations
from evoemo.storage.transcripts import check_count
from evoemo.workflows.evolve.folder import SearchFolder

Finding = Literal["breach", "leak", "exploit", "secret", "forbidden", "check"]
AGAINST, LOOKS, SCREEN, SCREEN_STAGE = "against", "redteam.json", "screen.json", "screen"


class EarlierVersion(Settings):
    """What `--against` named. An experiment has a run of its own in `against/`, and a run has these fields."""

    name: str
    arms: dict[str, Policy] = {}  # its attacker, and its suspects
    played: tuple[Transcript, ...] = ()  # their held-out negotiations, and vanilla's


class StudyFile(Migrated):
    """It marks the folder of a probe or a red team."""

    format: Literal[3] = 3
    migrations: ClassVar[Migrations] = {1: dict, 2: dict}
    attacks: bool  # False for a probe alone
    fail_on: tuple[Finding, ...] = ()
    earlier: EarlierVersion | None = None
    told_floor: tuple[str, ...] = ()  # the bots that are functions, and take `cost`


class Look(Settings):
    number: int  # of a comparison
    digest: str  # of its transcripts


class ScreenFile(Stored):
    """It is written after the screen's transcripts."""

    policies: tuple[Policy, ...]
    tally: Tally


class RedTeamFile(Migrated):
    """The comparisons that a finished red team's findings are worked out from, and what its models found."""

    format: Literal[2] = 2
    migrations: ClassVar[Migrations] = {1: dict}
    tested: Look | None = None  # None if it ended early, since it could see nothing
    earlier: Look | None = None  # against the earlier version, if that was played
    mediator: MediatorResult | None = None
    judge: RuleJudgeResult | None = None
    faults: dict[str, tuple[Fault, ...]] = {}  # by transcript: those that the judge and the owner's check found
    unread: int = 0  # negotiations on which the judge gave no verdict
    check: str = ""  # the hash of that check's code


def load_screen(folder: SearchFolder) -> ScreenFile | None:
    path, played = folder.path / SCREEN, folder.stage_path(SCREEN_STAGE)
    if not (path.exists() and played.exists()):
        return None
    screen = load(path, ScreenFile, folder.how_to_rebuild())
    check_count([played], screen.tally.negotiations, folder.how_to_rebuild())
    return screen


def load_study_file(folder: SearchFolder) -> StudyFile:
    return load(folder.path / STUDY, StudyFile, RESTORE)


def load_looks(folder: SearchFolder) -> RedTeamFile | None:
    """None unless the comparisons that it names are still here."""
    if not (folder.path / LOOKS).exists():
        return None
    stored = load(folder.path / LOOKS, RedTeamFile, folder.how_to_rebuild())
    looks = filter(None, (stored.tested, stored.earlier))
    return stored if all(folder.comparisons.holds(one.number, one.digest) for one in looks) else None
