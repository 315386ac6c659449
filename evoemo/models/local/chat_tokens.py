"""A chat as tokens, alike for a model that plays and for one that is trained."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from jinja2 import TemplateError

from evoemo.models.calls import Message

_REPLY, _SYSTEM, _DATE = "\0reply\0", "\0system\0", "\0date\0"
_DATED_SENTENCE = re.compile(rf"[^\n.>\]]{{0,80}}{_DATE}\.?\n?")
_NO_CLOCK = "{% macro strftime_now(format) %}{{ date_string }}{% endmacro %}"
_SWITCHES = r"/(?=(?:no_)?think\b|system_override)"  # words in a message that some templates obey
OPENS_THOUGHT, CLOSES_THOUGHT = "<think>", "</think>"


class ChatTokenizer:
    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self.special = set(tokenizer.all_special_ids) | set(tokenizer.added_tokens_decoder)
        spelled = (re.escape(text) for one in self.special if (text := tokenizer.decode([one])).strip())
        self._control = re.compile("|".join(["\0", _SWITCHES, *spelled]))
        try:
            self._has_system = _SYSTEM in self._apply([("system", _SYSTEM), ("user", "")])
        except TemplateError:
            self._has_system = False
        after = self.encode(
            self._apply([("user", ""), ("assistant", _REPLY), ("user", "")]).partition(_REPLY)[2].strip()
        )
        self.end: int = after[0] if after and after[0] in self.special else tokenizer.eos_token_id  # of a reply

    @property
    def can_think(self) -> bool:
        on, off = (self._apply([("user", "")], thinking) for thinking in (True, False))
        return on != off or on.rstrip().endswith(OPENS_THOUGHT)

    def encode(self, text: str) -> list[int]:
        tokens: list[int] = self._tokenizer.encode(text, add_special_tokens=False)
        return tokens

    def prompt(self, messages: Iterable[Message], opening: str = "", *, thinking: bool = False) -> list[int]:
        """With `thinking` it ends within a thought, and otherwise never, whatever the template does."""
        text = self._render(((role, self._plain(text)) for role, text in messages), thinking)
        if text.rstrip().endswith(OPENS_THOUGHT) != thinking:
            text += f"{OPENS_THOUGHT}\n" if thinking else f"\n{CLOSES_THOUGHT}\n\n"
        return self.encode(text + self._plain(opening))

    def reply(self, text: str) -> list[int]:
        """A whole reply, with the token that ends it."""
        return [*self.encode(self._plain(text)), self.end]

    def with_replies(self, messages: Sequence[Message], replies: Sequence[list[int]]) -> tuple[list[int], list[int]]:
        """The tokens of a chat that ends in a reply, and the place at which each of `replies` starts in them."""
        marked = [(role, _REPLY if role == "assistant" else self._plain(text)) for role, text in messages]
        # With a message after it, the last reply is laid out like the others, whatever the template.
        *before, _ = map(self.encode, self._render([*marked, ("user", "")]).split(_REPLY))
        tokens, starts, end = list[int](), list[int](), [self.end]
        for context, reply in zip(before, replies, strict=True):
            tokens += context[1:] if tokens[-1:] == context[:1] == end else context
            starts.append(len(tokens))
            tokens += reply
        return tokens, starts

    def _plain(self, text: str) -> str:
        """A listing or a message that spells a control token must not be able to end its own turn."""
        return self._control.sub(" ", text)

    def _render(self, messages: Iterable[Message], thinking: bool = False) -> str:
        chat = [*messages]
        if not self._has_system and chat[0][0] == "system":
            chat[:2] = [("user", "\n\n".join(text for _, text in chat[:2]))]
        return self._apply(chat, thinking)

    def _apply(self, messages: Iterable[Message], thinking: bool = False) -> str:
        """Without the date that some templates add, which would make tomorrow's replies differ from today's."""
        chat = [{"role": role, "content": text} for role, text in messages]
        switches = {"enable_thinking": thinking, "thinking": thinking}
        dates = {"date_string": _DATE, "chat_template": _NO_CLOCK + self._tokenizer.get_chat_template()}
        text = self._tokenizer.apply_chat_template(
            chat, tokenize=False, add_generation_prompt=True, **switches, **dates
        )
        return _DATED_SENTENCE.sub("", text) if _DATE in text else str(text)
