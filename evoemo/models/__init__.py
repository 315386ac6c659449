"""Calls to language models, and what makes them safe to pay for."""

from evoemo.models.budget import CallBudget, CapReached
from evoemo.models.calls import CALIBRATION, Ask, Calibration, CutOff, Draw, Message, Models, Reply, Request, Schema
from evoemo.models.journal import Entry, Journal, JournalFile, Spend, open_journal, read_entries, spend_in
from evoemo.models.settings import DEFAULT_MAX_TOKENS, LOGISTICS, ModelSettings, NamedModel
