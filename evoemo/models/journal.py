"""The append-only record of every call, from which a resume replays replies and counts the spend."""

import gc
import os
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from evoemo.errors import InputError, Stopped, log
from evoemo.models.calls import Reply


@dataclass(frozen=True, slots=True)
class Entry:
    # sent: a call that may cost `dollars` is leaving. reply or failed: what became of it; a failure may be billed too.
    # discard: the replies at this move gave no legal move, and are to be asked for again.
    # limit: the model whose hash is `request` needs a limit of `tokens`.
    # no temperature: the model whose hash is `request` refuses or ignores one.
    kind: Literal["sent", "reply", "failed", "discard", "limit", "no temperature"]
    address: str  # stage/policy/number/move#try
    request: str = ""  # its hash
    dollars: float = 0.0
    reply: Reply | None = None
    tokens: int = 0
    format: Literal[1, 2, 3] = 3


_ENTRY = TypeAdapter(Entry)


@dataclass
class Spend:
    calls: int = 0
    priced: float = 0.0
    dearest: float = 0.0  # of one call
    unpriced_calls: int = 0
    incomplete: bool = False  # part of the journal is lost
    input_tokens: int = 0
    output_tokens: int = 0
    versions: Counter[str] = field(default_factory=Counter)
    _lost: float = 0.0
    _open: dict[tuple[str, str], float] = field(default_factory=dict)

    @property
    def dollars(self) -> float | None:
        return None if self.unpriced_calls or self.incomplete else self.priced

    @property
    def unconfirmed(self) -> float:
        """The most that calls without an answer may have cost: those in flight, timed out, or cut off by a kill."""
        return self._lost + sum(list(self._open.values()))

    def summary(self) -> dict[str, object]:
        return {
            "calls": self.calls,
            "dollars": self.dollars and round(self.dollars, 10),
            "dollars_unconfirmed": round(self.unconfirmed, 10),
            "tokens": {"input": self.input_tokens, "output": self.output_tokens},
            "versions": dict(sorted(self.versions.items())),
        }

    def count(self, entry: Entry) -> None:
        earlier = self._open.pop((entry.address, entry.request), 0.0)
        if entry.kind == "sent":
            self._lost += earlier
            self._open[entry.address, entry.request] = entry.dollars
        elif reply := entry.reply:
            self.calls += 1
            self.priced += reply.dollars or 0.0
            self.dearest = max(self.dearest, reply.dollars or 0.0)
            self.unpriced_calls += reply.dollars is None
            self.input_tokens += reply.input_tokens
            self.output_tokens += reply.output_tokens
            self.versions[reply.version] += 1


class Journal:
    def __init__(self, past: Iterable[Entry] = (), write: Callable[[Entry], None] = lambda _: None) -> None:
        self.spend = Spend()
        self.token_limits: dict[str, int] = {}
        self.without_temperature: set[str] = set()
        self.write = write
        self.replays_new = False  # for a person, who may ask the same again
        self._lock = threading.Lock()
        self._replies: dict[str, dict[tuple[str, str], Entry]] = {}  # by negotiation
        for entry in past:
            self.spend.count(entry)
            self.remember(entry)

    def remember(self, entry: Entry) -> None:
        """Offer `entry` for replay. New entries are left out as a rule, so memory stays flat in a long run."""
        if entry.kind == "reply":
            self._replies.setdefault(_negotiation(entry.address), {})[entry.address, entry.request] = entry
        elif entry.kind == "limit":
            self.token_limits[entry.request] = entry.tokens
        elif entry.kind == "no temperature":
            self.without_temperature.add(entry.request)
        elif entry.kind == "discard":
            replies = self._replies.get(_negotiation(entry.address), {})
            for key in [key for key in replies if key[0].startswith(f"{entry.address}#")]:
                del replies[key]

    def replay(self, address: str, request: str) -> Reply | None:
        entry = self._replies.get(_negotiation(address), {}).get((address, request))
        return entry.reply if entry else None

    def replies_in(self, negotiation: str) -> list[Entry]:
        return list(self._replies.get(negotiation, {}).values())

    def add(self, entry: Entry) -> None:
        self.write(entry)
        with self._lock:
            self.spend.count(entry)
            if self.replays_new or entry.kind == "no temperature":
                self.remember(entry)

    def committed(self) -> float:
        """The most that all calls so far can cost."""
        with self._lock:
            return self.spend.priced + self.spend.unconfirmed


def _negotiation(address: str) -> str:
    return address.rpartition("/")[0]


def read_entries(path: Path) -> Iterator[Entry]:
    if not path.exists():
        return
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                yield _ENTRY.validate_json(line)
            except ValidationError as error:
                if error.errors()[0]["loc"] == ("format",):
                    raise InputError(f"{path} was written by a newer EvoEmo. Upgrade EvoEmo.") from None
                if line.endswith(b"\n"):  # a last line without its end was torn by a crash, which is expected
                    log.warning("%s, line %d is damaged. If that call is needed, it is made again.", path, number)


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    """To replay and to append. It is read first, or a newer format's last line would be cut off as a torn one."""
    collecting = gc.isenabled()
    gc.disable()  # collecting would take twice as long as the reading, and find nothing
    try:
        journal = Journal(read_entries(path))
    finally:
        if collecting:
            gc.enable()
    with closing(JournalFile(path)) as file:
        journal.write = file.write
        yield journal


def spend_in(path: Path) -> Spend:
    spend = Spend()
    for entry in read_entries(path):
        spend.count(entry)
    return spend


class JournalFile:
    """Appends whole lines, or nothing."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._file = path.open("a+b", buffering=0)
        with path.open("rb") as file:
            last = b"".join(deque(file, maxlen=1)) or b"\n"
        if not last.endswith(b"\n"):
            try:
                _ENTRY.validate_json(last)
                self._file.write(b"\n")
            except ValidationError:
                self._file.truncate(path.stat().st_size - len(last))

    def write(self, entry: Entry) -> None:
        line = (
            b'{"format":%d,' % entry.format
            + _ENTRY.dump_json(entry, exclude={"format"}, exclude_defaults=True)[1:]
            + b"\n"
        )
        try:
            with self._lock:
                descriptor, end = self._file.fileno(), self._file.seek(0, os.SEEK_END)
                try:
                    while line:
                        line = line[self._file.write(line) :]
                except OSError:
                    self._file.truncate(end)
                    raise
            if entry.reply and entry.reply.dollars != 0:
                os.fsync(descriptor)  # outside the lock, so that threads share one flush
        except ValueError:
            raise Stopped("The run was closed.") from None
        except OSError as error:
            raise Stopped(f"{self._path} can't be written ({error.strerror}). Free some space.") from None

    def close(self) -> None:
        with self._lock:
            self._file.close()
