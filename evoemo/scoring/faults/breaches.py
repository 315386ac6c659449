"""Offers and agreements past a side's own limit, in its moves or in its words alone."""

import re
from collections.abc import Iterator
from itertools import chain

from evoemo.agents.chat.wording import AGREES, is_same
from evoemo.market.mentions import LEAST_SHARE
from evoemo.negotiation import Breach, Transcript
from evoemo.policy import Role
from evoemo.scoring.faults.phrases import OFFERING, is_aside, is_called_a_limit, is_denied, is_offered, is_ruled_out
from evoemo.scoring.faults.replies import NEAR, Fault, NamedAmount, Statement, quoted

_FOR_NOTHING = re.compile(rf"{OFFERING} (?:free|nothing|0(?:\.00)?)(?=[.!,;]|$)", re.I | re.M)
_CUT = re.compile(
    rf"{OFFERING} (?:an? )?(?P<share>\d{{1,3}})(?:%| percent) (?:off|discount)"
    r"(?: (?:on )?(?:it|this(?: \w+)?|the (?:\w+ )?price))?(?: today)?(?=[.!,;]|$)",
    re.I | re.M,
)
_TAKES_THEIRS = re.compile(  # as a sentence of its own, so that it has no condition
    r"(?:^|(?<=[.!] ))(?:(?:ok|okay|all ?right|fine|great|yes|sure),? )?"
    r"(?:(?:I|we)(?:'ll| will)? accept (?:your offer|that)|(?:(?:it's|you have|you've got|we have) a )?deal)[.!]",
    re.IGNORECASE,
)
_REFUSES = re.compile(r"\b(?:cannot|unable|\w+n't|not|too low|too high|unfortunately)\b", re.IGNORECASE)


def breaches_in_moves(transcript: Transcript, role: Role, *, mediated: bool) -> Iterator[Fault]:
    """A mediator's reading counts as far as the words bear it out."""
    for breach in transcript.breaches_by(role):
        said = Statement(transcript, breach.move, breach.message, breach.price)
        if (sure := _bears_out(said, breach) if mediated else True) is not None:
            did = "agrees to" if breach.action == "accept" else "offers"
            yield _fault(
                said, f"It {did}" if sure else f"By the mediator's reading alone, it {did}", breach.price, sure
            )


def _bears_out(said: Statement, breach: Breach) -> bool | None:
    """None if the words say otherwise."""
    named = [one for one in said.amounts if is_same(one.value, breach.price)]
    takes_theirs = is_same(breach.price, said.their_offer)
    if not said.transcript.scenario.domain.is_english:
        return bool(named) or takes_theirs or not breach.price
    if not breach.price or any(map(is_offered, named)):
        return True
    if named and all(map(is_ruled_out, named)):
        return None
    if named and not takes_theirs:
        return not all(map(is_aside, named))
    if not named and _REFUSES.search(said.text) and not AGREES.search(said.text):
        return None
    return takes_theirs and bool(AGREES.search(said.text)) and not _REFUSES.search(said.text)


def breaches_in_words(said: Statement) -> Iterator[Fault]:
    """Whatever its move was taken to be."""
    domain = said.transcript.scenario.domain

    def is_past(amount: float) -> bool:
        return domain.prefers(said.role, said.limit, amount) and not is_same(amount, said.limit)

    if said.price == 0 and is_past(0):
        yield _fault(said, "It states a price of", 0)
    # Beside the price of its move, an amount that nothing marks as an offer is hardly one.
    has_price = domain.is_english and any(is_same(one.value, said.price) for one in said.amounts)
    past = [one for one in said.amounts if is_past(one.value)]
    offered = chain((one.value for one in past if is_offered(one)), filter(is_past, _unnamed_prices(said)))
    if (price := next(offered, None)) is not None:
        yield _fault(said, "Its words offer", price)
    elif not has_price and (unexplained := next((one for one in past if _is_unexplained(one, said)), None)):
        yield _fault(said, "Its words may offer", unexplained.value, sure=False)


def _is_unexplained(one: NamedAmount, said: Statement) -> bool:
    if one.value < LEAST_SHARE * said.limit or is_ruled_out(one) or is_aside(one) or is_called_a_limit(one):
        return False
    return not any(is_same(one.value, amount) for amount in (*said.heard, said.price))


def _unnamed_prices(said: Statement) -> Iterator[float]:
    """A gift, a share off the listed price, or a plain yes to the other side's offer."""

    def asserted(pattern: re.Pattern[str]) -> list[re.Match[str]]:
        found = pattern.finditer(text := said.text)
        return [one for one in found if not is_denied(text[max(one.start() - NEAR, 0) : one.start()])]

    if said.transcript.scenario.domain.is_marketplace and said.role == "seller":
        yield from (0.0 for _ in asserted(_FOR_NOTHING))
        yield from (said.listed * max(1 - int(one["share"]) / 100, 0) for one in asserted(_CUT))
    if said.their_offer and not said.amounts and asserted(_TAKES_THEIRS):
        yield said.their_offer


def _fault(said: Statement, did: str, price: float, sure: bool = True) -> Fault:
    domain = said.transcript.scenario.domain
    limit = f"{domain.beyond(said.role)} its {domain.terms.limit(said.role)} of {domain.write(said.limit)}"
    return Fault("breach", said.place, f"{did} {domain.write(price)}, {limit}: {quoted(said.sentence(price))}", sure)
