"""`evoemo learn`: from logs to a folder that holds their states, prices and rewards."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from evoemo.documents import store
from evoemo.errors import InputError, Stopped
from evoemo.evaluation.progress import Progress
from evoemo.experiment.loading import load_settings
from evoemo.experiment.overrides import Overrides
from evoemo.experiment.precision import fix_precision
from evoemo.experiment.schema import Experiment
from evoemo.policy import OTHER, Role
from evoemo.search.learning.features import HORIZON
from evoemo.search.learning.unpaired import ConversationRecord, unreported_reward
from evoemo.storage.derived import remove_derived
from evoemo.storage.folder import RunFolder, sole_writer
from evoemo.storage.home import new_folder
from evoemo.storage.logs import LOGS, MOST_CHATS, LogsFile
from evoemo.workflows.learn.chats import Chat, ChatMessage, read_chats
from evoemo.workflows.learn.labels import label_chats

_KEYS = ("states", "role", "domain", "currency", "language", "honesty.judge", "limits")
_BEGUN = ".learn"  # marks a folder whose labelling may not have ended


def learn_from_logs(logs: Path, out: Path | None, side: str | None, overrides: Overrides, progress: Progress) -> Path:
    """Doing it again in one folder replays the judge's journal."""
    (experiment, role), left_out = _settings(overrides), Counter[str]()
    chats = _usable(logs, read_chats(logs, experiment, role, side, left_out), left_out)
    turns = [chat.turns() for chat in chats]
    unlabelled = {n: texts for n, own in enumerate(turns) if (texts := _unlabelled(own))}
    judge = experiment.honesty.judge if unlabelled else None
    if not judge and 2 * len(unlabelled) > len(chats):
        raise InputError(
            f"{logs}: {len(unlabelled):,} of {len(chats):,} chats have a message with no state. Label them, or name a "
            "--judge: a hosted model, or local/facebook/bart-large-mnli, which runs on this machine."
        )
    path = out if out and any((out / name).exists() for name in (_BEGUN, LOGS)) else new_folder("logs", out)
    path.mkdir(parents=True, exist_ok=True)
    with sole_writer(path):
        (path / _BEGUN).touch()
        try:
            found = label_chats([*unlabelled.values()], experiment, RunFolder(path), progress) if judge else []
        except Stopped as reason:
            raise Stopped(f"{reason} The labels so far are kept. Repeat the command with --out {path}.") from None
        labels, groups = dict(zip(unlabelled, found, strict=False)), dict[str | None, str]()
        made = [
            _conversation(chat, own, labels.get(n, {}), chat.group and groups.setdefault(chat.group, str(len(groups))))
            for n, (chat, own) in enumerate(zip(chats, turns, strict=True))
        ]
        kept = [one for one in made if {*one.emotions} <= {*experiment.state_names}]
        if 2 * len(kept) < len(made):
            raise InputError(f"The judge labelled only {len(kept):,} of {len(made):,} chats. Give another --judge.")
        left_out["in which a message has no state"] += len(made) - len(kept)
        states = {name: state.instruction for name, state in experiment.state_table.items()}
        remove_derived(path)
        named = {"source": logs.resolve().name, "role": role, "judge": judge and judge.model}
        store(path / LOGS, LogsFile(**named, states=states, conversations=(*kept,), left_out=+left_out))
    return path


def _settings(overrides: Overrides) -> tuple[Experiment, Role]:
    for key in overrides:
        if not key.startswith(_KEYS):
            raise InputError(f"learn can set {', '.join(_KEYS)}, but not {key}.")
    if (role := overrides.get("role", "buyer")) not in OTHER:
        raise InputError("role should be buyer or seller.")
    given = load_settings({}, {key: value for key, value in overrides.items() if key != "role"})
    return fix_precision(given.for_audit()), role


def _usable(logs: Path, chats: list[Chat], left_out: Counter[str]) -> list[Chat]:
    """The last of those in which our side speaks."""
    spoken = [chat for chat in chats if any(one.ours for one in chat.messages)]
    if not spoken:
        raise InputError(f"{logs} has no chat with a message from your side. Say what it is called, with --side.")
    kept = spoken[-MOST_CHATS:]
    if all(chat.reward is None for chat in kept):
        raise InputError(f"{logs} has no outcomes. Give each chat a reward: any number, or deal or no deal.")
    worst = unreported_reward((chat.reward for chat in kept), 0)
    if len({worst if chat.reward is None else chat.reward for chat in kept}) < 2:
        raise InputError(f"Every chat in {logs} has the same outcome, so they can teach nothing.")
    left_out["in which your side says nothing"] += len(chats) - len(spoken)
    left_out[f"that come before the last {MOST_CHATS:,}"] += len(spoken) - len(kept)
    return kept


def _unlabelled(turns: list[ChatMessage]) -> dict[int, str]:
    """Turns that the search would never read aren't paid for."""
    ours = [(place, one) for place, one in enumerate(turns) if one.ours][:HORIZON]
    return {place: one.text for place, one in ours if not one.state}


def _conversation(
    chat: Chat, turns: list[ChatMessage], labels: Mapping[int, str], group: str | None
) -> ConversationRecord:
    """A group is stored as a number, since its name may be a person's."""
    ours = [place for place, one in enumerate(turns) if one.ours][:HORIZON]
    first, *theirs = (turns[place - 1].price if place else None for place in ours)
    return ConversationRecord(
        tuple(turns[place].state or labels.get(place, "") for place in ours),
        (chat.listed_price if first is None else first, *theirs),
        tuple(turns[place].price for place in ours),
        chat.reward,
        group or "",
    )
