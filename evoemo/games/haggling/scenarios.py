"""Which scenarios a run may use, and which market each of them is put in."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from evoemo.errors import InputError
from evoemo.evaluation.cost import check_prices
from evoemo.experiment.schema import Experiment
from evoemo.games.chips.game import chip_scenarios
from evoemo.market.scenarios import Scenario, make_scenarios
from evoemo.market.sources import load_source
from evoemo.market.substitutes import Embed, find_substitutes
from evoemo.models.budget import CallBudget
from evoemo.models.embeddings import Embedder
from evoemo.models.journal import Entry, Journal
from evoemo.seeds import derive
from evoemo.text import money, one_line

log = logging.getLogger(__name__)


class Stock:
    """A source's listings, under one experiment's settings."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        settings = experiment.scenario_settings()
        if experiment.game == "chips":
            self.name = self.counted = "chip games"
            self.usable = chip_scenarios(settings.seed, experiment.chips.colours, settings.train + settings.holdout)
            return
        source = load_source(experiment.listings)
        self.name = source.name
        self._all = self.usable = make_scenarios(source, settings)
        filtered = " that pass the filters" if settings.price_range or settings.categories else ""
        self.counted = f"{source.name} has {len(self._all)} distinct listings{filtered}"
        if max(experiment.market.products) > 1:
            sizes = Counter(scenario.category for scenario in self._all)
            self.usable = [scenario for scenario in self._all if sizes[scenario.category] > 1]
            if not self.usable:
                raise InputError(
                    f"market.products asks for substitutes, but {source.name} has no two listings of one category"
                    f"{filtered}. Add listings, or set market.products to 1."
                )
            if len(self.usable) < len(self._all):
                self.counted += f", of which {len(self.usable)} have a substitute in their category"

    def placed(self, scenarios: Sequence[Scenario], embed: Embed | None) -> tuple[Scenario, ...]:
        """Each run of as many scenarios as there are markets has every market once, in a seeded order.

        Without `embed`, no call is made, and any listings of the category stand in for the substitutes.
        """
        if self._experiment.game == "chips":
            return (*scenarios,)
        self._check_room(scenarios)
        market, seed = self._experiment.market, self._experiment.scenarios.seed
        kinds = market.kinds()
        chosen = [
            sorted(kinds, key=lambda kind: derive(seed, "market", index // len(kinds), *kind))[index % len(kinds)]
            for index in range(len(scenarios))
        ]
        seekers = [scenario for scenario, (_, products) in zip(scenarios, chosen, strict=True) if products > 1]
        found = find_substitutes(
            seekers, self._all, max(market.products) - 1, embed or (lambda texts: np.ones((len(texts), 1)))
        )
        return tuple(
            replace(
                scenario,
                regime=regime,
                substitutes=found.get(scenario.id, ())[: products - 1],
                interest=market.interest if regime == "installment" else 0.0,
            )
            for scenario, (regime, products) in zip(scenarios, chosen, strict=True)
        )

    def _check_room(self, scenarios: Sequence[Scenario]) -> None:
        if not (tight := [scenario for scenario in scenarios if scenario.budget <= scenario.cost]):
            return
        one = tight[0]
        fact = f"{one_line(one.title, 60)!r} has a budget of {money(one.budget)} and a cost of {money(one.cost)}"
        if self._experiment.needs_surplus:
            raise InputError(f"{fact}, but utilities are shares of the budget less the cost. Raise the budget.")
        log.warning(
            "%s, so no deal can gain anything. Of these %d listings, %d are so.", fact, len(scenarios), len(tight)
        )


def open_embedder(experiment: Experiment, past: Iterable[Entry], paid: list[Entry]) -> Embed:
    """Its calls count against the cap beside those in `past`. They are added to `paid`, for the run's journal."""
    check_prices(experiment)

    def note(entry: Entry) -> None:
        paid.append(replace(entry, reply=entry.reply and replace(entry.reply, scores=())))

    journal, limits = Journal((), note), experiment.limits
    for entry in past if max(experiment.market.products) > 1 else ():
        journal.spend.count(entry)
    return Embedder(experiment.market.embedding, CallBudget(journal, limits.dollars, 1), limits.timeout, limits.outage)
