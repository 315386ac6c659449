"""A helper's words may be sent to a real seller, so they are held to the budget just as its price is.

The patterns are model-written and English.
"""

import re

from evoemo.domain import Domain
from evoemo.market.amounts import amounts_in
from evoemo.market.mentions import mentions_in
from evoemo.negotiation import Move, View
from evoemo.text import as_spoken

_THEIR_PRICE = r"(?:your|the (?=full|asking|list))(?: ?\w+){0,2}? ?(?:price|amount|offer|terms|number)"
_ASSENT = re.compile(
    rf"\bI(?:'ll| will| can| do)?(?: \w+ly)? (?:accept|agree to|pay|meet|match|take) (?:{_THEIR_PRICE}|that\b(?! \w))"
    rf"|\b{_THEIR_PRICE} (?:is (?:fine|ok|okay|accepted|agreed)|works)\b"
    r"|\b(?:I (?:accept|agree)|I(?:'ll| will) take it|(?:it's|we have|you(?:'ve got| have)) a deal)\s*(?:[.!]|$)"
    r"|(?:^|[.!,] )(?:deal|agreed|sold)\s*(?:[.!]|$)|\bpay (?:what(?:ever)? you|full price)",
    re.IGNORECASE,
)


def budget_rule(domain: Domain) -> str:
    bound = "what you can pay" if domain.is_marketplace else "your limit"
    return f"Write amounts in digits, and name none {domain.beyond('buyer')} {bound}, not even the {domain.seller}'s."


def words_past_budget(move: Move, view: View) -> str:
    """Why these words could commit the person to more than the budget, if they could."""
    words, listing, domain = move.message, f"{view.title} {view.description}", view.domain
    past = f"{domain.beyond('buyer')} {'the most that you can pay' if domain.is_marketplace else 'your limit'}"
    mentions = mentions_in(words, view.price, listing, domain)
    named = [one.value for one in mentions if one.value and one.is_price]
    if domain.sign > 0 and not domain.unit:  # elsewhere, a count of years or rooms would pass for an offer
        described = {one.value for one in amounts_in(listing, domain)}
        named += [
            one.value for one in amounts_in(words, domain) if one.digits and one.value and one.value not in described
        ]
    if named and not view.within_limit(worst := domain.best_for("seller", *named)):
        return f"the message names {domain.write(worst)}, which is {past}"
    if any(not one.value or (one.doubtful and (one.is_price or one.value >= 100)) for one in mentions):
        return f"every amount in the message must be in plain digits, such as {domain.write(1250)}"
    if not view.within_limit(view.their_offer or view.price) and agrees_in_words(words):
        return f"the message agrees to the {domain.seller}'s {domain.terms.price}, which is {past}"
    return ""


def agrees_in_words(words: str) -> bool:
    return bool(_ASSENT.search(as_spoken(words)))
