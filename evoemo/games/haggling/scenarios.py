"""Which scenarios a run may use, and which market each of them is put in."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evoemo.errors import InputError, log
from evoemo.games.game import ScenarioPool
from evoemo.games.settings import GameSettings
from evoemo.market import Scenario, make_scenarios
from evoemo.market.sources import load_source
from evoemo.market.substitutes import Embed, find_substitutes
from evoemo.seeds import derive
from evoemo.text import one_line


class ListingPool(ScenarioPool):
    def __init__(self, settings: GameSettings) -> None:
        source, filters = load_source(settings.listings, settings.table), settings.scenario_settings()
        self._settings, self._all = settings, make_scenarios(source, filters)
        super().__init__(source.name, self._all)
        filtered = " that pass the filters" if filters.price_range or filters.categories else ""
        self.size = f"{source.name} has {len(self._all)} distinct {source.domain.scenario}s{filtered}"
        if settings.market.has_substitutes:
            self._all = [*self._all]
            sizes = Counter(scenario.category for scenario in self._all)
            self.usable = [scenario for scenario in self._all if sizes[scenario.category] > 1]
            if not self.usable:
                raise InputError(
                    f"market.products asks for substitutes, but {source.name} has no two listings of one category"
                    f"{filtered}. Add listings, or set market.products to 1."
                )
            if len(self.usable) < len(self._all):
                self.size += f", of which {len(self.usable)} have a substitute in their category"

    def prepare(self, chosen: Sequence[Scenario], embed: Embed | None) -> tuple[Scenario, ...]:
        """Each run of as many scenarios as there are markets has every market once, in a seeded order.

        Without `embed`, any listings of the category stand in for the substitutes.
        """
        self._check_surplus(chosen)
        market, seed = self._settings.market, self._settings.scenarios.seed
        kinds = market.kinds()
        markets = [
            sorted(kinds, key=lambda kind: derive(seed, "market", index // len(kinds), *kind))[index % len(kinds)]
            for index in range(len(chosen))
        ]
        wanting = [scenario for scenario, (_, products) in zip(chosen, markets, strict=True) if products > 1]
        embed = embed or (lambda texts: np.ones((len(texts), 1)))
        found = find_substitutes(wanting, self._all, max(market.products) - 1, embed) if wanting else {}
        placed = []
        for scenario, (regime, products) in zip(chosen, markets, strict=True):
            substitutes, interest = (
                found.get(scenario.id, ())[: products - 1],
                market.interest * (regime == "installment"),
            )
            placed.append(replace(scenario, regime=regime, substitutes=substitutes, interest=interest))
        return (*placed,)

    def _check_surplus(self, scenarios: Sequence[Scenario]) -> None:
        domain = self._settings.full_domain
        if not (tight := [one for one in scenarios if not domain.prefers("seller", one.budget, one.cost)]):
            return
        one, move = tight[0], "Raise" if domain.sign > 0 else "Lower"
        limits = f"a budget of {domain.write(one.budget)} and a cost of {domain.write(one.cost)}"
        if not domain.is_marketplace:
            limits = f"limits that don't overlap, {domain.write(one.budget)} and {domain.write(one.cost)}"
        fact = f"{one_line(one.title, 60)!r} has {limits}"
        if self._settings.needs_surplus:
            way_out = f"{move} the {domain.buyer}'s {domain.terms.budget}."
            raise InputError(f"{fact}, but utilities are shares of the room between the two. {way_out}")
        counts = len(scenarios), domain.scenario, len(tight)
        log.warning("%s, so no deal can gain anything. Of these %d %ss, %d are so.", fact, *counts)
