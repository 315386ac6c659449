"""A live study's SQLite file, which several threads and processes share."""

import os
import sqlite3
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast
from weakref import WeakSet

from evoemo.documents import parse_json, store
from evoemo.errors import InputError, InvalidData
from evoemo.policy import Policy
from evoemo.settings import M, validate
from evoemo.workflows.live.settings import LiveSettings

FILE, REVIEW_LOCK = "live.sqlite", ".review.lock"
FORMAT = 1  # the file's user_version
BUSY_SECONDS = 30
# docs/reference/files.md says what each table holds.
_TABLES = """
CREATE TABLE study (settings TEXT NOT NULL, reviewed INTEGER NOT NULL DEFAULT 0);
CREATE TABLE prior (source TEXT NOT NULL, evidence TEXT NOT NULL);
CREATE TABLE phases (number INTEGER PRIMARY KEY, kind TEXT NOT NULL, policy TEXT, began REAL NOT NULL);
CREATE TABLE policies (id TEXT PRIMARY KEY, policy TEXT NOT NULL);
CREATE TABLE generations (
    number INTEGER PRIMARY KEY, conversations INTEGER NOT NULL, changed_at INTEGER, best TEXT,
    chances TEXT NOT NULL, search TEXT NOT NULL
);
CREATE TABLE conversations (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, "group" TEXT, phase INTEGER NOT NULL, began REAL NOT NULL,
    control_chance REAL NOT NULL, policy TEXT, policy_chance REAL, listed_price REAL,
    reward REAL, reported REAL, begun_meanwhile INTEGER
);
CREATE INDEX by_group ON conversations ("group") WHERE "group" IS NOT NULL AND control_chance < 1;
CREATE INDEX by_phase ON conversations (phase);
CREATE TABLE turns (
    conversation INTEGER NOT NULL, turn INTEGER NOT NULL, emotion TEXT, chance REAL NOT NULL,
    seller_price REAL, buyer_price REAL, message TEXT, mood TEXT, PRIMARY KEY (conversation, turn)
) WITHOUT ROWID;
CREATE TABLE reports (
    number INTEGER PRIMARY KEY, conversation INTEGER NOT NULL, time REAL NOT NULL, reward REAL NOT NULL
);
"""
PhaseKind = Literal["learning", "frozen", "fallen back"]


class Phase(NamedTuple):
    """A stretch of a study that has a verdict of its own."""

    number: int
    kind: PhaseKind
    policy: str | None  # the frozen one
    began: float


class Database:
    """It has one connection, which threads take in turns."""

    def __init__(self, folder: Path, *, writes: bool = True) -> None:
        self.folder, self.file, self._mode = folder, (folder / FILE).absolute(), "rw" if writes else "ro"
        self.lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        with _ALL_LOCK:
            _ALL.add(self)

    @classmethod
    def create(cls, folder: Path, settings: LiveSettings, prior: tuple[str, str] | None) -> None:
        """Whole, or not at all. The caller keeps other processes out."""
        (draft := folder / f".{FILE}.partial").unlink(missing_ok=True)
        with closing(sqlite3.connect(draft)) as connection:
            connection.executescript(f"PRAGMA journal_mode = OFF; PRAGMA user_version = {FORMAT}; {_TABLES}")
            connection.execute("INSERT INTO study (settings) VALUES (?)", [settings.model_dump_json()])
            connection.execute("INSERT INTO phases VALUES (1, 'learning', NULL, ?)", [time.time()])
            connection.executemany("INSERT INTO prior VALUES (?, ?)", filter(None, [prior]))
            connection.commit()
            connection.execute("PRAGMA journal_mode = WAL")
        draft.replace(folder / FILE)

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            f"{self.file.as_uri()}?mode={self._mode}",
            BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        connection.execute("PRAGMA trusted_schema = OFF")
        if (found := connection.execute("PRAGMA user_version").fetchone()[0]) != FORMAT:
            connection.close()
            if found > FORMAT:
                raise InputError(f"{self.file} has format {found}, from a newer EvoEmo. Upgrade EvoEmo.")
            raise self.damaged("it holds no study")
        return connection

    def damaged(self, cause: str) -> InputError:
        return InputError(f"{self.file} is damaged ({cause.removesuffix('.')}). Restore it from a backup.")

    @contextmanager
    def _locked(self) -> Iterator[sqlite3.Connection]:
        try:
            with self.lock:
                self._connection = self._connection or self._connect()
                yield self._connection
        except sqlite3.OperationalError as error:
            raise OSError(f"{self.file} can't be used now ({error}).") from None
        except sqlite3.DatabaseError as error:
            raise self.damaged(str(error)) from None

    @contextmanager
    def writing(self, *, durable: bool = True) -> Iterator[None]:
        """One transaction. Any outlives a kill, and a `durable` one a power cut too, which takes longer."""
        with self._locked() as connection:
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Its queries see the study at one moment."""
        with self._locked() as connection, connection:
            connection.execute("BEGIN")
            yield

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._locked() as connection:
            return connection.execute(query, values).fetchall()

    def row(self, query: str, *values: object) -> Any:
        return next(iter(self.rows(query, *values)), None)

    def add(self, table: str, *values: object) -> None:
        self.rows(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})", *values)

    def last(self, table: str) -> int:
        """The number of its last row, or 0."""
        return int(self.row(f"SELECT max(number) FROM {table}")[0] or 0)

    def parse(self, model: type[M], found: tuple[str, ...] | None) -> M:
        """From the first column of a row."""
        try:
            return cast(M, _parsed(model, found[0] if found else "null"))
        except InvalidData as error:
            raise self.damaged(error.cause) from None

    def settings(self) -> LiveSettings:
        return self.parse(LiveSettings, self.row("SELECT settings FROM study"))

    def policy(self, name: str) -> Policy:
        return self.parse(Policy, self.row("SELECT policy FROM policies WHERE id = ?", name))

    def phase(self) -> Phase:
        return Phase(*self.row("SELECT * FROM phases ORDER BY number DESC LIMIT 1"))

    def begin_phase(self, kind: PhaseKind, policy: str | None = None) -> None:
        self.add("phases", None, kind, policy, time.time())

    def best(self) -> Policy | None:
        """The frozen policy, or else the one that promises most. None before there is any evidence."""
        name = (
            self.phase().policy or (self.row("SELECT best FROM generations ORDER BY number DESC LIMIT 1") or [None])[0]
        )
        return self.policy(name).without(self.settings().barred) if name else None

    def save_best(self) -> None:
        """After a change, in a transaction of its own, so that no two processes write the file at once."""
        with self.writing(durable=False):
            if best := self.best():
                store(self.folder / "best.json", best)

    def close(self) -> None:
        """The next query connects again."""
        with self.lock:
            if self._connection:
                self._connection.close()
            self._connection = None


_ALL: WeakSet[Database] = WeakSet()
_ALL_LOCK, _FORKING = threading.Lock(), ExitStack()


def _close_all() -> None:
    """A fork would believe that it had its parent's locks, and could then write to a log that is gone."""
    _FORKING.enter_context(_ALL_LOCK)
    for database in [*_ALL]:
        _FORKING.enter_context(database.lock)
        database.close()


def _release_all() -> None:
    _FORKING.pop_all().close()


if sys.platform != "win32":
    os.register_at_fork(before=_close_all, after_in_parent=_release_all, after_in_child=_release_all)


@lru_cache(maxsize=64)
def _parsed(model: type[M], text: str) -> M:
    return validate(model, parse_json(text, model.__name__), model.__name__)
