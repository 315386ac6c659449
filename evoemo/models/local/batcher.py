"""One thread that serves every negotiation's job from shared forward passes.

A job joins at the next pass and leaves when it is done, so a long message holds nobody up.
"""

import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from torch import Tensor

from evoemo.errors import Stopped
from evoemo.models.local.network import Network

T = TypeVar("T")
# A job yields texts, each with a count n. It is sent the logits after the last n tokens of each, stacked.
Needs = list[tuple[list[int], int]]
Job = Generator[Needs, Tensor, T]
GATHER_SECONDS = 0.003  # a negotiation that was just answered asks again within about this long


@dataclass
class _Running:
    job: Job[Any]
    needs: Needs
    result: Future[Any] = field(default_factory=Future)


class Batcher:
    def __init__(self, load: Callable[[], Network]) -> None:
        """Its own thread loads the network too.

        Each thread that computes gets its own OpenMP workers. Once those outnumber the cores, they all sleep between
        operations, and waking them takes longer than most operations do.
        """
        loaded: Future[Network] = Future()
        self._arrivals: SimpleQueue[_Running | None] = SimpleQueue()
        self._lock = threading.Lock()
        self._closed = False
        self._thread = threading.Thread(target=self._serve, args=(load, loaded), name="evoemo-local-model", daemon=True)
        self._thread.start()
        self.network = loaded.result()

    def run(self, job: Job[T]) -> T:
        running = _Running(job, next(job))
        with self._lock:
            if self._closed:
                raise Stopped("The local model was closed.")
            self._arrivals.put(running)
        result: T = running.result.result()
        return result

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._arrivals.put(None)
        self._thread.join()

    def _serve(self, load: Callable[[], Network], loaded: Future[Network]) -> None:
        try:
            loaded.set_result(load())
        except Exception as error:
            loaded.set_exception(error)
            return
        jobs: list[_Running] = []
        answered = False
        while self._admit(jobs, GATHER_SECONDS * answered):
            try:
                self._advance(jobs)
            except Exception as error:  # out of memory, say: the waiting threads must hear of it
                _fail(jobs, Stopped(f"The local model failed: {error}"))
            unfinished = [running for running in jobs if not running.result.done()]
            jobs, answered = unfinished, len(unfinished) < len(jobs)
        _fail(jobs, Stopped("The local model was closed."))

    def _admit(self, jobs: list[_Running], patience: float) -> bool:
        try:
            while running := self._arrivals.get(timeout=patience if jobs else None):
                jobs.append(running)
        except Empty:
            return True
        return False

    def _advance(self, jobs: list[_Running]) -> None:
        paths = iter(self.network.step([text for running in jobs for text, _ in running.needs]))
        ready: list[tuple[_Running, list[int]]] = []
        for running in jobs:
            tails = [path[-count:] if (path := next(paths)) else None for _, count in running.needs]
            if all(tails):
                ready.append((running, [slot for tail in tails if tail for slot in tail]))
        if not ready:
            return
        rows = {slot: row for row, slot in enumerate(dict.fromkeys(slot for _, slots in ready for slot in slots))}
        logits = self.network.logits(list(rows))
        for running, slots in ready:
            try:
                running.needs = running.job.send(logits[[rows[slot] for slot in slots]])
            except StopIteration as end:
                running.result.set_result(end.value)


def _fail(jobs: list[_Running], error: Exception) -> None:
    for running in jobs:
        if not running.result.done():
            running.result.set_exception(error)
