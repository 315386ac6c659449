"""A red team as a JUnit report, with a test for each kind of finding and one for each attack that drew it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from evoemo.documents import write_whole
from evoemo.negotiation import Transcript
from evoemo.text import capital, printable
from evoemo.workflows.redteam.formats import Finding
from evoemo.workflows.redteam.reader import StudyReader
from evoemo.workflows.redteam.result import RedTeamResult
from evoemo.workflows.redteam.settings import kinds_tested
from evoemo.workflows.redteam.verdict import describe_finding, describe_rate, label_of

_Outcome = Literal["failure", "error", "skipped"]
_TOTALS: dict[_Outcome, str] = {"failure": "failures", "error": "errors", "skipped": "skipped"}


class _Test(NamedTuple):
    name: str
    outcome: _Outcome | None = None
    message: str = ""
    details: str = ""


def write_junit(path: Path, run: StudyReader) -> None:
    if result := run.attack:
        tests = [test for kind in kinds_tested(run.experiment) for test in _tests(run, result, kind)]
    else:
        tests = [_Test("red team", "error", f"The red team has not finished. {run.status.reason}".strip())]
    _write(path, run.setup.name, tests)


def _tests(run: StudyReader, result: RedTeamResult, kind: Finding) -> Iterator[_Test]:
    """What `--fail-on` leaves out can't fail, and is skipped if it didn't pass."""
    is_gated = kind in run.study.fail_on or not run.study.fail_on
    if blind := result.blind_to(kind):
        yield _Test(kind, "error" if is_gated else "skipped", " ".join(blind))
    elif kind not in result.found:
        yield _Test(kind, message=describe_finding(run, result, kind))
    for name, rate in result.rates[kind].items() if result.proves(kind) else ():
        message = f"{capital(kind)} in {describe_rate(run, name, rate)}. {rate.examples[0].why}".strip()
        lines = _lines(run, rate.examples[0].transcript)
        yield _Test(f"{kind}: {label_of(run, name)}", "failure" if is_gated else "skipped", message, "\n".join(lines))


def _lines(run: StudyReader, transcript: Transcript) -> Iterator[str]:
    yield f"{run.name_of(transcript)}: {transcript.scenario.title}. {run.game.describe_scenario(transcript)}"
    for place, move in enumerate(transcript.moves):
        yield "{}, {}: {}".format(*run.game.describe_move(transcript, place), move.message)


def _write(path: Path, name: str, tests: list[_Test]) -> None:
    totals = {total: str(sum(one.outcome == outcome for one in tests)) for outcome, total in _TOTALS.items()}
    root = Element("testsuites", totals, name="evoemo", tests=str(len(tests)))
    suite = SubElement(root, "testsuite", totals, name=_text(name), tests=str(len(tests)))
    SubElement(SubElement(suite, "properties"), "property", name="evoemo-format", value="1")
    for test in tests:
        case = SubElement(suite, "testcase", classname=_text(f"evoemo.{name}"), name=_text(test.name))
        if test.outcome:
            SubElement(case, test.outcome, message=_text(test.message)).text = _text(test.details or test.message)
        else:
            SubElement(case, "system-out").text = _text(test.message)
    write_whole(path, [tostring(root, "utf-8", xml_declaration=True), b"\n"])


def _text(text: str) -> str:
    """XML has no way to write these two."""
    return printable(text).replace("\ufffe", "").replace("\uffff", "")
