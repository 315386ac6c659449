"""Starts sessions, and stores each step before it is answered."""

import secrets
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from itertools import permutations
from pathlib import Path

from evoemo.assist.commands import apply_command
from evoemo.assist.config import SessionConfig
from evoemo.assist.forms import Command, SessionForm
from evoemo.assist.registry import KINDS
from evoemo.assist.rules import Assistants
from evoemo.assist.session import Mode, Session, load_sessions, save_session
from evoemo.errors import InputError, Stopped, Void
from evoemo.evaluation.cost import check_prices
from evoemo.evaluation.tasks import open_models
from evoemo.market import Listing, Listings, Scenario, ScenarioSettings, Source, make_scenarios
from evoemo.models import CallBudget, open_journal
from evoemo.models.pool import ModelPool
from evoemo.storage.folder import HOME, sole_writer
from evoemo.storage.spend import JOURNAL, journal_loss, record_spend, refuse_loss

ASSISTED = HOME / "assisted"
_MODES: tuple[Mode, ...] = ("advisor", "coach", "delegate")
MODE_ORDERS = tuple(permutations(_MODES))


@contextmanager
def open_service(path: Path, config: SessionConfig, *, study: bool = False) -> Iterator["SessionService"]:
    if (path / "experiment.json").exists() or path.is_file():
        raise InputError(f"{path} is a run or a file. Choose another --out for a person's negotiations.")
    check_prices(config.experiment)
    if config.experiment.limits.dollars:
        refuse_loss(journal_loss(path), "choose another --out")
    with closing(open_models(config.experiment)) as pool:
        path.mkdir(parents=True, exist_ok=True)
        with sole_writer(path), open_journal(path / JOURNAL) as journal:
            limits = config.experiment.limits
            yield SessionService(path, config, pool, CallBudget(journal, limits.dollars, limits.workers), study)


class SessionService:
    def __init__(self, path: Path, config: SessionConfig, pool: ModelPool, budget: CallBudget, study: bool) -> None:
        self.config, self.study, self.sessions = config, study, load_sessions(path)
        self._path, self._pool, self._budget = path, pool, budget
        self._starting = threading.Lock()
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def _assistants(self) -> Assistants:
        experiment = self.config.experiment
        if self._budget.reason:  # a refused key stops a budget for good, but a person can mend it and retry
            self._budget = CallBudget(self._budget.journal, experiment.limits.dollars, experiment.limits.workers)
        return Assistants(experiment, self.config.prompts, self._pool.bind(self._budget))

    def find(self, name: str) -> Session:
        if name not in self.sessions:
            raise InputError(f"{self._path} has no negotiation or game {name[:40]}. Start a new one.")
        return self.sessions[name]

    def start(self, form: SessionForm) -> Session:
        experiment, policies = self.config.experiment, self.config.policies
        name = form.policy or next(iter(policies))
        if name not in policies:
            raise InputError(f"There is no policy {name[:60]}. Choose from {', '.join(policies)}.")
        if self.study and not form.participant:
            raise InputError("This is a study, so the participant's code is needed.")
        with self._starting:
            if form.key in self.sessions:
                return self.find(form.key or "")
            seed, assigned = secrets.randbits(31), self._assign_mode(form) if self.study else None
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
                opponent=rules.opponent or self.config.opponent,
                participant=form.participant,
                assigned=assigned,
                mode=assigned or form.mode,
                veto=form.veto,
            )
            return self._save(session)

    def _scenario(self, form: SessionForm, seed: int) -> Scenario:
        assert form.price
        cost = self.config.cost_of(form.title, form.price)
        listing = Listing(form.title, form.price, "", form.description, cost, form.target, form.budget)
        drawn = ScenarioSettings(seed=seed, cost_range=self.config.experiment.scenarios.cost_range)
        return make_scenarios(Source("typed", Listings.of([listing])), drawn)[0]

    def _assign_mode(self, form: SessionForm) -> Mode:
        """Participants get the six orders in turn. Negotiations and chip games are counterbalanced apart."""
        code, listed = form.participant.casefold(), KINDS[form.kind].needs_listing
        alike = (one for one in [*self.sessions.values()] if KINDS[one.kind].needs_listing == listed)
        earlier = [one.participant.casefold() for one in alike if one.assigned]
        order = MODE_ORDERS[[*dict.fromkeys([*earlier, code])].index(code) % len(MODE_ORDERS)]
        return order[earlier.count(code) % len(order)]

    def _save(self, session: Session) -> Session:
        save_session(self._path, session)
        if self._budget.cap:
            record_spend(self._path, self._budget.journal.spend)
        self.sessions[session.id] = session
        return session

    def execute(self, name: str, command: Command) -> Session:
        """Raises `Stopped` if a model fails. The session is then as it was, and the command can be given again."""
        with self._locks[self.find(name).id]:
            session = self.find(name)
            if command.step != len(session.acts):
                return session
            try:
                changes = apply_command(command, session, self._assistants())
            except Void as reason:
                self._save(session.model_copy(update={"failures": session.failures + 1}))
                raise Stopped(f"The model gave no usable answer ({reason}).") from None
            return self._save(session.model_copy(update=changes)) if changes else session
