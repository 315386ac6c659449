"""One session, line by line in the terminal."""

import threading
import time
from concurrent.futures import Future
from typing import Any, TextIO

from evoemo.cli import session_display as display
from evoemo.cli.keyboard import Keyboard, Quit
from evoemo.cli.terminal import err, say
from evoemo.cli.typed import command_in, draft_in, how_to_type, is_command, lettered, list_commands, price_in
from evoemo.errors import InputError, Stopped
from evoemo.text import capital
from evoemo.workflows.assist.commands import describe_session
from evoemo.workflows.assist.draft import Question
from evoemo.workflows.assist.forms import Command, read_form
from evoemo.workflows.assist.registry import KINDS
from evoemo.workflows.assist.service import SessionService
from evoemo.workflows.assist.session import Session, Stage

READING_SECONDS = 1.0  # an Enter sooner than this after a proposal was meant for the one before
PATIENCE_SECONDS = 2.0  # after which the person is told that they need not wait
_WRITERS: dict[str, Stage] = {"/me": "buy", "/seller": "paste"}


class _Interrupted(Exception):
    """The person typed something, and waits for the helper no longer."""


class TerminalSession:
    def __init__(self, service: SessionService, session: Session, keyboard: TextIO) -> None:
        self._service, self._name, self._rules = service, session.id, KINDS[session.kind]
        self._state, self._domain = describe_session(session), session.domain
        self._terms = session.domain.terms
        self._keyboard = Keyboard(keyboard)
        self._printed: list[dict[str, Any]] = []
        self._told: set[str] = set()
        self._alone_at: int | None = None  # the revision at which the person has taken over from the helper

    def run(self) -> None:
        display.print_heading(self._state, self._domain)
        if not self._rules.unattended:
            say(list_commands(self._terms, pasted=self._rules.pasted), "dim")
            self._keyboard.listen()
        try:
            while self._print_news():
                try:
                    self._step()
                except InputError as problem:
                    say(str(problem), "yellow")
                    self._alone_at = self._state["revision"]
        except Quit:
            say(f"To go on, add --continue {self._name} to the same command.")

    def _print_news(self) -> bool:
        """Whether there is more to play."""
        state, printed = self._state, self._printed
        same = next((n for n, old in enumerate(printed) if state["lines"][n : n + 1] != [old]), len(printed))
        if same < len(printed):
            say("It now stands at:", "dim")
            same = max(min(same, len(state["lines"]) - 1), 0)
        for line in state["lines"][same:]:
            display.print_line(line, capital(self._terms.buyer) if self._rules.unattended else None)
        self._printed = state["lines"]
        if state["ending"]:
            say(state["ending"], "bold")
        if state["ending"] and not self._rules.unattended:
            way_back = f"To reopen it, add --reopen {self._name} to the same command." * state["revisable"]
            say(" ".join(filter(None, [state.get("outcome"), state["next"], way_back])))
        return not state["ending"]

    def _step(self) -> None:
        state, stage = self._state, self._state["stage"]
        if state["waiting"] == "model":
            return self._wait_for_opponent()
        display.print_chips(state)
        proposal = self._proposal() if stage != "paste" and state["mode"] in ("advisor", "delegate") else None
        if proposal and proposal["mode"] == "delegate" and not (proposal["vetoed"] or proposal["undone"]):
            if not self._state["consent"] and self._alone_at != state["revision"]:
                return self._delegate()
            say(f"The Delegate waits for you. {self._state['consent']}".strip(), "bold")
        self._tell(stage)
        line = self._read("Enter sends the proposal > " if proposal else "> ", guarded=bool(proposal))
        if proposal and not line:
            return self._give(proposal["act"], stage)
        if line or stage == "paste" or state["mode"] not in ("advisor", "delegate"):
            return self._obey(line, stage)
        self._alone_at = None  # which asks the helper again

    def _tell(self, stage: Stage) -> None:
        if stage not in self._told:
            self._told.add(stage)
            say(how_to_type(stage, self._terms), "dim")

    def _read(self, prompt: str, *, guarded: bool = False) -> str:
        shown = time.monotonic()
        print(prompt, end="", flush=True)
        line = self._keyboard.read() or ""
        if guarded and not line and self._keyboard.is_live and time.monotonic() - shown < READING_SECONDS:
            return self._read(prompt, guarded=True)
        return line

    def _obey(self, line: str, stage: Stage) -> None:
        """A line that is not the answer to a question."""
        writer, _, rest = line.partition(" ")
        if self._rules.pasted and (stage_named := _WRITERS.get(writer.lower())):
            self._tell(stage_named)
            return self._obey(rest.strip() or self._read("> "), stage_named)
        if is_command(line):
            theirs = [place for place, one in enumerate(self._state["lines"]) if not one["own"]]
            command = command_in(line, max(theirs, default=0), self._terms)
            self._execute(**command)
            self._alone_at = self._state["revision"] if command["do"] == "undo" else None
            return display.print_limits(self._state, self._domain) if command["do"] == "limits" else None
        try:
            draft = draft_in(line, stage, self._domain, live=self._keyboard.is_live)
        except Question as question:
            return self._ask(question, stage)
        self._give(draft, stage, coached=stage != "paste" and self._state["mode"] == "coach")

    def _give(self, draft: dict[str, Any], stage: Stage, *, coached: bool = False) -> None:
        try:
            if coached:
                if self._ask_helper(draft=draft):
                    display.print_help(self._state["help"])
                if line := self._read("Enter sends your draft, or type another > ", guarded=True):
                    return self._obey(line, stage)
            if stage == "paste":
                return self._paste(draft)
            self._execute(do="send", draft=draft)
        except Question as question:
            self._ask(question, stage)

    def _ask(self, question: Question, stage: Stage) -> None:
        display.print_question(question, with_words=stage != "paste")
        choices = lettered(question.choices)
        other = f"their {self._terms.price}" if stage == "paste" else "another draft"
        line = self._read(f"Type a letter, or {other} > ")
        if choice := choices.get(line.lower().rstrip(")")):
            return self._give(choice.draft.model_dump(), stage)
        if not line or line.lower() in ("y", "yes", "n", "no"):
            return self._ask(question, stage)
        if stage == "paste" and (price := price_in(line, self._domain)):
            action = "accept" if all(one.draft.action == "accept" for one in question.choices) else None
            return self._give(
                question.choices[0].draft.but(price=price, action=action, confirmed=()).model_dump(), stage
            )
        self._obey(line, stage)

    def _paste(self, draft: dict[str, Any]) -> None:
        try:
            self._execute(do="paste", draft=draft, way_out="Press Enter to go on without it.")
        except _Interrupted:
            self._execute(do="paste", draft=draft, unaided=True)

    def _proposal(self) -> dict[str, Any] | None:
        given = self._state["help"]
        ready = given and given["mode"] == self._state["mode"]
        if not (ready or (self._alone_at != self._state["revision"] and self._ask_helper())):
            return None
        if not self._rules.unattended:
            display.print_help(self._state["help"])
        return dict(self._state["help"])

    def _ask_helper(self, **more: Any) -> bool:
        """Whether it answered."""
        try:
            self._execute(do="help", way_out="You can type your own move in the meantime.", **more)
            return True
        except Stopped as failure:
            if self._rules.unattended:
                raise
            say(f"{failure} You can go on by yourself.{' Enter asks the helper again.' * (not more)}", "yellow")
        except _Interrupted:
            pass
        self._alone_at = self._state["revision"]
        return False

    def _wait_for_opponent(self) -> None:
        try:
            self._execute(do="continue")
        except Stopped as failure:
            if self._rules.unattended:
                raise
            say(str(failure), "yellow")
            if is_command(line := self._read("Press Enter to retry. ")):
                self._obey(line, self._state["stage"])

    def _delegate(self) -> None:
        line = None
        if seconds := self._state["veto"]:
            say(f"Sending in {seconds:g} s. Press Enter to veto.", "bold")
            line = self._keyboard.read(seconds)
        self._execute(do="delegate" if line is None else "veto")

    def _execute(self, way_out: str = "", **fields: Any) -> None:
        """With a `way_out`, a person at the keyboard can stop waiting, which raises `_Interrupted`."""
        seen = {name: self._state[name] for name in ("step", "revision")}
        command = read_form(Command, seen | fields, "That can't be used", self._domain)
        try:
            if way_out and self._keyboard.is_live and not self._rules.unattended:
                return self._execute_unless_interrupted(command, way_out)
            with err.status("The model is thinking…"):
                self._service.execute(self._name, command)
        finally:  # a command that the person stopped waiting for may have changed it too
            self._state = describe_session(self._service.find(self._name))

    def _execute_unless_interrupted(self, command: Command, way_out: str) -> None:
        result: Future[Session] = Future()

        def work() -> None:
            try:
                result.set_result(self._service.execute(self._name, command))
            except Exception as error:
                result.set_exception(error)

        thread = threading.Thread(target=work, daemon=True)  # or leaving would wait for a call that hangs
        thread.start()
        thread.join(PATIENCE_SECONDS)
        if thread.is_alive():
            say(f"The helper is thinking. {way_out}", "dim")
        while thread.is_alive():
            if (line := self._keyboard.read(0.1)) is not None:
                if line:
                    self._keyboard.put_back(line)
                raise _Interrupted
        result.result()
