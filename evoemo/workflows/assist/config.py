"""What sessions work with: models, prompts, policies and listings, from a run or from an experiment."""

from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from evoemo.agents.prompts.templates import Prompts
from evoemo.comparison.arms import apply_instructions, load_arm
from evoemo.domain import Domain
from evoemo.errors import InputError
from evoemo.experiment.loading import apply_overrides, load_experiment
from evoemo.experiment.overrides import Overrides
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sources import read_prompts
from evoemo.games.registry import GAMES
from evoemo.market import Listing, Listings
from evoemo.market.sources import load_source
from evoemo.policy import Policy, baselines, neutral_state
from evoemo.storage.home import HOME
from evoemo.storage.reopening import reopen
from evoemo.workflows.evolve.folder import SearchFolder, latest_search

RECENT_RUNS = 20
# A person won't wait ten minutes for a server. An audit's judge and a search's limit on negotiations don't apply.
_FOR_A_PERSON = {"limits.outage": 10, "limits.negotiations": None, "honesty": None, "search": None, "sweep": None}
_FOR_A_PERSON |= {"limits.scheduler": None}


@dataclass(frozen=True)
class SessionConfig:
    experiment: Experiment
    prompts: Prompts
    policies: dict[str, Policy]  # the first is the default
    listings: Listings

    @property
    def opponent(self) -> str:
        """Of several sellers, a person meets the first."""
        return next(iter(self.experiment.seller_mix()))

    @property
    def domain(self) -> Domain:
        return self.experiment.full_domain

    def cost_of(self, title: str, price: float) -> float | None:
        """That of the run or the user's own table, if it has this listing."""
        alike = self.listings.select(self.listings.column("price") == price)
        return next((one.cost for one in alike if one.key == Listing(title, price).key), None)

    def search_listings(self, words: str) -> Iterator[Listing]:
        """Those that have every word in their title or category."""
        wanted, columns = words.casefold().split(), map(self.listings.column, ("title", "category"))
        texts = (f"{title} {category}".casefold() for title, category in zip(*columns, strict=True))
        return (self.listings[row] for row, text in enumerate(texts) if all(word in text for word in wanted))


def load_config(given: str | None, overrides: Overrides) -> SessionConfig:
    """`given` is a run's folder, or an experiment. By default it is the latest run, or else `default`."""
    if given is None:
        with suppress(InputError):
            given = str(latest_search())
    folder = SearchFolder.existing(given) if given and Path(given).is_dir() else None
    stored = folder.experiment() if folder else load_experiment(given or "default").experiment
    experiment = apply_overrides(stored, {**_FOR_A_PERSON, **overrides})
    if experiment.role == "seller":  # the helper plays the buyer, so that side must be able to play the states
        apply_overrides(experiment, {"role": "buyer"}, "For a person")
    if bots := [place for place, side in experiment.sides().items() if side.is_bot]:
        off = " ".join(f"--set {bots[0]}.{key}=null" for key in ("bot", "http"))
        raise InputError(f"A bot can't follow a person who takes moves back. Use a model in its place, with {off}.")
    experiment = reopen(folder, experiment, reads_prompts=True) if folder else experiment
    prompts = read_prompts(experiment, (stored, folder.setup.prompts) if folder else None)
    if folder and GAMES[stored.game].has_prices and not {"listings", "domain"} & {*overrides}:
        listings = Listings.of(  # the run's own, since its source may be on another machine
            Listing(one.title, one.price, one.category, one.description, one.cost, one.target, one.budget)
            for one in (*folder.setup.holdout, *folder.setup.train)
        )
    else:
        name = experiment.listings if GAMES[experiment.game].has_prices else "sample"
        listings = load_source(name, experiment.table).listings
    return SessionConfig(experiment, prompts, _policies(folder, experiment), listings)


def _policies(folder: SearchFolder | None, experiment: Experiment) -> dict[str, Policy]:
    """The run's own, those in `compare.policies`, those of recent runs, and the baselines."""
    recent = sorted(HOME.glob("*/best.json"), key=lambda file: -file.stat().st_mtime)[:RECENT_RUNS]
    named = [*map(Path, experiment.compare.policies)]
    policies: dict[str, Policy] = {}
    for file in [*([folder.best] if folder else []), *named, *recent]:
        with nullcontext() if file in named else suppress(InputError):
            name, policy = load_arm(file, experiment)
            if policy.role == "buyer" and (file in named or policy.domain == experiment.full_domain.name):
                policies.setdefault(name, policy.in_domain(experiment.full_domain))
    fixed, first = baselines(experiment.state_names), str(neutral_state(experiment.state_names))
    plain = {name: apply_instructions(fixed[name], experiment, "buyer") for name in (first, *fixed)}
    return policies | {name: policy for name, policy in plain.items() if name not in policies}
