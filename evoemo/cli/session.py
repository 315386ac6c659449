"""One session, line by line in the terminal."""

import re
import threading
from queue import Empty, SimpleQueue
from typing import Any, TextIO, get_args

from evoemo.assist.commands import describe_session
from evoemo.assist.forms import Command
from evoemo.assist.registry import KINDS
from evoemo.assist.service import SessionService
from evoemo.assist.session import Mode, Session
from evoemo.cli.terminal import err, heading, say
from evoemo.errors import InputError, Stopped
from evoemo.games.chips.model_players import describe_values
from evoemo.settings import validate
from evoemo.text import money, one_line

_HOW = {
    "buy": "Type a price and your message (700 Would you take this?), or accept or walk and your message.",
    "paste": "Paste the seller's reply on one line. Start it with =850 to give its price, or with /accepted or /left.",
    "trade": "Type a trade and your message (3 red for 2 green Good for us both!), or pass.",
    "answer": "Type yes or no.",
}
_MORE = "/none, /advisor, /coach and /delegate switch the help. /quit leaves, and loses nothing."
_TRADE = re.compile(r"(?P<gives>\d{1,4}) (?P<give>\w+) for (?P<gets>\d{1,4}) (?P<get>\w+)[.,]? ?(?P<message>.*)", re.I)
_WORDS = {"y": "yes", "n": "no", "/accepted": "accept", "/left": "walk"}


class _Left(Exception):
    pass


class TerminalSession:
    def __init__(self, service: SessionService, session: Session, keyboard: TextIO) -> None:
        self._service = service
        self._session = session
        self._rules = KINDS[session.kind]
        self._state = describe_session(session)
        self._printed = 0
        self._told: set[str] = set()
        self._keyboard = keyboard
        self._lines: SimpleQueue[str | None] = SimpleQueue()

    def run(self) -> None:
        state = self._state
        heading(state["title"])
        if self._rules.needs_listing:
            say(", ".join(f"{name} {money(state[name])}" for name in ("price", "target", "budget")).capitalize())
        say(f"Policy: {state['policy_name']}. Helper: {state['helper']}. Against: {state['opponent']}.", "dim")
        if not self._rules.unattended:
            say(_MORE, "dim")
            threading.Thread(target=self._listen, daemon=True).start()  # a veto window needs a read that can time out
        try:
            while self._print_news():
                try:
                    self._step()
                except InputError as problem:
                    say(str(problem), "yellow")
        except _Left:
            say(f"To go on, add --continue {self._session.id} to the same command.")

    def _listen(self) -> None:
        for line in self._keyboard:
            self._lines.put(line.strip())
        self._lines.put(None)

    def _read(self, prompt: str = "> ") -> str:
        print(prompt, end="", flush=True)
        if (line := self._lines.get()) in (None, "/quit"):
            raise _Left
        return line or ""

    def _send(self, what: str, **more: Any) -> None:
        command = validate(Command, {"step": self._state["step"], "do": what, **more}, "That can't be sent")
        while True:
            try:
                with err.status("The model is thinking…"):
                    self._session = self._service.execute(self._session.id, command)
                break
            except Stopped as failure:
                if self._rules.unattended:
                    raise
                say(str(failure), "yellow")
                self._read("Press Enter to retry. ")
        self._state = describe_session(self._session)

    def _print_news(self) -> bool:
        """Whether there is more to play."""
        state = self._state
        for line in state["lines"][self._printed :]:
            who = "Buyer" if line["own"] and self._rules.unattended else line["who"]
            emotion = f" ({line['emotion']})" if line.get("emotion") else ""
            say(
                f"{who}{emotion}, {line['terms'].removesuffix('.')}: {one_line(line['message'])}".removesuffix(": "),
                "cyan" * line["own"],
            )
        self._printed = len(state["lines"])
        if state["ending"]:
            say(state["ending"], "bold")
        return not state["ending"]

    def _step(self) -> None:
        state = self._state
        if state["waiting"] == "model":
            return self._send("continue")
        stage = state["stage"]
        if "holdings" in state:
            self._print_table()
        proposes = stage != "paste" and state["mode"] in ("advisor", "delegate")
        if proposes:
            self._send("help")
            if not self._rules.unattended:
                self._print_help()
            if state["mode"] == "delegate" and not self._state["help"]["vetoed"]:
                return self._send("veto" if self._vetoed() else "delegate")
        if stage not in self._told:
            self._told.add(stage)
            say(_HOW[stage], "dim")
        self._obey(self._read("Enter sends the proposal > " if proposes else "> "), stage, proposes)

    def _obey(self, line: str, stage: str, proposes: bool) -> None:
        if line.lower()[1:] in get_args(Mode) and line.startswith("/"):
            return self._send("choose", mode=line.lower()[1:])
        draft = self._state["help"]["act"] if proposes and not line else _typed(line, stage)
        if stage != "paste" and self._state["mode"] == "coach":
            self._send("help", draft=draft)
            self._print_help()
            if line := self._read("Enter sends your draft, or type another > "):
                return self._obey(line, stage, proposes)
        self._send("paste" if stage == "paste" else "send", draft=draft)

    def _vetoed(self) -> bool:
        if not (seconds := self._state["veto"]):
            return False
        say(f"Sending in {seconds:g} s. Press Enter to veto.", "bold")
        try:
            if self._lines.get(timeout=seconds) in (None, "/quit"):
                raise _Left
        except Empty:
            return False
        return True

    def _print_table(self) -> None:
        state = self._state
        held = ", ".join(f"{count} {colour}" for colour, count in state["holdings"][state["seat"]].items())
        say(f"You hold {held}. To you: {describe_values(state['values'])}.", "dim")
        if offer := state["offer"]:
            trade = f"{offer['gives']} {offer['give']} for {offer['gets']} {offer['get']}"
            say(f"Seat {offer['from']} would give you {trade}. {one_line(offer['message'])}")

    def _print_help(self) -> None:
        given = self._state["help"]
        words = "" if given["mode"] == "coach" else one_line(given["act"].get("message", ""))
        say(
            f"  {given['mode'].title()}{' (vetoed)' * given['vetoed']}, {given['terms']}: {words}".removesuffix(": "),
            "green",
        )
        say(f"  {one_line(given['words'])}", "dim")
        for flag in given["flags"]:
            say(f"  Flagged. {flag}", "yellow")


def _typed(line: str, stage: str) -> dict[str, Any]:
    first, _, rest = line.partition(" ")
    word = _WORDS.get(first.lower(), first.lower())
    if stage == "paste" and line:
        if first.lower() in ("/accepted", "/left"):
            return {"action": word, "message": rest}
        return {
            "action": "offer",
            **({"price": first[1:], "message": rest} if first.startswith("=") else {"message": line}),
        }
    if word in {"buy": ("accept", "walk"), "trade": ("pass",), "answer": ("yes", "no")}.get(stage, ()):
        return {"action": word, "message": rest}
    if stage == "buy" and re.search(r"\d", first):
        return {"action": "offer", "price": first.rstrip(",:"), "message": rest}
    if stage == "trade" and (trade := _TRADE.fullmatch(line)):
        return {"action": "trade", **trade.groupdict(), "give": trade["give"].lower(), "get": trade["get"].lower()}
    raise InputError(_HOW[stage])
