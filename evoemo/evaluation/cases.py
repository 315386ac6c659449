"""Which scenario, seller and seed each negotiation of a run gets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from evoemo.experiment.schema import Experiment
from evoemo.market import BaseScenario
from evoemo.negotiation import Candidate, Match
from evoemo.policy import Policy
from evoemo.seeds import derive


@dataclass(frozen=True)
class Case:
    """One scenario, seller and seed, which every policy of a stage meets."""

    scenario: BaseScenario
    seller: str
    seed: int
    rivals: Mapping[str, Policy] = field(default_factory=dict)  # when both sides evolve, each policy's by its id

    def match(self, stage: str, candidate: Candidate, number: int) -> Match:
        candidate = replace(candidate, rival=self.rivals[candidate.policy.id]) if self.rivals else candidate
        name = f"{stage}/{candidate.policy.id}/{number}"
        return Match(name, candidate, self.scenario, self.seed, self.seller)

    def pair(self, policies: Sequence[Policy], rivals: Sequence[Policy]) -> "Case":
        """Each case pairs the two populations off anew, and its negotiations serve both."""
        shuffled = sorted(rivals, key=lambda one: derive(self.seed, "pairing", one.id))
        return replace(self, rivals={policy.id: rival for policy, rival in zip(policies, shuffled, strict=False)})


def training_cases(
    experiment: Experiment, train: Sequence[BaseScenario], purpose: str, start: int, count: int
) -> list[Case]:
    """Cases `start` onward of an endless series that meets every training scenario before it repeats one."""
    sellers = experiment.training_sellers()
    orders: dict[int, list[BaseScenario]] = {}
    cases = []
    for number in range(start, start + count):
        epoch, place = divmod(number, len(train))
        if epoch not in orders:
            orders[epoch] = sorted(train, key=lambda scenario: derive(experiment.seed, purpose, epoch, scenario.id))
        seller = sellers[number % len(sellers)]
        cases.append(Case(orders[epoch][place], seller, derive(experiment.seed, purpose, number)))
    return cases


def holdout_cases(experiment: Experiment, holdout: Sequence[BaseScenario], repeats: int) -> list[Case]:
    """More listings or repeats leave the earlier cases as they were, so their replies are replayed."""
    sellers = experiment.test_sellers()
    return [
        Case(one, sellers[(index + repeat) % len(sellers)], derive(experiment.seed, "holdout", one.id, repeat))
        for repeat in range(repeats)
        for index, one in enumerate(holdout)
    ]
