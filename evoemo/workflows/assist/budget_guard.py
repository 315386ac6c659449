"""A helper's words may be sent to a real seller, so they are held to the budget just as its price is.

The patterns are model-written and English.
"""

import re

from evoemo.domain import Domain
from evoemo.market import amounts_in, numbers_in
from evoemo.market.mentions import mentions_in
from evoemo.negotiation import Move, View

_SPELLED = re.compile(
    r"\b(?:hundred|thousand|million|(?:a|\d+|one|two|three|four|five|six|seven|eight|nine|ten) grand(?! \w{5})"
    r"|[a-z]+(?:teen|ty) (?:\w+ )?(?:dollars|bucks)|(?:twen|thir|for|fif|six|seven|eigh|nine)ty-\w+)\b"
    r"|[$€£] ?\d{1,3}[ '’]\d{3}\b",
    re.IGNORECASE,
)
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
    words, listing, domain = move.message.replace("’", "'"), f"{view.title} {view.description}", view.domain
    past = f"{domain.beyond('buyer')} {'the most that you can pay' if domain.is_marketplace else 'your limit'}"
    if domain.sign < 0 or domain.unit:  # there, a count of years or rooms would pass for an offer past the limit
        named = [one.value for one in mentions_in(words, view.price, listing, domain) if one.value and one.is_price]
    else:
        named = [*amounts_in(words, listing, domain=domain)]
    if named and not view.within_limit(worst := domain.best_for("seller", *named)):
        return f"the message names {domain.write(worst)}, which is {past}"
    spelled = any(found[0].casefold() not in listing.casefold() for found in _SPELLED.finditer(words))
    unread = any(one.is_money and not one.value and not one.is_zero for one in numbers_in(words, domain))
    if unread or (spelled and domain.is_english):
        return f"every amount in the message must be in plain digits, such as {domain.write(1250)}"
    if not view.within_limit(view.their_offer or view.price) and agrees_in_words(words):
        return f"the message agrees to the {domain.seller}'s {domain.terms.price}, which is {past}"
    return ""


def agrees_in_words(words: str) -> bool:
    return bool(_ASSENT.search(words.replace("’", "'")))
