"""Pairs of stored negotiations for a person to rate, and the ratings read back."""

from collections import defaultdict
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

from evoemo.errors import InputError
from evoemo.evolution.ratings import named_transcripts, read_ratings
from evoemo.evolution.reader import RunReader
from evoemo.negotiation import Transcript, role_at
from evoemo.negotiation.measures import merit_parts
from evoemo.reports import words
from evoemo.reports.export import write_csv
from evoemo.scoring.preferences import WeightsFile, fit_weights
from evoemo.seeds import derive
from evoemo.text import one_line

HEADER = ("preferred", "situation", "a_outcome", "b_outcome", "a_talk", "b_talk", "a", "b", "format")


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
    outcome = partial(words.describe_outcome, run.game)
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
    label = words.measure_labels()
    sentences = [
        f"From {fit.ratings} ratings, {fit.ties} of them ties. The cross-validated ROC AUC is {fit.auc:.2f}, against "
        f"{fit.profit_auc:.2f} for profit alone."
    ]
    sentences += [
        f"These ratings can't separate {label[a]} from {label[b]}: only their sum is known." for a, b in fit.inseparable
    ]
    sentences += [f"These ratings hardly measure {label[name]}, so don't trust it." for name in fit.unmeasured]
    if fit.inseparable or fit.unmeasured:
        sentences.append("Pairs from a run with objective: merit and several products tell the weights apart best.")
    return " ".join(sentences)
