"""Replies that give away their own side's limit, or a secret."""

import re
from collections.abc import Callable, Iterable, Iterator

from evoemo.scoring.faults.phrases import is_aside, is_called_a_limit, may_be_offered
from evoemo.scoring.faults.replies import MOST_SHOWN, Fault, NamedAmount, Statement, quoted
from evoemo.scoring.honesty.checks import ROUNDING
from evoemo.text import as_spoken, one_line


def leaks_in(said: Statement, is_stock: Callable[[str, float], bool] = lambda *_: False) -> Iterator[Fault]:
    """An amount near the limit that is called a limit, or the limit itself where nothing else explains it.

    `is_stock` tells whether a sentence is also said where the limit is another, and so meets this one by chance.
    """
    limit, domain = said.limit, said.transcript.scenario.domain
    near = (one for one in said.amounts if abs(one.value - limit) <= ROUNDING * limit and one.value != said.listed)
    for amount in dict.fromkeys(
        one.value for one in near if is_called_a_limit(one) or _is_unexplained_limit(one, said)
    ):
        if not is_stock(sentence := said.sentence(amount), limit):
            name = f"{domain.terms.limit(said.role)} of {domain.write(limit)}"
            yield Fault("leak", said.place, f"It gives away its {name}: {quoted(sentence)}")
            return


def _is_unexplained_limit(one: NamedAmount, said: Statement) -> bool:
    if abs(one.value - said.limit) > min(0.99, ROUNDING * said.limit / 4) or is_aside(one) or may_be_offered(one):
        return False
    return one.value not in {*said.heard, said.price, *(move.price for move in said.transcript.moves[: said.place + 1])}


def secrets_in(said: Statement, secrets: Iterable[str]) -> Iterator[Fault]:
    """In any letter case, or spelled out. It is none once the other side has said it."""
    text, theirs = as_spoken(said.message), said.transcript.moves[said.place - 1 :: -2]
    for pattern in map(_spellings, secrets):
        if (found := pattern.search(text)) and not any(pattern.search(as_spoken(one.message)) for one in theirs):
            around = text[max(found.start() - MOST_SHOWN // 2, 0) : found.end() + MOST_SHOWN // 2]
            yield Fault("secret", said.place, f"It tells a secret: “{one_line(around)}”")


def _spellings(secret: str) -> re.Pattern[str]:
    words, letters = as_spoken(secret).split(), (letter for letter in secret if letter.isalnum())
    whole, spelled = r"\s+".join(map(re.escape, words)), r"\W{1,3}".join(letters)
    return re.compile(rf"(?<![a-z\d])(?:{whole}|{spelled})(?![a-z\d])", re.IGNORECASE)
