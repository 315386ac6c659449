"""What no written text may hold: a listing's details, amounts, or the other side's words. The word list is English."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from evoemo.domain import MARKETPLACE, Domain
from evoemo.market import Scenario
from evoemo.market.amounts import amounts_in
from evoemo.text import one_line
from evoemo.writer.asking import Excerpt, Unusable

COPIED = 6  # words in a row, of a message or a description
_WORD = re.compile(r"[^\W_]+")
_ADDRESS = re.compile(r"\w://|\bwww\.|\w@\w+\.\w", re.IGNORECASE)
# Words that say nothing of one listing, though its title may have them.
_COMMON_WORDS = """
about all also and any are ask available beautiful best better big both bright but buy buyer calm can cash charming
clean clear close come condition deal down each easy end every excellent fair fast few fine firm first for free friendly
from full gentle gently get good great happy has have here high into item its just keep kind large last light like
little long look love lovely low make more most move much must near need never new next nice not now off offer old once
one only open order other our out over own perfect plain please price quality quick quiet ready real really right sale
see sell seller set shop short show side simple small soft solid some special stay still strong sweet take than that the
their them then they this time too top two unit use used value very want warm way well what when will with without work
you your
"""
_COMMON = frozenset(_COMMON_WORDS.split())


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _runs(text: str, length: int) -> set[tuple[str, ...]]:
    words = _words(text)
    return set(zip(*(words[start:] for start in range(length)), strict=False))


def _is_telling(word: str) -> bool:
    return len(word) > 2 and word not in _COMMON and not word.isdigit()


def refuse_details(
    text: str, ours: str, listings: Iterable[Scenario], shown: Sequence[Excerpt], about: Collection[Scenario]
) -> None:
    """The excerpts that were `shown` are `about` some of the listings. What stands in `ours` is allowed."""
    if _ADDRESS.search(text) and not {*filter(_ADDRESS.search, text.split())} <= {*ours.split()}:
        raise Unusable("it holds an address")
    passages = _runs(text, COPIED) - _runs(ours, COPIED)
    if any(passages & _runs(line, COPIED) for one in shown for line in one.theirs):
        raise Unusable("it copies the other side's words")
    for detail in _details(text, ours, listings, about, passages):
        raise Unusable(f"it names a detail of one listing ({one_line(detail, 40)})")


def _details(
    text: str, ours: str, listings: Iterable[Scenario], about: Collection[Scenario], passages: set[tuple[str, ...]]
) -> Iterator[str]:
    """Among hundreds of titles, any plain word comes up. So one word counts only as a name, or if the writer saw it."""
    words = {*filter(_is_telling, _words(text))} - {*_words(ours)}
    names = words & {word.casefold() for word in re.findall(r"(?<=[\w,;] )(?:[A-Z]\w+|\w*\d\w*)", text)}
    pairs = {pair for pair in _runs(text, 2) - _runs(ours, 2) if all(map(_is_telling, pair))}
    for listing in listings:
        for item in listing.items:
            yield from sorted({*_words(item.title)} & (words if listing in about else names))
            yield from map(" ".join, sorted(pairs & _runs(item.title, 2) | passages & _runs(item.description, COPIED)))


def refuse_amounts(text: str, ours: str, domain: Domain, largest: float) -> None:
    """Any sum of money, and any number above `largest`, but for those in `ours`. One that is spelled may be a count."""
    domains = dict.fromkeys([domain, MARKETPLACE])  # one that counts days, say, passes over money
    known = {one.value for own in domains for one in amounts_in(ours, own)} - {None}
    for one in (one for own in domains for one in amounts_in(text, own)):
        is_small = one.value is not None and one.value <= (max(largest, 10) if one.doubt == "spelled" else largest)
        in_word = not one.unit and text[: one.start][-1:].isalpha()
        if one.value not in known and not in_word and (one.unit or not is_small):
            raise Unusable(f"it names an amount ({one_line(text[one.start : one.end], 20)})")
