"""One point of a sweep's grid, summed up over its seeds."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evoemo.stats.intervals import Interval, mean_interval
from evoemo.storage.formats import Arm, Comparison

Figures = dict[str, Interval]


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


def summarise_cell(label: str, results: Mapping[str, Mapping[str, Comparison]], cells: Mapping[str, str]) -> Cell:
    """`results` has each cell's comparisons by run, and `cells` names each run's cell."""
    comparisons = list(results[label].values())
    own: dict[str, list[Arm]] = defaultdict(list)
    visiting: dict[str, list[Arm]] = defaultdict(list)
    for comparison in comparisons:
        for name, arm in comparison.arms.items():
            (visiting[cells[name]] if name in cells else own[name]).append(arm)
    # A point of a front, or a visitor told to be honest, is no arm that all seeds share.
    arms = {name: _across(seeds) for name, seeds in own.items() if len(seeds) == len(comparisons)}
    transfer = {origin: _across(seeds)["gain"] for origin, seeds in visiting.items()}
    first = comparisons[0]
    return Cell(
        *(label, first.sellers, first.objective, first.judge, list(results[label]), arms["evolved"]),
        better=sum(one.versus["vanilla"].verdict == "better" for one in comparisons),
        arms=arms,
        transfer=transfer and transfer | {label: arms["evolved"]["gain"]},
    )


def _across(seeds: Sequence[Arm]) -> Figures:
    each = [arm.figures() for arm in seeds]
    if len(each) == 1:
        return each[0]
    names = dict.fromkeys(name for figures in each for name in figures)
    return {
        name: mean_interval([x] for figures in each if name in figures and (x := figures[name].value) is not None)
        for name in names
    }
