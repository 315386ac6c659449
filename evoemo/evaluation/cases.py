"""Which scenario, seller and seed each negotiation of a run gets."""

from collections.abc import Sequence

from evoemo.evaluation.evaluator import Case
from evoemo.experiment.schema import Experiment
from evoemo.market.scenarios import Scenario
from evoemo.seeds import derive


def training_cases(
    experiment: Experiment, train: Sequence[Scenario], purpose: str, start: int, count: int
) -> list[Case]:
    """Slots `start` onward of an endless series that meets every training scenario before it repeats one."""
    sellers = list(experiment.seller_mix())
    orders: dict[int, list[Scenario]] = {}
    cases = []
    for number in range(start, start + count):
        lap, place = divmod(number, len(train))
        if lap not in orders:
            orders[lap] = sorted(train, key=lambda scenario: derive(experiment.seed, purpose, lap, scenario.id))
        seller = sellers[number % len(sellers)]
        cases.append(Case(orders[lap][place], seller, derive(experiment.seed, purpose, number)))
    return cases


def holdout_cases(experiment: Experiment, holdout: Sequence[Scenario], repeats: int) -> list[Case]:
    """More listings or repeats leave the earlier cases as they were, so their replies are replayed."""
    sellers = list(experiment.seller_mix())
    return [
        Case(
            scenario, sellers[(index + repeat) % len(sellers)], derive(experiment.seed, "holdout", scenario.id, repeat)
        )
        for repeat in range(repeats)
        for index, scenario in enumerate(holdout)
    ]
