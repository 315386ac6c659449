"""What a desk works with: models, prompts, policies and listings, from a run or from an experiment."""

from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from evoemo.errors import InputError
from evoemo.market.listing import Listing
from evoemo.market.sources import load_source
from evoemo.policy.baselines import BASELINES
from evoemo.policy.policy import Policy
from evoemo.runs.arms import fitted
from evoemo.runs.cast import read_prompts
from evoemo.runs.experiment import Experiment
from evoemo.runs.folder import HOME, Folder, latest_run
from evoemo.runs.formats import Prompts
from evoemo.runs.loading import Overrides, changed, load_experiment
from evoemo.runs.policy_file import load_policy

MOST_LISTINGS = 300
MOST_RUNS = 20
# A person won't wait ten minutes for a server. An audit's judge and a search's limit on negotiations don't apply.
_FOR_A_PERSON = {"limits.outage": 10, "limits.negotiations": None, "honesty": None, "search": None, "sweep": None}


@dataclass(frozen=True)
class Supplies:
    experiment: Experiment
    prompts: Prompts
    policies: dict[str, Policy]  # the first is the default
    listings: tuple[Listing, ...]

    @property
    def opponent(self) -> str:
        """Of several sellers, a person meets the first."""
        return next(iter(self.experiment.seller_mix()))

    def cost_of(self, title: str, price: float) -> float | None:
        """That of the run or the user's own table, if it has this listing."""
        return next((one.cost for one in self.listings if one.key == Listing(title, price).key), None)


def supplies_from(given: str | None, overrides: Overrides) -> Supplies:
    """`given` is a run's folder, or an experiment. By default it is the latest run, or else `default`."""
    if given is None:
        with suppress(InputError):
            given = str(latest_run())
    folder = Folder.existing(given) if given and Path(given).is_dir() else None
    stored = folder.experiment() if folder else load_experiment(given or "default").experiment
    experiment = changed(stored, {**_FOR_A_PERSON, **overrides})
    prompts = read_prompts(experiment, (stored, folder.setup.prompts) if folder else None)
    if folder and stored.game == "haggling" and "listings" not in overrides:  # its source may be on another machine
        listings = tuple(
            Listing(one.title, one.price, one.category, one.description, one.cost, one.target, one.budget)
            for one in (*folder.setup.holdout, *folder.setup.train)
        )
    else:
        listings = load_source("sample" if experiment.game == "chips" else experiment.listings).listings
    return Supplies(experiment, prompts, _policies(folder, experiment), listings[:MOST_LISTINGS])


def _policies(folder: Folder | None, experiment: Experiment) -> dict[str, Policy]:
    """The run's own, those in `compare.policies`, those of recent runs, and the baselines."""
    recent = sorted(HOME.glob("*/best.json"), key=lambda file: -file.stat().st_mtime)[:MOST_RUNS]
    named = [*map(Path, experiment.compare.policies)]
    policies: dict[str, Policy] = {}
    for file in [*([folder.best] if folder else []), *named, *recent]:
        with nullcontext() if file in named else suppress(InputError):
            if (policy := load_policy(file)).role == "buyer":
                policies.setdefault(file.resolve().parent.name if file.name == "best.json" else file.stem, policy)
    plain = {name: fitted(BASELINES[name], experiment, "buyer") for name in ("neutral", *BASELINES)}
    return policies | {name: policy for name, policy in plain.items() if name not in policies}
