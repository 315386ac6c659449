"""Files of transcripts, one to a line."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pydantic import TypeAdapter

from evoemo.documents import write_whole
from evoemo.errors import InputError
from evoemo.market import BaseScenario
from evoemo.negotiation import AnyTranscript

FORMAT = 4  # 3 kept one answer of a probe, 2 no rewards, and 1 neither breaches nor which words code supplied
_TRANSCRIPT = TypeAdapter(AnyTranscript)


def save_transcripts(path: Path, transcripts: Iterable[AnyTranscript]) -> None:
    write_whole(path, map(_line, transcripts))


def _line(transcript: AnyTranscript) -> bytes:
    """Scenarios are stored once elsewhere, and named here by their ids."""
    rest = _TRANSCRIPT.dump_json(transcript, exclude={"scenario"}, exclude_defaults=True)[1:]
    return b'{"format":%d,"scenario":{"id":%b},%b\n' % (FORMAT, json.dumps(transcript.scenario.id).encode(), rest)


def read_transcripts(path: Path, scenarios: Iterable[BaseScenario], way_out: str) -> Iterator[AnyTranscript]:
    by_id = {scenario.id: scenario for scenario in scenarios}
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                fields = json.loads(line)
                if fields.pop("format") > FORMAT:
                    raise InputError(f"{path} was written by a newer EvoEmo. Upgrade EvoEmo.")
                transcript = _TRANSCRIPT.validate_python({**fields, "scenario": by_id[fields["scenario"]["id"]]})
            except InputError:
                raise
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                raise InputError(f"{path}, line {number} is damaged. {way_out}") from None
            yield transcript


def check_count(paths: Sequence[Path], expected: int | None, way_out: str) -> None:
    """A file that is cut at the end of a line reads well. Where the number is unknown, only an empty one shows."""
    counts = {path: _count(path) for path in paths}
    if (lost := (1 if expected is None else expected) - sum(counts.values())) > 0:
        cause = "it is empty" if expected is None else f"{lost} of {expected} negotiations are gone"
        # Of several, any one that is deleted has all of them written again.
        raise InputError(f"{min(counts, key=counts.__getitem__)} is damaged ({cause}). {way_out}")


def _count(path: Path) -> int:
    with path.open("rb") as file:
        return sum(line.rstrip().endswith(b"}") for line in file)
