"""A helper's words may be sent to a real seller, so they are held to the budget just as its price is.

The patterns are model-written and English.
"""

import re

from evoemo.market import amounts_in, numbers_in
from evoemo.negotiation import Move, View
from evoemo.text import money

RULE = "Write amounts in digits, and name none above what you can pay, not even the seller's."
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


def words_past_budget(move: Move, view: View) -> str:
    """Why these words could commit the person to more than the budget, if they could."""
    words, listing = move.message.replace("’", "'"), f"{view.title} {view.description}"
    if (named := max(amounts_in(words, listing), default=0)) > view.limit:
        return f"the message names {money(named)}, which is above the most that you can pay"
    spelled = any(found[0].casefold() not in listing.casefold() for found in _SPELLED.finditer(words))
    if spelled or any(one.is_money and not one.value and one.digits.strip("0.,") for one in numbers_in(words)):
        return "every amount in the message must be in plain digits, such as $1,250"
    if (view.their_offer or view.price) > view.limit and agrees_in_words(words):
        return "the message agrees to the seller's price, which is above the most that you can pay"
    return ""


def agrees_in_words(words: str) -> bool:
    return bool(_ASSENT.search(words.replace("’", "'")))
