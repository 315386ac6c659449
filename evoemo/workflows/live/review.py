"""What a study does as its reports come in: it breeds the next generation, and falls back if it is losing."""

import json

from filelock import FileLock

from evoemo.domain import MARKETPLACE
from evoemo.search.learning.evidence import Evidence
from evoemo.search.methods.live import LiveSearch
from evoemo.search.methods.population import PopulationState
from evoemo.search.search import StartingPoint
from evoemo.workflows.live.background import last_review
from evoemo.workflows.live.database import REVIEW_LOCK, Database, Phase
from evoemo.workflows.live.evidence import current_evidence, prior_of
from evoemo.workflows.live.verdict import standing_of

TRIAL = 300  # conversations, in which a search that is still finding its way may lose
RECENT, RECENT_ALPHA = 1000, 0.001  # the second is small, since this test is made again for every such stretch
WHOLE_CHECKS = 8  # in each doubling of the reports


def review(database: Database) -> None:
    """It does nothing if none is due. Any number of processes may call it, and a kill at any point loses nothing."""
    with FileLock(database.folder / REVIEW_LOCK):
        if not database.row("SELECT 1 FROM generations"):
            _found(database)
        reviewed, due = database.row("SELECT reviewed FROM study")[0], last_review(database.last("reports"))
        if reviewed < due:
            _review(database, database.phase(), reviewed, due)


def _found(database: Database) -> None:
    settings, prior = database.settings(), prior_of(database)
    _save(database, LiveSearch(settings.seed, StartingPoint(prior.states, (), prior), settings.barred), None)


def _review(database: Database, phase: Phase, reviewed: int, due: int) -> None:
    if phase.kind != "fallen back" and _is_losing(database, phase, reviewed, due):
        with database.writing():
            if database.phase() == phase:
                database.begin_phase("fallen back")
    if phase.kind == "learning":
        _breed(database, *current_evidence(database))
    with database.writing():
        database.rows("UPDATE study SET reviewed = ?", due)


def _is_losing(database: Database, phase: Phase, reviewed: int, due: int) -> bool:
    """Clearly so in its latest conversations, or in all of them and with no sign of a turn for the better."""
    recent = standing_of(database, phase.number, latest=RECENT, alpha=RECENT_ALPHA)
    size = sum(arm.conversations for arm in recent.arms.values())
    step = 2 ** due.bit_length() // (2 * WHOLE_CHECKS)  # reading it all gets rarer as it gets longer
    if size == RECENT and due // step == reviewed // step:
        return recent.verdict == "worse"
    whole = standing_of(database, phase.number)
    if not whole.path or (phase.kind == "learning" and size < TRIAL):
        return False
    last, half = whole.counted - 1, whole.counted // 2
    still = whole.path.value[last] * last < whole.path.value[half] * half
    return bool(still and whole.verdict == "worse") or (size == RECENT and recent.verdict == "worse")


def _breed(database: Database, evidence: Evidence, changed: int | None) -> None:
    if any(not batch.inherited for batch in evidence.batches):
        settings = database.settings()
        state = database.parse(
            PopulationState, database.row("SELECT search FROM generations ORDER BY number DESC LIMIT 1")
        )
        (search := LiveSearch(settings.seed, state, settings.barred)).learn(evidence)
        _save(database, search, changed)


def _save(database: Database, search: LiveSearch, changed: int | None) -> None:
    settings, policies, (chances, best) = database.settings(), search.ask(), search.traffic()
    worded = {"role": settings.role, "instructions": settings.states}
    shares = json.dumps(dict(zip((policy.id for policy in policies), chances, strict=True)))
    with database.writing():
        for policy in policies:
            text = policy.model_copy(update=worded).in_domain(MARKETPLACE).model_dump_json()
            database.rows("INSERT OR REPLACE INTO policies VALUES (?, ?)", policy.id, text)
        begun, state = database.last("conversations"), search.state
        database.add("generations", state.generation, begun, changed, best and best.id, shares, state.model_dump_json())
    database.save_best()
