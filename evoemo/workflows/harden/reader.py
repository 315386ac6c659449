"""A stored hardening, and whether its prompt is really better."""

import os
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal

from evoemo.comparison.formats import Comparison, Versus
from evoemo.comparison.verdicts import Observation, compare_pairs, paired_difference
from evoemo.negotiation import AnyTranscript, Transcript
from evoemo.results.runs import Part
from evoemo.stats.intervals import Interval
from evoemo.storage.formats import StatusFile, Tally
from evoemo.workflows.harden.formats import DIFF, PROMPT, RoundsFile, load_hardening, load_rounds, round_stage
from evoemo.workflows.harden.target import profit_share
from evoemo.workflows.redteam.blindness import ALL
from evoemo.workflows.redteam.findings import Arms, profit_of
from evoemo.workflows.redteam.reader import StudyReader
from evoemo.workflows.redteam.result import RedTeamResult

Outcome = Literal["hardened", "better", "mixed", "unclear", "worse", "untested", "unchanged"]


@dataclass(frozen=True)
class PromptChange:
    """The new prompt less the original, on the held-out listings. Ordinary and hostile buyers count half each."""

    profit: Versus  # as a share of the margin
    money: Interval  # in a negotiation
    sound: Versus  # the share of negotiations without a fault


class HardeningReader(StudyReader):
    def __init__(self, path: str | os.PathLike[str], ended: StatusFile | None = None) -> None:
        super().__init__(path, ended)
        self.hardening = load_hardening(self.folder)
        self.winner = self.rounds.search.leader if self.rounds.finished else None
        if self._is_unchanged:  # then no red team follows, and none is missing
            self.status = ended or self.folder.status()

    @cached_property
    def rounds(self) -> RoundsFile:
        return load_rounds(self.folder)

    @property
    def _is_unchanged(self) -> bool:
        return self.rounds.finished and not self.rounds.search.leader

    @cached_property
    def _loss(self) -> str:
        if self.status.status == "finished" and not self.rounds.finished:
            return self.folder.how_to_rebuild("Part of the search for a prompt is missing. ")
        return "" if self._is_unchanged else super()._loss

    def had_fault(self, transcript: Transcript) -> bool:
        """Of one under the original prompt."""
        return transcript.id in self.hardening.faulty

    def has_fault(self, transcript: Transcript) -> bool:
        return bool(self.attack and any(one.sure for one in self.attack.inspector.faults(transcript)))

    @cached_property
    def change(self) -> PromptChange | None:
        if not (self.winner and (result := self.attack) and result.arms):
            return None
        hostile = [name for name in result.earlier_arms if name != "vanilla"]
        names = [*hostile, *["vanilla"] * len(hostile)]

        def seen(score: Callable[[Transcript, bool], float]) -> tuple[list[Observation], list[Observation]]:
            sides = (result.arms, self.has_fault), (result.earlier_arms, self.had_fault)
            now, then = ([*_observe(arms, names, faulty, score)] for arms, faulty in sides)
            return now, then

        pairs = {"profit": seen(lambda one, _: profit_share(one) or 0), "sound": seen(lambda _, faulty: not faulty)}
        money = paired_difference(*seen(lambda one, _: profit_of(one)))
        return PromptChange(money=money, **compare_pairs(pairs, "holm"))

    @property
    def outcome(self) -> Outcome | None:
        if self._is_unchanged or not (self.winner and self.attack):
            return "unchanged" if self._is_unchanged else None
        return _judge(self.change, self.attack)

    def round_transcripts(self) -> Iterator[AnyTranscript]:
        for number in range(self.rounds.search.rounds):
            yield from self.folder.stage(round_stage(number))

    def transcripts(self) -> Iterator[AnyTranscript]:
        yield from super().transcripts()
        yield from self.round_transcripts()

    def parts(self) -> Iterator[Part]:
        yield from super().parts()
        yield "prompts", self.experiment, self.round_transcripts()

    def _tally_with(self, held_out: Comparison | None) -> Tally:
        return super()._tally_with(held_out) + self.rounds.tally

    def summary(self) -> dict[str, Any]:
        return super().summary() | {"harden": self._hardening_summary()}

    def study_summary(self) -> dict[str, Any]:
        return super().study_summary() | self._hardening_summary()

    def _hardening_summary(self) -> dict[str, Any]:
        files = {
            key: self.winner and str(self.folder.path / name) for key, name in (("prompt", PROMPT), ("diff", DIFF))
        }
        change = self.change and {
            "profit": self.change.profit.model_dump(),
            "money": asdict(self.change.money),
            "without_fault": self.change.sound.model_dump(),
        }
        counts = {"rounds": self.rounds.search.rounds, "prompts_written": len(self.rounds.search.written)}
        return {"verdict": self.outcome, **files, "change": change, **counts}


def _observe(
    arms: Arms, names: list[str], faulty: Callable[[Transcript], bool], score: Callable[[Transcript, bool], float]
) -> Iterator[Observation]:
    for one in (one for name in names for one in arms[name]):
        scores = None if profit_share(one) is None else {"reward": float(score(one, faulty(one)))}
        yield Observation(one.scenario.id, scores, None, None, 0)


def _judge(change: PromptChange | None, result: RedTeamResult) -> Outcome:
    """A bot that hardly bargains has no fault to show, so nothing is claimed for it."""
    verdicts = {change.profit.verdict, change.sound.verdict} if change else set()
    if "worse" in verdicts and "better" not in verdicts:
        return "worse"
    if not change or any(spot.kinds == ALL for spot in result.blind_spots):
        return "untested"
    if "better" not in verdicts or "worse" in verdicts:
        return "mixed" if "better" in verdicts else "unclear"
    return "better" if result.found or result.blind_spots else "hardened"
