"""Reading logs: a chat in each row, as OpenAI lays them out, a message in each row, or the corpus."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from evoemo.errors import InputError
from evoemo.experiment.schema import Experiment
from evoemo.market.dialogues import PLAUSIBLE_SHARES, corpus_dialogue
from evoemo.market.prices import is_blank
from evoemo.market.tables import InputTable, Layout, plain_name, read_table, table_files
from evoemo.policy import Role
from evoemo.policy.cues import MOST_READ
from evoemo.text import one_line
from evoemo.workflows.learn.cells import decimal_mark, is_ours, read_number, read_outcome, read_place, read_state

_NAMES = {
    "conversation": (
        "conversation_id",
        "chat",
        "chat_id",
        "session",
        "session_id",
        "dialogue",
        "dialogue_id",
        "thread_id",
    ),
    "role": ("speaker", "sender", "author", "from", "side"),
    "message": ("content", "text", "body", "utterance"),
    "state": ("emotion", "tone", "label"),
    "price": ("offer", "amount"),
    "listed_price": ("list_price", "asking_price"),
    "reward": (),
    "outcome": ("result",),
    "group": ("supplier", "supplier_id"),
    "turn": ("turn_number", "order", "index"),
    "time": ("timestamp", "created_at", "sent_at", "date"),
}
LAYOUT = Layout(
    "chat",
    (*_NAMES, "id", "messages", "metadata", "scenario", "events"),
    (("message", "messages", "state", "events"),),
    {alias: name for name, aliases in _NAMES.items() for alias in aliases},
    hint="Give a row for each message, with its conversation, role, message and reward.",
)
_NUMBERS = ("price", "listed_price", "reward", "outcome")
Row = dict[str, Any]  # by our names for the columns


class ChatMessage(NamedTuple):
    ours: bool
    text: str
    state: str | None = None
    price: float | None = None


@dataclass
class Chat:
    messages: list[ChatMessage] = field(default_factory=list)
    reward: float | None = None
    listed_price: float | None = None
    group: str | None = None

    def turns(self) -> list[ChatMessage]:
        """Several messages of one side in a row are one, with the last of their states and prices."""
        turns: list[ChatMessage] = []
        for one in self.messages:
            if turns and (last := turns[-1]).ours == one.ours:
                price = last.price if one.price is None else one.price
                turns[-1] = ChatMessage(
                    one.ours, f"{last.text}\n{one.text}"[-MOST_READ:], one.state or last.state, price
                )
            else:
                turns.append(one)
        return turns


def read_chats(path: Path, experiment: Experiment, role: Role, side: str | None, left_out: Counter[str]) -> list[Chat]:
    """`path` is a file, or a folder of them."""
    chats = []
    for file in table_files(path):
        table = read_table(file, LAYOUT)
        for line, problem in table.problems.items():
            raise InputError(f"{table.locate(line)}: {problem}")
        chats += _ChatReader(table, experiment, role, side, left_out).chats()
    return chats


def _named(fields: Mapping[str, Any]) -> Row:
    return {name: value for name, value in zip(LAYOUT.ours([*fields]), fields.values(), strict=True) if name}


def _text_of(content: object) -> str:
    """OpenAI's may be a list of parts."""
    if isinstance(content, list):
        content = " ".join(str(part.get("text") or "") for part in content if isinstance(part, dict))
    return str("" if content is None else content)[:MOST_READ].strip()


