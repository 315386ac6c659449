"""What is negotiated, between whom, and how its amounts and its words are written."""

from evoemo.domain.domain import MARKETPLACE, Domain
from evoemo.domain.terms import Terms
