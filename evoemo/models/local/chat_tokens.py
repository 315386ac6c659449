"""A chat as tokens, alike for a model that plays and for one that is trained."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from evoemo.models.calls import Message

_REPLY = "\0reply\0"


class ChatTokenizer:
    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self.special = set(tokenizer.all_special_ids) | set(tokenizer.added_tokens_decoder)
        self._control = re.compile("|".join(["\0", *(re.escape(tokenizer.decode([one])) for one in self.special)]))

    def encode(self, text: str) -> list[int]:
        tokens: list[int] = self._tokenizer.encode(text, add_special_tokens=False)
        return tokens

    def prompt(self, messages: Iterable[Message], opening: str = "") -> list[int]:
        return self.encode(self._render((role, self._plain(text)) for role, text in messages) + self._plain(opening))

    def reply(self, text: str) -> list[int]:
        """A whole reply, with the token that ends it."""
        return [*self.encode(self._plain(text)), self._tokenizer.eos_token_id]

    def with_replies(self, messages: Sequence[Message], replies: Sequence[list[int]]) -> tuple[list[int], list[int]]:
        """The tokens of a chat that ends in a reply, and the place at which each of `replies` starts in them."""
        marked = [(role, _REPLY if role == "assistant" else self._plain(text)) for role, text in messages]
        # With a message after it, the last reply is laid out like the others, whatever the template.
        *before, _ = map(self.encode, self._render([*marked, ("user", "")]).split(_REPLY))
        tokens, starts, end = list[int](), list[int](), [self._tokenizer.eos_token_id]
        for context, reply in zip(before, replies, strict=True):
            tokens += context[1:] if tokens[-1:] == context[:1] == end else context
            starts.append(len(tokens))
            tokens += reply
        return tokens, starts

    def _plain(self, text: str) -> str:
        """A listing or a message that spells a control token must not be able to end its own turn."""
        return self._control.sub(" ", text)

    def _render(self, messages: Iterable[Message]) -> str:
        chat = [{"role": role, "content": text} for role, text in messages]
        text: str = self._tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)
        return text
