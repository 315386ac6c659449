"""A bot that is a Python function or object, plain or async."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, wait
from functools import cache
from typing import Any

from evoemo.errors import InputError, Stopped
from evoemo.models.bots.bot import Bot, Conversation, Values
from evoemo.models.bots.settings import BotSettings
from evoemo.models.calls import Reply, TransientError
from evoemo.models.keys import Keys
from evoemo.plugins import load_function
from evoemo.text import one_line

MOST_FAILURES = 5  # at one message, of errors that don't look like an outage
_UNNAMED = ("message", "conversation")  # what parameters get that are not named after a variable


class _Parameters:
    """Which variable goes to each parameter of a function."""

    def __init__(
        self, function: Callable[..., Any], known: set[str], unnamed: tuple[str, ...], *, skip: int = 0
    ) -> None:
        parameters = [*inspect.signature(function).parameters.values()][skip:]
        names = {one.name for one in parameters if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)}
        spare = [name for name in unnamed if name not in names and not (name == "message" and "messages" in names)]
        self._in_order: list[str] = []
        self._by_name: dict[str, str] = {}
        for one in parameters:
            if one.kind == one.VAR_POSITIONAL:
                self._in_order += [spare.pop(0)] if spare[:1] == ["message"] and not self._by_name else []
            elif one.kind == one.VAR_KEYWORD:
                self._by_name |= {name: name for name in known - self.takes - names}
            elif one.name in known or one.default is one.empty or spare[:1] == ["message"]:
                if one.name == "system_prompt" and one.name not in known:
                    raise ValueError("takes system_prompt. Name the file that holds it, as that side's `prompt`")
                if one.name not in known and not spare:
                    raise ValueError(f"has a parameter {one.name}. It can take {', '.join(sorted(known))}")
                variable = one.name if one.name in known else spare.pop(0)
                if one.kind == one.POSITIONAL_ONLY:
                    self._in_order.append(variable)
                else:
                    self._by_name[one.name] = variable

    @property
    def takes(self) -> set[str]:
        return {*self._in_order, *self._by_name.values()}

    def call(self, function: Callable[..., Any], values: Values) -> Any:
        named = {name: values[variable] for name, variable in self._by_name.items()}
        return function(*(values[variable] for variable in self._in_order), **named)


class FunctionBot(Bot):
    """A class is made anew for each conversation, and its instance is called."""

    def __init__(self, settings: BotSettings, name: str, place: str, timeout: float) -> None:
        self._function = function = load_function(name, f"{place}.bot")
        self._timeout, is_class = timeout, inspect.isclass(function)
        if not (any("__call__" in vars(one) for one in function.__mro__) if is_class else callable(function)):  # type: ignore[attr-defined]
            raise InputError(f"{place}.bot: {name} can't be called. Name a function, or a method as module:bot.reply.")
        try:
            self._maker = _Parameters(function, settings.variables, _UNNAMED[1:]) if is_class else None
            called = function.__call__ if is_class else function  # type: ignore[operator]
            self._parameters = _Parameters(called, settings.variables, _UNNAMED, skip=is_class)
        except (TypeError, ValueError) as error:
            raise InputError(f"{place}.bot: {name} {error}.") from None
        if not self._parameters.takes & {"message", "messages"}:
            raise InputError(f"{place}.bot: {name} takes no message. Give it a parameter for one.")
        takes = self._parameters.takes | (self._maker.takes if self._maker else set())
        super().__init__(settings.model, Keys(settings, place), takes)

    def send(self, values: Values, conversation: Conversation) -> Reply:
        answer: Future[Any] = Future()
        # On a thread of its own, since Python can't end a call that hangs.
        threading.Thread(target=self._run, args=(values, conversation, answer), daemon=True).start()
        if not wait([answer], self._timeout).done:
            raise TransientError(f"no answer in {self._timeout:g} s", maybe_billed=True, timed_out=True)
        if error := answer.exception():
            cause = one_line(self.keys.hide(repr(error)), 200)
            conversation.failures += not isinstance(error, ConnectionError | TimeoutError)
            if conversation.failures >= MOST_FAILURES:
                raise Stopped(f"{self.name} failed {MOST_FAILURES} times at one message ({cause}). Mend it.")
            late = isinstance(error, TimeoutError)
            raise TransientError(cause, maybe_billed=late, timed_out=late)
        if not isinstance(words := answer.result(), str):
            raise Stopped(f"{self.name} returned {type(words).__name__}, and not text. Mend it.")
        return Reply(self.keys.hide(words), self.name)

    def _run(self, values: Values, conversation: Conversation, answer: Future[Any]) -> None:
        try:
            if self._maker and conversation.state is None:
                conversation.state = self._maker.call(self._function, values)
            result = self._parameters.call(conversation.state if self._maker else self._function, values)
            if inspect.isawaitable(result):
                result = asyncio.run_coroutine_threadsafe(_within(result, self._timeout), _event_loop()).result()
            answer.set_result(result)
        except BaseException as error:  # the user's code can raise anything
            answer.set_exception(error)


async def _within(result: Awaitable[Any], seconds: float) -> Any:
    return await asyncio.wait_for(result, seconds)


_starting = threading.Lock()


def _event_loop() -> asyncio.AbstractEventLoop:
    """One for all calls, since an async client stays bound to the loop on which it was first used."""
    with _starting:
        return _started_loop()


@cache
def _started_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
