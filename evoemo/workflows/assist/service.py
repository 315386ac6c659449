"""Starts sessions, and stores each step before it is answered."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from weakref import WeakValueDictionary

from evoemo.errors import InputError, Stopped, Void, log
from evoemo.evaluation.cost import check_prices
from evoemo.evaluation.estimate import describe_cap
from evoemo.evaluation.tasks import open_models
from evoemo.market import Listing, Listings, Scenario, ScenarioSettings, Source, make_scenarios
from evoemo.models import CallBudget, open_journal
from evoemo.models.journal import Journal
from evoemo.models.pool import ModelPool
from evoemo.storage.folder import sole_writer
from evoemo.storage.home import HOME
from evoemo.storage.spend import JOURNAL, journal_loss, record_spend, refuse_loss
from evoemo.workflows.assist.commands import apply_command
from evoemo.workflows.assist.config import SessionConfig
from evoemo.workflows.assist.forms import Command, SessionForm
from evoemo.workflows.assist.registry import KINDS
from evoemo.workflows.assist.rules import Assistants
from evoemo.workflows.assist.session import Session, delete_session, load_sessions, save_session
from evoemo.workflows.assist.study import belongs_to, code_key, first_spellings, next_mode, unfinished
from evoemo.workflows.assist.turns_export import TurnsExport

ASSISTED = HOME / "assisted"
LEAST_WORKERS = 16  # a call that the person has stopped waiting for keeps its worker until it times out


@contextmanager
def open_service(path: Path, config: SessionConfig, *, study: bool = False) -> Iterator["SessionService"]:
    if (path / "experiment.json").exists() or path.is_file():
        raise InputError(f"{path} is a run or a file. Choose another --out for a person's negotiations.")
    check_prices(config.experiment)
    if config.experiment.limits.dollars and config.experiment.costs_money:
        refuse_loss(journal_loss(path), "choose another --out")
    with closing(open_models(config.experiment)) as pool:
        path.mkdir(parents=True, exist_ok=True)
        with sole_writer(path), open_journal(path / JOURNAL) as journal:
            journal.replays_new = True
            if config.experiment.costs_money:
                log.info("%s", describe_cap(config.experiment, journal.committed()))
            with closing(SessionService(path, config, pool, journal, study)) as service:
                yield service


class SessionService:
    def __init__(self, path: Path, config: SessionConfig, pool: ModelPool, journal: Journal, study: bool) -> None:
        self.config, self.study, self.sessions = config, study, load_sessions(path)
        self._path, self._pool, self._journal = path, pool, journal
        self._budget = self._new_budget()
        self._notes_spend = bool(self._budget.cap and config.experiment.costs_money)
        self._export = TurnsExport(path, lambda: self.visible_to(None))
        self._locking = threading.Lock()
        self._locks: WeakValueDictionary[object, threading.Lock] = WeakValueDictionary()

    def close(self) -> None:
        self._export.close()

    def _lock(self, *key: object) -> threading.Lock:
        """The same for an equal key, for as long as anyone holds it or waits for it."""
        with self._locking:
            return self._locks.setdefault(key, threading.Lock())

    def _new_budget(self) -> CallBudget:
        limits = self.config.experiment.limits
        return CallBudget(self._journal, limits.dollars, max(limits.workers, LEAST_WORKERS), person_waits=True)

    def _assistants(self) -> Assistants:
        if self._budget.reason:  # a refused key stops a budget for good, but a person can mend it and retry
            self._budget = self._new_budget()
        return Assistants(self.config.experiment, self.config.prompts, self._pool.bind(self._budget))

    def visible_to(self, participant: str | None) -> list[Session]:
        """The oldest first. With None, all of them."""
        return [one for one in [*self.sessions.values()] if participant is None or belongs_to(one, participant)]

    def find(self, name: str, participant: str | None = None) -> Session:
        session = self.sessions.get(name)
        if not session or not (participant is None or belongs_to(session, participant)):
            cause = "It may have been deleted." if participant is None else "In a study, you see only your own."
            raise InputError(f"There is no such negotiation or game. {cause}")
        return session

    def start(self, form: SessionForm) -> Session:
        """In a study, a participant who has one to finish gets that."""
        experiment, policies = self.config.experiment, self.config.policies
        name = form.policy or next(iter(policies))
        if name not in policies:
            raise InputError(f"There is no policy {name[:60]}. Choose from {', '.join(policies)}.")
        if self.study and not code_key(form.participant):
            raise InputError("This is a study, so the participant's code is needed.")
        with self._lock("start"):
            if form.key in self.sessions:
                return self.find(form.key or "", form.participant if self.study else None)
            sessions, code = self.visible_to(None), form.participant
            if self.study and (earlier := unfinished(sessions, code, form.kind)):
                return earlier
            seed, assigned = secrets.randbits(31), next_mode(sessions, code, form.kind) if self.study else None
            rules, seating = KINDS[form.kind], {"colours": form.colours, "seat": form.seat - 1}
            session = Session(
                id=form.key or secrets.token_hex(6),
                started=datetime.now(UTC).isoformat(),
                kind=form.kind,
                **({"scenario": self._scenario(form, seed)} if rules.needs_listing else seating),
                policy_name=name,
                policy=policies[name],
                seed=seed,
                helper=experiment.buyer.label,
                opponent=f"a real {self.config.domain.seller}" if rules.pasted else self.config.opponent,
                participant=first_spellings(sessions).get(code_key(code), code),
                assigned=assigned,
                mode=assigned or form.mode,
                veto=form.veto,
            )
            return self._save(session)

    def delete(self, name: str) -> None:
        with self._lock("write", name):
            delete_session(self._path, self.find(name))
            del self.sessions[name]
        self._export.renew_soon()

    def _scenario(self, form: SessionForm, seed: int) -> Scenario:
        assert form.price
        cost = self.config.cost_of(form.title, form.price)
        listing = Listing(form.title, form.price, "", form.description, cost, form.target, form.budget)
        drawn = ScenarioSettings(seed=seed, cost_range=self.config.experiment.scenarios.cost_range)
        return make_scenarios(Source("typed", Listings.of([listing]), self.config.domain), drawn)[0]

    def _save(self, session: Session) -> Session:
        save_session(self._path, session)
        if self._notes_spend:
            with self._lock("spend"):
                record_spend(self._path, self._journal.spend)
        self.sessions[session.id] = session
        self._export.renew_soon()
        return session

    def execute(self, name: str, command: Command) -> Session:
        """Raises `Stopped` if a model fails. The session is then as it was, and the command can be given again.

        A command waits only for its like on the same state, which would pay twice. No other waits for its model.
        """
        session = self.find(name)
        self._check_settings(session)
        with self._lock(name, command):
            while not (done := self._attempt(self.find(name), command)):
                pass  # the journal replays what the attempt paid for
            return done

    def _check_settings(self, session: Session) -> None:
        """One folder may hold sessions that were begun under other settings, which these models can't go on with."""
        own, experiment = session.domain, self.config.experiment
        other_domain = session.scenario and (own.name, own.language) != (self.config.domain.name, experiment.language)
        if other_domain or (session.policy.first and not {*session.policy.states} <= {*experiment.state_names}):
            raise InputError(
                f"This was begun with the domain {own.name}, the language {own.language} and the states "
                f"{', '.join(session.policy.states)}. To go on, start EvoEmo with the run or experiment that has them."
            )

    def _attempt(self, session: Session, command: Command) -> Session | None:
        """None if the session has changed in the meantime."""
        try:
            changes = apply_command(command, session, self._assistants())
        except Void as reason:
            with self._lock("write", session.id):
                latest = self.find(session.id)
                self._save(latest.model_copy(update={"failures": latest.failures + 1}))
            raise Stopped(f"The model gave no usable answer ({reason}).") from None
        with self._lock("write", session.id):
            if self.find(session.id) is not session:
                return None
            return self._save(session.model_copy(update=changes)) if changes else session
