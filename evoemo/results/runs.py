"""What workflows share of a run: what is read of it, and what is said of its status, its sides and its cost."""

import shlex
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from evoemo.comparison.formats import Comparison
from evoemo.experiment.schema import Experiment
from evoemo.games.registry import game_of
from evoemo.models import Spend
from evoemo.negotiation import AnyTranscript
from evoemo.policy import OTHER, Policy, Role
from evoemo.results.document import Section, Text, sentences
from evoemo.storage.folder import RunFolder
from evoemo.storage.formats import StatusFile, Tally
from evoemo.text import capital, counted, spend, with_article

Part = tuple[str, Experiment, Iterator[AnyTranscript]]  # of a run: its name, its settings and its negotiations


class Mark(NamedTuple):
    """What a workflow has found in one move of a transcript."""

    move: int
    tag: str  # to filter by
    text: str


class StoredRun(ABC):
    def __init__(self, folder: RunFolder, ended: StatusFile | None) -> None:
        """`ended` stands in for the stored status, which a full disk can keep from being written."""
        self.folder, self.experiment, self.setup = folder, folder.experiment(), folder.setup
        self.game, self.status = game_of(self.experiment), ended or folder.status()
        self.terms = self.game.terms

    @cached_property
    def spend(self) -> Spend:
        return self.folder.spend()

    @property
    @abstractmethod
    def tally(self) -> Tally: ...

    @abstractmethod
    def summary(self) -> dict[str, Any]: ...

    @cached_property
    def best(self) -> Policy | None:
        return None

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return []

    @abstractmethod
    def transcripts(self) -> Iterator[AnyTranscript]: ...

    @abstractmethod
    def parts(self) -> Iterator[Part]:
        """The first is the one that it learned from."""

    @abstractmethod
    def scored_parts(self) -> Iterator[Part]:
        """With every reward that is known."""

    def describe_sides(self) -> str:
        return self.experiment.describe_sides(self.setup.source)

    def seller_in(self, transcript: AnyTranscript) -> str:
        return transcript.seller

    def instructions_in(self, transcript: AnyTranscript, role: Role) -> dict[str, str]:
        """What that side was told in each state, in one of the negotiations that the run learned from."""
        return self.experiment.instructions_for(role)

    def name_of(self, transcript: AnyTranscript) -> str:
        """As documents show its id."""
        return transcript.id

    def marks(self, transcript: AnyTranscript) -> list[Mark] | None:
        """Where a workflow has its own, they take the place of the transcript's breaches."""
        return None


def status_notice(status: StatusFile, noun: str = "run") -> Text:
    return Text(f"This {noun} is {status.status}. {status.reason}" * (status.status != "finished"), style="notice")


def simulation_notice(*experiments: Experiment) -> Text:
    """Of those that are shown together."""

    def simulated(own: bool) -> list[bool]:
        sides = (side for one in experiments for side in one.sides().values() if (side.role == one.lead) == own)
        return [side.is_simulated and not side.is_own for side in sides]

    def called(own: bool) -> str:
        names = dict.fromkeys(one.terms.side(one.lead if own else OTHER[one.lead]) for one in experiments)
        return " or ".join(names)

    said = ""
    if all(theirs := simulated(False)):
        about = "any language model" if all(simulated(True)) else "play against a language model"
        said = f"The {called(False)} is simulated. These figures say nothing about {about}."
    elif any(theirs):
        said = f"{capital(with_article(called(False)))} is simulated, and says nothing about any language model."
    elif any(simulated(True)):
        state = experiments[0].terms.state
        said = (
            f"The {called(True)} is simulated, with one sentence for each {state}. A language model may do otherwise."
        )
    return Text(said, style="notice")


def describe_spend(calls: int, dollars: float | None, unconfirmed: float) -> str:
    cost = "at an unknown price" if dollars is None else spend(dollars)
    more = f", and up to {spend(unconfirmed)} for calls that were never answered" * (unconfirmed > 1e-9)
    return f"{counted(calls, 'model call')}, {cost}{more}."


def describe_cost(run: StoredRun) -> str:
    tally, spent = run.tally, run.spend
    calls = describe_spend(spent.calls, spent.dollars, spent.unconfirmed)
    return f"{counted(tally.negotiations, 'negotiation')}, {tally.void:,} void. {calls}"


def count_breaches(tally: Tally) -> str:
    """Nothing, if there was none."""
    count, overruled = tally.breaches, tally.breaches - tally.breaches_stood
    said = [f"{counted(count, 'move')} went past a side's own limit."] * bool(count)
    if overruled:
        which = f"{overruled:,} of them" if overruled < count else "They" if count > 1 else "It"
        said.append(f"{which} did not stand, so no score shows that. To let such moves stand, set past_limit: allow.")
    if tally.held:
        said.append(f"In {tally.held:,} of the turns, EvoEmo held the side's last offer for it.")
    return " ".join(said)


def cost_section(run: StoredRun, versions: Iterable[str]) -> Section:
    spent, answered = run.spend, ", ".join(versions)
    tokens = f"The calls took {spent.input_tokens:,} tokens in and {spent.output_tokens:,} out." * bool(spent.calls)
    whole = "Calls and dollars include every comparison and audit." * bool(spent.calls)
    return Section(
        "Cost",
        sentences(describe_cost(run), tokens, whole, answered and f"Answered by {answered}."),
        Text(count_breaches(run.tally)),
    )


def command(name: str, path: Path, *more: str) -> str:
    return shlex.join(["evoemo", name, str(path), *more])


def next_command(status: StatusFile, path: Path, way_on: str = "resume") -> str:
    return command(way_on if status.status in ("stopped", "interrupted") else "report", path)
