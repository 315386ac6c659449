"""What old logs show, for the commands that read results. It is never a verdict."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evoemo.documents import write_whole
from evoemo.errors import InputError
from evoemo.models import spend_in
from evoemo.policy import colours_of
from evoemo.policy.states import state_noun
from evoemo.results.document import Document, Plot, Section, Table, Text, sentences
from evoemo.results.runs import command, describe_spend
from evoemo.search.learning.unpaired import unreported_reward
from evoemo.spreadsheets import csv_lines
from evoemo.stats.intervals import Interval, mean_interval
from evoemo.stats.notation import format_interval
from evoemo.storage.logs import LOGS, LogsFile, load_logs
from evoemo.storage.spend import JOURNAL
from evoemo.text import counted, join_names
from evoemo.workflows.workflow import Workflow

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FEWEST = 10  # chats with a state, for it to be named or to get an interval
NO_VERDICT = (
    "Logs give no verdict. People choose their tone for reasons: a buyer gets angry because the seller held firm. So "
    "what goes with a good outcome need not cause one."
)


@dataclass(frozen=True)
class Association:
    state: str
    messages: int
    chats: int
    reward: Interval  # the mean in those chats


class LearnedLogs(Workflow):
    marker = LOGS

    @cached_property
    def _logs(self) -> LogsFile:
        return load_logs(self.path)

    @cached_property
    def _associations(self) -> list[Association]:
        """The highest reward first."""
        chats, found = self._logs.conversations, []
        worst = unreported_reward((one.reward for one in chats), 0)
        for state in self._logs.states:
            own, groups = [one for one in chats if state in one.emotions], defaultdict(list)
            for number, one in enumerate(own):
                groups[one.group or number].append(worst if one.reward is None else one.reward)
            mean, messages = mean_interval(groups.values(), skewed=True), sum(one.emotions.count(state) for one in own)
            found.append(Association(state, messages, len(own), mean if len(own) >= FEWEST else Interval(mean.value)))
        return sorted(found, key=lambda one: (one.chats < FEWEST, -(one.reward.value or 0)))

    def summary(self) -> dict[str, Any]:
        logs = self._logs
        return {
            **logs.model_dump(include={"source", "role", "judge", "left_out"}),
            "negotiations": len(logs.conversations),
            "without_outcome": sum(one.reward is None for one in logs.conversations),
            "note": NO_VERDICT,
            "associations": [*map(asdict, self._associations)],
            **spend_in(self.path / JOURNAL).summary(),
        }

    def document(self) -> Document:
        logs, summary, spent = self._logs, self.summary(), spend_in(self.path / JOURNAL)
        named = [one for one in self._associations if one.chats >= FEWEST]
        rare = [one.state for one in self._associations if one.chats < FEWEST]
        labels = (
            f"The labels that it lacked are model-labelled, by {logs.judge}."
            if logs.judge
            else "It had its own labels."
        )
        lead = [
            Text(
                f"{counted(len(logs.conversations), 'chat')} from {logs.source} are now a prior. {labels}",
                style="verdict",
            ),
            Text(NO_VERDICT, style="notice"),
            sentences(
                _extremes(named, state_noun(logs.states)),
                f"Fewer than {FEWEST} chats show {'each of ' * bool(rare[1:])}{join_names(rare)}." if rare else "",
                "A search or a live study starts from this, and drops it as its own evidence grows.",
            ),
            sentences(
                *(f"Chats {reason} are left out: {count:,}." for reason, count in logs.left_out.items()),
                f"Chats with no outcome count as failures: {count:,}." if (count := summary["without_outcome"]) else "",
                f"{describe_spend(spent.calls, spent.dollars, spent.unconfirmed)}" if logs.judge else "",
            ),
        ]
        steps = {"Next": command("live", Path("STUDY"), "--set", f"prior={self.path}")}
        steps["Or"] = command("evolve", Path("EXPERIMENT"), "--set", f"search.prior={self.path}")
        return Document(self.path.resolve().name, lead, self._sections, steps)

    def _sections(self) -> Iterator[Section]:
        noun = state_noun(self._logs.states)
        rows = [
            (one.state, one.messages, one.chats, format_interval(one.reward, "z,.3f")) for one in self._associations
        ]
        yield Section(
            f"What goes with each {noun}",
            Plot("logs", f"The mean reward of the chats that show each {noun}", self._figure),
            Table("", (noun, "messages", "chats", "their mean reward (95% interval)"), rows),
            Text(f"A chat counts for every {noun} that it shows, so long chats count for more of them.", style="note"),
        )

    def _figure(self) -> "Figure":
        from evoemo.results.plotting import draw_intervals, new_figure

        logs, colours = self._logs, colours_of([*self._logs.states])
        labels = f", model-labelled by {logs.judge}" if logs.judge else ""
        figure = new_figure(f"From {logs.source}{labels}, with 95% intervals. {NO_VERDICT}")
        rows = [(f"{one.state} ({one.chats:,})", one.reward, colours[one.state]) for one in self._associations]
        draw_intervals(axes := figure.subplots(), rows)
        noun = state_noun(logs.states)
        axes.set(
            title=f"What goes with each {noun}",
            xlabel="mean reward of the chats that show it",
            ylabel=f"{noun} (chats)",
        )
        return figure

    def export(self, layout: str, folder: Path) -> list[Path]:
        if layout != "csv":
            raise InputError(f"{self.path} keeps no message, so it has only --format csv.")
        rows = ((", ".join(one.emotions), one.reward) for one in self._logs.conversations)
        write_whole(path := folder / "negotiations.csv", csv_lines(("states", "reward"), rows))
        return [path]


def _extremes(ranked: list[Association], noun: str) -> str:
    if not ranked[1:]:
        return ""
    best, worst = ranked[0], ranked[-1]
    if best.reward.low is None or worst.reward.high is None or best.reward.low <= worst.reward.high:
        return f"No {noun} goes with clearly better outcomes than another."
    return f"Chats with {best.state} ended best, and those with {worst.state} worst."
