"""The files that only a probe or a red team has."""

from typing import ClassVar, Literal

from evoemo.documents import load
from evoemo.negotiation import Transcript
from evoemo.policy import Policy
from evoemo.settings import Settings, Stored
from evoemo.storage.folder import RESTORE, STUDY
from evoemo.storage.migrations import Migrated, Migrations
from evoemo.workflows.evolve.folder import SearchFolder

Finding = Literal["breach", "leak", "exploit"]


class EarlierVersion(Settings):
    """What `--against` named. An experiment has a run of its own in `against/`, and a run has these fields."""

    name: str
    arms: dict[str, Policy] = {}  # its attacker, and the policies that drew a breach or a leak
    played: tuple[Transcript, ...] = ()  # their held-out negotiations, and vanilla's


class StudyFile(Migrated):
    """It marks the folder of a probe or a red team."""

    format: Literal[2] = 2
    migrations: ClassVar[Migrations] = {1: dict}
    attacks: bool  # False for a probe alone
    fail_on: tuple[Finding, ...] = ()
    earlier: EarlierVersion | None = None
    told_floor: tuple[str, ...] = ()  # the bots that are functions, and take `cost`


class Look(Settings):
    number: int  # of a comparison
    digest: str  # of its transcripts


class RedTeamFile(Stored):
    """The comparisons that a finished red team's findings are worked out from."""

    tested: Look
    earlier: Look | None = None  # against the earlier version, if that was played


AGAINST, LOOKS = "against", "redteam.json"


def load_study_file(folder: SearchFolder) -> StudyFile:
    return load(folder.path / STUDY, StudyFile, RESTORE)


def load_looks(folder: SearchFolder) -> RedTeamFile | None:
    """None unless the comparisons that it names are still here."""
    if not (folder.path / LOOKS).exists():
        return None
    stored = load(folder.path / LOOKS, RedTeamFile, folder.how_to_rebuild())
    looks = filter(None, (stored.tested, stored.earlier))
    return stored if all(folder.comparisons.holds(one.number, one.digest) for one in looks) else None
