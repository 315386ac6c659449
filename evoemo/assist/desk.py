"""Starts sittings, and stores each step before it is answered."""

import secrets
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from itertools import permutations
from pathlib import Path

from evoemo.assist.forms import Opening, Order
from evoemo.assist.orders import changes_from
from evoemo.assist.shelf import save_sitting, stored_sittings
from evoemo.assist.sittings import Mode, Sitting
from evoemo.assist.staff import Staff
from evoemo.assist.supplies import Supplies
from evoemo.errors import InputError, Stopped, Void
from evoemo.market.listing import Listing, Source
from evoemo.market.scenarios import Scenario, eligible
from evoemo.models.account import Account
from evoemo.models.journal import JournalFile, replaying
from evoemo.runs.cast import Cast
from evoemo.runs.estimate import check_prices
from evoemo.runs.folder import HOME, sole_writer

ASSISTED = HOME / "assisted"
_MODES: tuple[Mode, ...] = ("advisor", "coach", "delegate")
ORDERS = tuple(permutations(_MODES))


@contextmanager
def open_desk(path: Path, supplies: Supplies, *, study: bool = False) -> Iterator["Desk"]:
    if (path / "experiment.json").exists() or path.is_file():
        raise InputError(f"{path} is a run or a file. Choose another --out for a person's negotiations.")
    check_prices(supplies.experiment)
    with closing(Cast(supplies.experiment, supplies.prompts)) as cast:
        path.mkdir(parents=True, exist_ok=True)
        with sole_writer(path):
            journal = replaying(path / "journal.jsonl", lambda entry: file.write(entry))
            with closing(JournalFile(path / "journal.jsonl")) as file:
                limits = supplies.experiment.limits
                yield Desk(path, supplies, cast, Account(journal, limits.dollars, limits.workers), study)


class Desk:
    def __init__(self, path: Path, supplies: Supplies, cast: Cast, account: Account, study: bool) -> None:
        self.supplies = supplies
        self.study = study
        self.sittings = stored_sittings(path)
        self._path = path
        self._cast = cast
        self._account = account
        self._starting = threading.Lock()
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def _staff(self) -> Staff:
        experiment = self.supplies.experiment
        if self._account.reason:  # a refused key stops an account for good, but a person can mend it and retry
            self._account = Account(self._account.journal, experiment.limits.dollars, experiment.limits.workers)
        return Staff(experiment, self.supplies.prompts, self._cast.models(self._account))

    def find(self, name: str) -> Sitting:
        if name not in self.sittings:
            raise InputError(f"{self._path} has no negotiation or game {name[:40]}. Start a new one.")
        return self.sittings[name]

    def start(self, form: Opening) -> Sitting:
        experiment, policies = self.supplies.experiment, self.supplies.policies
        name = form.policy or next(iter(policies))
        if name not in policies:
            raise InputError(f"There is no policy {name[:60]}. Choose from {', '.join(policies)}.")
        if self.study and not form.participant:
            raise InputError("This is a study, so the participant's code is needed.")
        with self._starting:
            if form.key in self.sittings:
                return self.find(form.key or "")
            seed, assigned = secrets.randbits(31), self._assigned(form) if self.study else None
            return self._stored(
                Sitting(
                    id=form.key or secrets.token_hex(6),
                    started=datetime.now(UTC).isoformat(),
                    kind=form.kind,
                    scenario=self._scenario(form, seed),
                    **({"colours": form.colours, "seat": form.seat - 1} if form.kind == "chips" else {}),
                    policy_name=name,
                    policy=policies[name],
                    seed=seed,
                    helper=experiment.buyer.label,
                    opponent="a real seller" if form.kind == "real" else self.supplies.opponent,
                    participant=form.participant,
                    assigned=assigned,
                    mode=assigned or form.mode,
                    veto=form.veto,
                )
            )

    def _scenario(self, form: Opening, seed: int) -> Scenario:
        if form.kind == "chips" or form.price is None:
            return Scenario("chips", "Chip game", "", "", 0, 0, 0, 0)
        cost = self.supplies.cost_of(form.title, form.price)
        listing = Listing(form.title, form.price, "", form.description, cost, form.target, form.budget)
        settings = self.supplies.experiment.scenarios
        drawn = settings.model_copy(
            update={"seed": seed, "price_range": None, "categories": None, "budget_range": None}
        )
        return eligible(Source("typed", (listing,)), drawn)[0]

    def _assigned(self, form: Opening) -> Mode:
        """Participants get the six orders in turn. Negotiations and chip games are counterbalanced apart."""
        chips, code = form.kind == "chips", form.participant.casefold()
        earlier = [
            one.participant.casefold()
            for one in [*self.sittings.values()]
            if one.assigned and (one.kind == "chips") == chips
        ]
        order = ORDERS[[*dict.fromkeys([*earlier, code])].index(code) % len(ORDERS)]
        return order[earlier.count(code) % len(order)]

    def _stored(self, sitting: Sitting) -> Sitting:
        save_sitting(self._path, sitting)
        self.sittings[sitting.id] = sitting
        return sitting

    def carry_out(self, name: str, order: Order) -> Sitting:
        """Raises `Stopped` if a model fails. The sitting is then as it was, and the order can be given again."""
        with self._locks[self.find(name).id]:
            sitting = self.find(name)
            if order.step != len(sitting.acts):
                return sitting
            try:
                changes = changes_from(order, sitting, self._staff())
            except Void as reason:
                self._stored(sitting.model_copy(update={"failures": sitting.failures + 1}))
                raise Stopped(f"The model gave no usable answer ({reason}).") from None
            return self._stored(sitting.model_copy(update=changes)) if changes else sitting
