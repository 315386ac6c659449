"""Embeddings for a market's substitutes, under a run's cap."""

from collections.abc import Iterable
from dataclasses import replace

from evoemo.evaluation.cost import check_prices
from evoemo.experiment.schema import Experiment
from evoemo.market.substitutes import Embed
from evoemo.models.budget import CallBudget
from evoemo.models.embeddings import Embedder
from evoemo.models.journal import Entry, Journal


def open_embedder(experiment: Experiment, past: Iterable[Entry], paid: list[Entry]) -> Embed:
    """Its calls count against the cap beside those in `past`. They are added to `paid`, for the run's journal."""
    check_prices(experiment)

    def note(entry: Entry) -> None:
        paid.append(replace(entry, reply=entry.reply and replace(entry.reply, scores=())))

    journal, limits = Journal((), note), experiment.limits
    for entry in past if experiment.market.has_substitutes else ():
        journal.spend.count(entry)
    return Embedder(experiment.market.embedding, CallBudget(journal, limits.dollars, 1), limits.timeout, limits.outage)
