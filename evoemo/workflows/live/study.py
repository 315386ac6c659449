"""A live study, as an agent uses it."""

import os
import time
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import closing
from pathlib import Path
from typing import Any

from evoemo.errors import InputError, log
from evoemo.policy import Policy
from evoemo.settings import validate
from evoemo.storage.policy_file import load_policy
from evoemo.workflows.live.background import last_review, reviewer_of
from evoemo.workflows.live.database import Database
from evoemo.workflows.live.moods import LiveTurn, UnknownConversation, begin, go_on
from evoemo.workflows.live.settings import (
    LASTING,
    LiveSettings,
    checked_id,
    checked_name,
    checked_number,
    checked_reward,
)

FALLEN_BACK = "was clearly losing, so it has fallen back: every new conversation gets no instruction"


class LiveMood:
    """One conversation. In the control arm, `emotion` and `temperature` are None, and `instruction` is empty."""

    def __init__(self, study: "LiveStudy", turn: LiveTurn) -> None:
        self._study = study
        self._take(turn)

    def _take(self, turn: LiveTurn) -> None:
        self.id, self.turn = turn.id, turn.turn
        self.emotion, self.instruction, self.temperature = turn.emotion, turn.instruction, turn.temperature

    def advance(self, **observed: Any) -> None:
        """Move to the next turn, after the other side's reply. It takes what `Mood.advance` takes."""
        self._take(self._study.next_turn(self.id, self.turn, observed))


class LiveStudy:
    """It keeps nothing but what its folder holds, so any thread or process may make any call."""

    keeps_reports = True

    def __init__(self, path: Path, *, paced: bool = True) -> None:
        """If `paced`, a report waits while the learning is a whole generation behind."""
        self.path, self._database, self._paced = path, Database(path.absolute()), paced
        self._reviews: dict[int, Future[str]] = {}  # by process
        self._told = 0  # the phase whose fall has been logged

    def start(self, id: object, *, listed_price: float | None = None, group: object = None) -> LiveMood:
        """For an id that has begun already, it gives that conversation as it stands."""
        return LiveMood(self, self.first_turn(id, listed_price, group))

    def first_turn(self, id: object, listed_price: object = None, group: object = None) -> LiveTurn:
        name, price = checked_id(id), checked_number(listed_price, "listed_price")
        turn = begin(self._database, name, None if group is None else checked_name(group, "group"), price)
        if (
            turn.emotion is None
            and (phase := self._database.phase()).kind == "fallen back"
            and self._told < phase.number
        ):
            self._told = phase.number
            log.warning("The study in %s %s. To try again, resume it.", self.path, FALLEN_BACK)
        return turn

    def next_turn(self, id: object, turn: int | None, observed: dict[str, Any]) -> LiveTurn:
        return go_on(self._database, checked_id(id), turn, observed)

    def finish(self, id: object, reward: float) -> None:
        """Once it returns, the reward is on the disk. If a conversation gets several, the latest counts."""
        name, reward, database = checked_id(id), checked_reward(reward), self._database
        with database.writing():
            if not (found := database.row("SELECT number, reward FROM conversations WHERE id = ?", name)):
                raise UnknownConversation(name)
            if found[1] == reward:
                return
            database.add("reports", None, found[0], now := time.time(), reward)
            database.rows(
                "UPDATE conversations SET reward = ?, reported = coalesce(reported, ?), "
                "begun_meanwhile = coalesce(begun_meanwhile, ? - number) WHERE number = ?",
                *(reward, now, database.last("conversations"), found[0]),
            )
            reports = database.last("reports")
        if reports == last_review(reports):
            self._ask_for_review()

    def _ask_for_review(self) -> None:
        if (earlier := self._reviews.get(os.getpid())) and not earlier.done():
            if not self._paced:
                return
            earlier.result()
        review = self._reviews[os.getpid()] = reviewer_of(os.getpid()).ask(self._database.folder)
        review.add_done_callback(lambda done: self._warn(done.result()))

    def _warn(self, failure: str) -> None:
        if failure:
            log.warning("The study in %s could not learn. %s Its reports are kept.", self.path, failure)

    def _catch_up(self) -> str:
        database = self._database
        reviewed, is_founded = database.row("SELECT reviewed, EXISTS (SELECT 1 FROM generations) FROM study")
        if is_founded and reviewed >= last_review(database.last("reports")):
            return ""
        return reviewer_of(os.getpid()).ask(database.folder).result()

    def found(self) -> None:
        """Waits for the first generation, without which no conversation can start."""
        if not self._database.row("SELECT 1 FROM generations"):
            self.learn()

    def learn(self) -> None:
        """Wait for any learning that is due. Called after each `finish`, it makes a simulation repeatable."""
        if failure := self._catch_up():
            raise InputError(f"The study in {self.path} could not learn. {failure}")

    def summary(self) -> dict[str, Any]:
        """What `evoemo show --json` prints, once any learning that is due has ended."""
        from evoemo.workflows.live.reader import LiveReader

        self._warn(self._catch_up())
        with closing((reader := LiveReader(self._database.folder)).database):
            return reader.summary()

    @property
    def best(self) -> Policy | None:
        """The frozen policy, or else the one that promises most. None before there is any evidence."""
        return self._database.best()

    def change(self, changes: dict[str, Any]) -> None:
        with self._database.writing():
            old = self._database.settings()
            new = validate(LiveSettings, old.model_dump() | changes, str(self.path))
            for key in LASTING:
                if repr(getattr(old, key)) != repr(getattr(new, key)):
                    raise InputError(f"{self.path} began with another {key}. Leave that out, or name a new folder.")
            if new == old:
                return
            self._database.rows("UPDATE study SET settings = ?", new.model_dump_json())
        self._database.save_best()

    def bar(self, *states: str | Sequence[str]) -> None:
        """No later turn shows these, in any conversation. Those that were barred before stay so."""
        more = [one for given in states for one in (given if isinstance(given, list | tuple) else [given])]
        self.change({"barred": [*dict.fromkeys([*self._database.settings().barred, *map(str, more)])]})

    def freeze(self, policy: str | os.PathLike[str] | None = None) -> None:
        """Stop learning, and test one policy afresh against the control: the best so far, or a `best.json`."""
        database, given = self._database, policy and load_policy(policy)
        if not given:
            self.learn()
        with database.writing():
            phase, settings = database.phase(), database.settings()
            if not (chosen := given or database.best()):
                raise InputError(f"{self.path} has learned nothing yet. Report more rewards, or name a best.json.")
            if chosen.role != settings.role or chosen.states != (*settings.states,) or not chosen.instructions:
                raise InputError(
                    f"{policy} is not a policy of a {settings.role} with an instruction for each of "
                    f"{', '.join(settings.states)}, as this study needs. Test it in a new study."
                )
            if phase.policy and (not given or database.policy(phase.policy) == given):
                return
            database.add("policies", name := f"frozen-{phase.number + 1}", chosen.model_dump_json())
            database.begin_phase("frozen", name)
        database.save_best()

    def resume(self) -> None:
        """Learn again, after a freeze or a fall back. The verdict starts afresh."""
        with self._database.writing():
            if self._database.phase().kind != "learning":
                self._database.begin_phase("learning")
        self._database.save_best()

    def close(self) -> None:
        """Waits for the learning that is under way. Nothing is lost without it."""
        if review := self._reviews.get(os.getpid()):
            review.result()
        self._database.rows("PRAGMA wal_checkpoint")
        self._database.close()

    def __repr__(self) -> str:
        return f"<LiveStudy {self.path}>"
