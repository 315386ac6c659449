"""Pairs of a run's negotiations for a person to rate, and the ratings read back."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

from evoemo.domain import Terms
from evoemo.errors import InputError
from evoemo.market.reading import MOST_SHOWN
from evoemo.market.tables import Layout, read_table
from evoemo.negotiation import Transcript, role_at
from evoemo.negotiation.measures import merit_parts
from evoemo.results.comparisons import measure_labels
from evoemo.results.exports.tables import write_csv
from evoemo.results.transcripts import describe_outcome
from evoemo.scoring.preferences import WeightsFile, fit_weights
from evoemo.seeds import derive
from evoemo.text import one_line
from evoemo.workflows.evolve.reader import RunReader

RATINGS = Layout(
    "rating",
    ("preferred", "a", "b"),
    (("preferred",), ("a",), ("b",)),
    hint="Keep the columns that `evoemo pairs` wrote.",
)
HEADER = ("preferred", "situation", "a_outcome", "b_outcome", "a_talk", "b_talk", "a", "b", "format")
_WINS = {
    **dict.fromkeys(("a", "1", "1.0", "first", "left"), 1.0),
    **dict.fromkeys(("b", "2", "2.0", "second", "right"), 0.0),
    **dict.fromkeys(("tie", "tied", "equal", "same", "=", "both", "neither"), 0.5),
}


def named_transcripts(run: RunReader) -> Iterator[tuple[str, Transcript]]:
    """Two comparisons can hold different negotiations under one id."""
    run.require_whole()
    yield from ((one.id, one) for one in run.search_transcripts())
    for comparison in run.comparisons:
        yield from ((f"look-{comparison.number}/{one.id}", one) for one in run.comparison_transcripts(comparison))


def read_ratings(run: RunReader, path: Path) -> list[tuple[Transcript, Transcript, float]]:
    """Each pair, with 1 if the first won, 0 if the second and 0.5 for a tie. Unrated rows are left out."""
    table, rated = read_table(path, RATINGS), []
    problems = [*table.problems.items()]
    for row, line in enumerate(table.lines):
        if choice := one_line(str(table.cell("preferred", row) or "")).strip("' ").casefold():
            if choice in _WINS:
                rated.append((line, [one_line(str(table.cell(side, row))) for side in "ab"], _WINS[choice]))
            else:
                problems.append((line, f"preferred is {one_line(choice, 30)!r}. Write a, b or tie."))
    if problems:
        raise InputError("\n".join(f"{table.locate(line)}: {cause}" for line, cause in sorted(problems)[:MOST_SHOWN]))
    if missing := RATINGS.missing([*table.columns]):
        raise InputError(f"{path} lacks the columns {', '.join(missing)}. {RATINGS.hint}")
    wanted = {name for _, names, _ in rated for name in names}
    known = {name: one for name, one in named_transcripts(run) if name in wanted}
    for line, names, _ in rated:
        if unknown := [name for name in names if name not in known]:
            raise InputError(
                f"{path}, line {line}: {run.folder.path} has no negotiation {one_line(unknown[0], 60)!r}. "
                "Name the run that the pairs came from, and leave columns a and b as they were."
            )
    return [(known[a], known[b], win) for _, (a, b), win in rated]


def write_pairs(run: RunReader, path: Path, count: int) -> int:
    """Each pair has one scenario and two outcomes. Scenarios take turns, and no negotiation is used twice."""
    if not run.experiment.full_domain.is_marketplace:
        raise InputError("The ratings weigh MERIT, which scores a purchase. Name a run in the marketplace.")
    if path.exists():
        raise InputError(f"{path} exists, and may hold ratings. Choose another --out.")
    outcomes: dict[object, dict[object, tuple[str, Transcript]]] = defaultdict(dict)
    for name, one in named_transcripts(run):
        if one.outcome != "void":
            outcomes[one.scenario].setdefault(merit_parts(one), (name, one))
    shuffled = (sorted(group.values(), key=lambda item: derive(0, "pair", item[0])) for group in outcomes.values())
    rounds = zip_longest(*(zip(group[::2], group[1::2], strict=False) for group in shuffled))
    pairs = [pair for pair in chain.from_iterable(rounds) if pair][:count]
    if not pairs:
        raise InputError(f"{run.folder.path} has no two negotiations of one listing that ended differently. Play more.")
    outcome = partial(describe_outcome, run.game)
    rows = (
        ("", _situation(a), outcome(a), outcome(b), _dialogue(a), _dialogue(b), first, second, 1)
        for (first, a), (second, b) in pairs
    )
    write_csv(path, HEADER, rows)
    return len(pairs)


def _situation(one: Transcript) -> str:
    scenario, money = one.scenario, one.scenario.domain.write
    return (
        f"You want: {scenario.title}. It is listed at {money(scenario.price)}, and you have {money(scenario.budget)}."
    )


def _dialogue(one: Transcript) -> str:
    return " / ".join(
        f"{role_at(index).upper()}: {one_line(move.message, 400)}" for index, move in enumerate(one.moves)
    )


def fit_ratings(run: RunReader, path: Path) -> WeightsFile:
    rated = read_ratings(run, path)
    return fit_weights([(a, b) for a, b, _ in rated], [win for *_, win in rated], str(path))


def weights_note(fit: WeightsFile) -> str:
    label = measure_labels(Terms())
    said = [
        f"From {fit.ratings} ratings, {fit.ties} of them ties. The cross-validated ROC AUC is {fit.auc:.2f}, against "
        f"{fit.profit_auc:.2f} for profit alone."
    ]
    said += [
        f"These ratings can't separate {label[a]} from {label[b]}: only their sum is known." for a, b in fit.inseparable
    ]
    said += [f"These ratings hardly measure {label[name]}, so don't trust it." for name in fit.unmeasured]
    if fit.inseparable or fit.unmeasured:
        said.append("Pairs from a run with objective: merit and several products tell the weights apart best.")
    return " ".join(said)
