"""One point of a sweep's grid, summed up over its seeds."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from evoemo.comparison.formats import Arm, Comparison
from evoemo.comparison.verdicts import own_figure
from evoemo.experiment.schema import Experiment
from evoemo.policy import Role
from evoemo.scoring.scorer import RATES
from evoemo.stats.intervals import UNBOUNDED, Interval, Scale, gap_scale, mean_interval, pooled_rate

Figures = dict[str, Interval]
Factors = dict[str, JsonValue]  # the settings that a sweep varies, by dotted key


@dataclass(frozen=True)
class Cell:
    """Each figure is a mean over seeds, with its interval across them. With one seed, that is across listings."""

    label: str
    sellers: tuple[str, ...]
    objective: str
    judge: str | None
    runs: list[str]
    figures: Figures  # of the evolved policy on held-out scenarios, and its gain over vanilla
    better: int  # seeds whose verdict against vanilla was "better"
    arms: dict[str, Figures]
    transfer: dict[str, Interval]  # the gain over vanilla here, by the cell that a policy evolved in
    settings: Factors
    buyer: str
    role: Role  # that evolves

    def figure(self, name: str, arm: str = "evolved") -> Interval:
        return own_figure(name, self.arms.get(arm, {}), self.role)


def summarise_cell(
    label: str, factors: Factors, experiment: Experiment, runs: Mapping[str, Comparison], cells: Mapping[str, str]
) -> Cell:
    """`runs` has this cell's comparisons by run, and `cells` names the cell of every run in the sweep."""
    comparisons, scales = [*runs.values()], experiment.scales()
    own: dict[str, list[Arm]] = defaultdict(list)
    visiting: dict[str, list[Arm]] = defaultdict(list)
    for comparison in comparisons:
        for name, arm in comparison.arms.items():
            (visiting[cells[name]] if name in cells else own[name]).append(arm)
    first, scales = comparisons[0], scales | {"gain": gap_scale(scales["reward"])}
    # A point of a front, or a visitor told to be honest, is no arm that all seeds share.
    arms = {name: _across(seeds, scales, first.scenarios) for name, seeds in own.items() if len(seeds) == len(runs)}
    transfer = {origin: _across(seeds, scales, first.scenarios)["gain"] for origin, seeds in visiting.items()}
    return Cell(
        *(label, first.sellers, first.objective, first.judge, [*runs], arms["evolved"]),
        better=sum(one.versus["vanilla"].verdict == "better" for one in comparisons),
        arms=arms,
        transfer=transfer and transfer | {label: arms["evolved"]["gain"]},
        settings=factors,
        buyer=first.buyer,
        role=first.role,
    )


def _across(seeds: Sequence[Arm], scales: Mapping[str, Scale], listings: int) -> Figures:
    each = [arm.figures() for arm in seeds]
    found = {}
    for name in dict.fromkeys(name for figures in each for name in figures):
        known = [one for figures in each if (one := figures.get(name)) and one.value is not None]
        if len(known) < 2:
            found[name] = known[0] if known else Interval(None)
        elif name in ("deal_rate", "flagged", *RATES):
            trials = sum(min(listings, _counted(name, arm)) for arm in seeds)
            found[name] = pooled_rate([one.value or 0.0 for one in known], trials)
        else:
            found[name] = _mean(known, scales.get(name, UNBOUNDED))
    return found


def _counted(rate: str, arm: Arm) -> int:
    """The negotiations behind a rate."""
    return round((arm.negotiations - arm.void) * ((arm.deal_rate or 0) if rate == "loss_making" else 1))


def _mean(seeds: Sequence[Interval], scale: Scale) -> Interval:
    """Seeds that all agree show nothing of the uncertainty, so then it is that of their listings."""
    mean = mean_interval(([one.value or 0.0] for one in seeds), scale)
    if mean.low != mean.high:
        return mean
    ends = [end for one in seeds for end in (one.low, one.high) if end is not None]
    return Interval(mean.value, min(ends, default=None), max(ends, default=None))
