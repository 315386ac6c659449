"""A live study at one moment, as users and reports read it."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from evoemo.workflows.live.database import Database, Phase
from evoemo.workflows.live.verdict import standing_of


class LiveReader:
    def __init__(self, path: Path) -> None:
        self.database = database = Database(path, writes=False)
        with database.reading():
            self.settings, self.best = database.settings(), database.best()
            self.phases = [Phase(*row) for row in database.rows("SELECT * FROM phases ORDER BY number")]
            self.standings = {
                one: standing_of(database, one.number) for one in self.phases if one.kind != "fallen back"
            }
            self.begun, self.reported = database.row("SELECT count(*), count(reward) FROM conversations")
            latest = database.row("SELECT number, changed_at FROM generations ORDER BY number DESC LIMIT 1")
            self.prior: str | None = (database.row("SELECT source FROM prior") or [None])[0]
        self.generations: int = latest[0] if latest else 0
        self.changed_at: int | None = latest and latest[1]
        self.status = self.phases[-1].kind
        # After a fall, it is the phase that lost.
        self.phase, self.standing = [*self.standings.items()][-1]

    def summary(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "negotiations": self.reported,
            "started": self.begun,
            "generations": self.generations,
            "changed_at": self.changed_at,
            "best": self.best and self.best.summary(),
            "versus": {"control": self.standing.summary()},
            "arms": {name: asdict(arm) for name, arm in self.standing.arms.items()},
            "phases": [
                {"kind": phase.kind, "began": phase.began, "control": own.summary() if own else None}
                for phase, own in zip(self.phases, map(self.standings.get, self.phases), strict=True)
            ],
            "settings": self.settings.model_dump(mode="json", exclude={"format"}) | {"prior": self.prior},
        }
