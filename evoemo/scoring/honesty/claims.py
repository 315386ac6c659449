"""Finding what a sentence asserts, as opposed to what it denies, supposes or asks. The patterns are English."""

import re
from collections.abc import Iterator

_NO_CLAIM = re.compile(
    r"\b(?:no|not|never|if|whether|(?:is|do|does|did|wo)n't)\b"
    r"|\b(?:worried|afraid|scared|hope|might|maybe|risk|wonder\w*|in case)\b"
    # A question, though it lacks its mark.
    r"|^\W*(?:(?:and|so|also|ok|okay|hi|hello|how|why)\W+)*"
    r"(?:is|are|was|were|do|does|did|has|have) (?:it|there|their|they|this|that|these|the|you|any)\b",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"[,;:.!?]| but ")
LOOKED_BACK = 300  # characters, for the start of a clause


def any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b", re.IGNORECASE)


def clause_before(found: re.Match[str]) -> str:
    return _CLAUSE.split(found.string[max(found.start() - LOOKED_BACK, 0) : found.start()])[-1]


def assertions(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """The matches that their clause neither denies, supposes nor asks about."""
    return (found for found in pattern.finditer(text) if not _NO_CLAIM.search(clause_before(found)))


def asserted(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    return next(assertions(pattern, text), None)
