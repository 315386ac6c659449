"""What any bot does as a model: it keeps track of how far each conversation has really come."""

import json
import threading
from collections import OrderedDict
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from evoemo.models.calls import CutOff, Model, Reply, Request, TransientError
from evoemo.models.keys import Keys
from evoemo.text import printable

MOST_CONVERSATIONS = 4096  # well above the most that can be open at once
Values = dict[str, Any]  # by the names in BOT_VARIABLES


@dataclass
class Conversation:
    heard: tuple[int, int] | None = (0, 0)  # the last turn and try that the bot answered; None if that is unknown
    state: Any = None  # whatever its kind of bot keeps for one conversation
    failures: int = 0  # at the current message


class Bot(Model):
    """A request's first message has its values as JSON, and the others are the chat so far."""

    def __init__(self, name: str, keys: Keys, takes: Collection[str]) -> None:
        """`takes` has the variables that it is sent."""
        self.name, self.keys, self.takes = name, keys, takes
        self._conversations: OrderedDict[str, Conversation] = OrderedDict()
        self._lock = threading.Lock()

    def send(self, values: Values, conversation: Conversation) -> Reply:
        """One attempt. A failure that is `maybe_billed` may have left the message with the bot."""
        raise NotImplementedError

    def complete(self, request: Request) -> Reply:
        values, conversation = json.loads(request.messages[0][1]), self._find(request.conversation)
        turn, attempt = values["turn"], values.pop("attempt")
        heard = conversation.heard
        if not heard or (heard != (turn, attempt - 1) if attempt else heard[0] != turn - 1):
            raise CutOff
        chat = [{"role": role, "content": content} for role, content in request.messages[1:]]
        if "title" not in self.takes:
            chat[0]["content"] = f"About “{values['title']}”: {chat[0]['content']}"
        values |= {"conversation": request.conversation, "message": chat[-1]["content"], "messages": chat}
        try:
            reply = self.send(values | {"seed": request.seed}, conversation)
        except TransientError as failure:
            conversation.heard = None if failure.maybe_billed else heard
            raise
        conversation.heard, conversation.failures = (turn, attempt), 0
        return replace(reply, text=printable(reply.text))

    def _find(self, name: str) -> Conversation:
        with self._lock:
            self._conversations[name] = conversation = self._conversations.pop(name, None) or Conversation()
            if len(self._conversations) > MOST_CONVERSATIONS:
                self._conversations.popitem(last=False)
        return conversation