class _ChatReader:
    def __init__(
        self, table: InputTable, experiment: Experiment, role: Role, side: str | None, left_out: Counter[str]
    ) -> None:
        self._table, self._role, self._side, self._left_out = table, role, side, left_out
        self._states, self._domain = experiment.state_names, experiment.full_domain
        self._mark = decimal_mark((cell for name in _NUMBERS for cell in table.columns.get(name, ())), table.separator)
        self._key = next((name for name in ("conversation", "id") if name in table.columns), None)
        self._our_names = set[str]()
        self._chats: dict[object, tuple[Chat, list[float | None]]] = {}  # with its messages' places

    def chats(self) -> list[Chat]:
        table = self._table
        for number, line in enumerate(table.lines):
            row = {name: cells[number] for name, cells in table.columns.items()}
            try:
                read = (
                    self._dialogue if "events" in row else self._whole_chat if "messages" in row else self._one_message
                )
                read(number, row)
            except ValueError as error:
                raise InputError(f"{table.locate(line)}: {error}") from None
        return [*self._in_order()]

    def _in_order(self) -> Iterator[Chat]:
        """By their numbers or times, where a chat's messages all have one. Otherwise as the file has them."""
        for chat, places in self._chats.values():
            if places and None not in places:
                order = sorted(range(len(places)), key=lambda n: places[n] or 0)
                chat = replace(chat, messages=[chat.messages[n] for n in order])
            yield chat

    def _one_message(self, number: int, row: Row) -> None:
        if not self._key or "role" not in row:
            raise ValueError(f"a row for each message needs the column {'role' if self._key else 'conversation'}.")
        if is_blank(row[self._key]):
            raise ValueError("this message names no conversation. Fill that in, in every row.")
        chat, places = self._chats.setdefault(one_line(str(row[self._key])).casefold().removesuffix(".0"), (Chat(), []))
        self._describe(chat, row)
        if message := self._message(row):
            chat.messages.append(message)
            places.append(read_place(row.get("turn", row.get("time"))))

    def _whole_chat(self, number: int, row: Row) -> None:
        if not isinstance(messages := row["messages"], list) or not all(isinstance(one, dict) for one in messages):
            raise ValueError("messages should be a list of objects, each with a role and its content.")
        self._describe(chat := Chat([*filter(None, (self._message(_named(one)) for one in messages))]), row)
        if isinstance(metadata := row.get("metadata"), dict):
            self._describe(chat, _named(metadata))
        self._chats[number] = chat, []

    def _dialogue(self, number: int, row: Row) -> None:
        """Its reward is the share of the listed price that the side has kept or got. Its group is its listing."""
        try:
            found = corpus_dialogue(row)
        except (LookupError, TypeError, ValueError):
            raise ValueError("this is not a dialogue in the corpus's layout.") from None
        if (share := found.price_share) is not None and not PLAUSIBLE_SHARES[0] <= share <= PLAUSIBLE_SHARES[1]:
            self._left_out["whose agreed price looks mistyped"] += 1
            return
        said = [ChatMessage(one.role == self._role, one.message) for one in found.events if one.message]
        reward = 0.0 if share is None else 1 - share if self._role == "buyer" else share
        self._chats[number] = Chat(said, reward, found.listing.price, found.scenario), []

    def _message(self, row: Row) -> ChatMessage | None:
        text, price = _text_of(row.get("message")), read_number(row.get("price"), "price", self._domain, self._mark)
        if not text and price is None and is_blank(row.get("state")):  # a call of a tool, or a row for the outcome
            return None
        if (ours := is_ours(row.get("role"), self._role, self._side)) is None:
            return None
        self._our_names |= {plain_name(str(row["role"]))} if ours else set()
        if len(self._our_names) > 1:
            raise ValueError(f"{' and '.join(sorted(self._our_names))} could each be your side. Name it with --side.")
        return ChatMessage(ours, text, read_state(row.get("state"), self._states) if ours else None, price)

    def _describe(self, chat: Chat, row: Row) -> None:
        """Any of a chat's rows may give these, if all that do agree."""
        outcome = row.get("reward", row.get("outcome"))
        for name, value in {
            "reward": read_outcome(
                outcome.get("reward", outcome) if isinstance(outcome, dict) else outcome, self._domain, self._mark
            ),
            "listed_price": read_number(row.get("listed_price"), "listed price", self._domain, self._mark),
            "group": None if is_blank(row.get("group")) else one_line(str(row["group"])).casefold(),
        }.items():
            if value is not None and getattr(chat, name) not in (None, value):
                raise ValueError(f"this conversation already has another {name}. Give each conversation one.")
            setattr(chat, name, getattr(chat, name) if value is None else value)
