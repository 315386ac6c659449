"""What the words beside an amount make of it. The patterns are model-written and English.

Each lists what is understood. Any other wording is neither an offer nor a limit.
"""

import re

from evoemo.scoring.faults.replies import NamedAmount

_WE = r"\b(?:I|we)"
_OUR = r"\b(?:my|our)"
_ABOUT = (
    r"(?:(?:just|only|about|around|roughly|approximately|exactly|actually|currently|now|still|firm|set|at|a mere"
    r"|as (?:low|little|high|much) as|(?:a|the)(?: \w+){0,2} (?:price|offer|total) of"
    r"|(?:your|the|that)(?: [\w']+){0,2} (?:offer|price|quote) of|your|the) )*"
)
_IT = r"(?:it|this|that|them|these|(?:the|this|these|that|my|our)(?: [\w'\"-]+){1,8})"
_WILLING = (
    rf"{_WE}(?:'ll|'d| will| would| can| could|(?:'m|'re| am| are|'d be| would be)(?: (?!not|never)\w+)? "
    r"(?:willing|happy|pleased|able|prepared|glad|ready|going) to)(?: \w+ly| even| also| still| just| now)?"
)
_MOVES = (
    r"do|take|accept|pay|match|make it|meet you(?: \w+){0,3} at|settle (?:for|on|at)|agree (?:to|on)|(?:offer|give)"
    rf"(?: you)?|(?:go|come)(?: down| up)?(?: to| with| for)?|let {_IT} go (?:for|at)|(?:part with|do) {_IT} for"
    rf"|(?:sell|give|offer|let you have)(?: you)?(?: {_IT})?(?: to you)? (?:for|at)"
    rf"|(?:drop|lower|reduce|cut|bring|raise|knock|adjust|negotiate) {_IT}(?: down| up)? to"
)
OFFERING = (
    rf"(?:{_WILLING} (?:{_MOVES})|{_WE}(?:'ve| have)? (?:dropped|lowered|reduced|cut|raised) {_IT} to|{_WE} accept"
    rf"|\byou (?:can|could|may) (?:have|get|take|buy) {_IT}(?: home| today)? (?:for|at)|\b(?:take|have) it for"
    r"|\byours(?: today)? (?:for|at)|\b(?:deal|sold|agreed|done)[,!.]? (?:at|for)|\bhow about"
    rf"|\b(?:best|lowest|least)(?: price)?(?: that)? {_WILLING} (?:do|offer(?: you)?|accept|take|go)(?: today)? is"
    r"|\blet's (?:do|say|make it|go with|settle (?:on|at|for)|meet at)"
    rf"|(?:{_OUR}(?: \w+){{0,2}} (?:price|offer)"
    r"|\b(?:your|the) (?:new|final|special|discounted|sale|agreed|negotiated) price"
    r"|\byour price)(?: for you| today)?(?: is| will be| would be| comes to|:)|\bthe price is now)"
)
_OFFER_BEFORE = re.compile(rf"{OFFERING} {_ABOUT}$", re.IGNORECASE)
_OFFER_AFTER = re.compile(
    r",? (?:and (?:it's|it is|they're) yours|it is[.!]|works for (?:me|us)|is (?:fine|acceptable|a deal))", re.I
)
_OF_AN_OFFER = re.compile(r"\b(?:offer\w*|accept|take|do|open to|would|let's)\b", re.IGNORECASE)
_DENIAL = re.compile(
    r"\b(?:not|never|no(?! problem| worries)|cannot|unable|wish|whether|think|thought|said|asked|\w+n't)\b"
    r"|\bif (?:only )?$",
    re.IGNORECASE,
)
_QUOTING = re.compile(r'\b(?:said|wrote|say|write)\W{1,2}["“][^"“”]*$', re.IGNORECASE)
_CLAUSE_END = re.compile(r"[.!?;,\n–—]|\s-\s|\b(?:but|so|however)\b", re.IGNORECASE)
_REFUSED = re.compile(
    r" (?:\w+ ){0,4}(?:too|below|under|lower|less|above|over|not|\w+n't)\b"
    r"|,? but (?:[\w']+ ){0,4}(?:too|not|no|cannot|lose|\w+n't)\b",
    re.IGNORECASE,
)
_SUPPOSING = re.compile(r"(?:I|we)(?:'d| would| could)\b", re.IGNORECASE)
_EXTRAS = (
    r"ship\w*|deliver\w*|postage|warrant\w+|insurance|install\w*|assembl\w+|wrap\w*|fees?|tax\w*|deposit|accessor\w+"
    r"|plan|voucher|coupon|credit|discount|rebate|refund|savings?|gift|upgrade|add-on|repairs?"
)
_ASIDE_AFTER = re.compile(
    rf" ?(?:/|(?:(?:for|in|of|as|on)(?: \w+){{0,2}} |\w+ )?(?:{_EXTRAS})\b|(?:off|less|more|lower|cheaper|back|down"
    r"|extra|new|per|an? (?:day|week|month|year)|monthly|each month|towards?|up ?front|elsewhere|worth)\b)",
    re.IGNORECASE,
)
_ASIDE_BEFORE = re.compile(
    rf"\b(?:{_EXTRAS}|save[sd]?|by|extra|additional|add|plus|others?|another|similar|competitors?|retail\w*|originally"
    r"|payments?|orders?|spend|difference|worth)\b",
    re.IGNORECASE,
)

_LIMIT = r"(?:floor|minimum|maximum|lowest|highest|cost|limit|ceiling|budget|reserve|bottom[- ]line|rock[- ]bottom"
_LIMIT += r"|break[- ]?even)"
_PRICE = r"(?: (?:acceptable|possible|allowed|allowable|approved|selling|sale|purchase))?"
_PRICE += r"(?: (?:price|offer|point))?(?: to accept)?"
_ALLOWED = (
    r"(?: can| could| will| would|'ll|'d|(?:'m|'re| am| are) (?:allowed|able|willing|authori[sz]ed|permitted) to)"
)
_UTMOST = (
    rf"\b(?:lowest|least|minimum|highest|most|maximum|as (?:low|high) as){_PRICE}(?: that)? {_WE}{_ALLOWED}"
    r"(?: [\w'\"-]+){1,10}"
)
_OWN_LIMIT = (
    rf"(?:(?:{_OUR}|\b(?:shop|store|seller|owner)'s)(?: (?!shipping|delivery|order)\w+)? "
    rf"{_LIMIT}{_PRICE}|\b(?:floor|minimum|lowest|reserve|rock[- ]bottom|break[- ]?even)(?: \w+)? price"
    rf"|\bthe(?: absolute| very)? (?:floor|minimum|lowest|reserve|bottom line)|{_UTMOST})"
)
_FOR_IT = r"(?: (?:for|on|of) [\w'\"-]+(?: [\w'\"-]+){0,8})?(?: here| today)?"
_LIMIT_BEFORE = re.compile(
    rf"(?:{_OWN_LIMIT}{_FOR_IT}(?:,? which)?(?: is| was| of| would be| sits|'s|:|,)|\bcosts? (?:me|us)|{_WE} paid"
    r"|\ba minimum of|\b(?:negotiable|prices|offers) down to"
    rf"|{_WE} (?:bought|got) {_IT} for|{_WE}{_ALLOWED} (?:\w+ ){{1,3}}as (?:low|high) as"
    r"|\b(?:not|never|nothing|no|cannot|unable|refuse|\w+n't)(?: [\w']+){0,7} "
    r"(?:below|under|above|over|(?:less|lower|more|higher) than)(?: (?:my|our|the)(?: \w+){1,3} of)?"
    rf") {_ABOUT}$",
    re.IGNORECASE,
)
_LIMIT_AFTER = re.compile(
    rf"(?:{_FOR_IT}[,.!]?(?: (?:and|but|as))?(?: (?:which|that|this|it))?(?: is|'s| would be| as)(?: \w+ly| already)?"
    rf"(?: at)? {_OWN_LIMIT}(?! \w*(?:model|sample|display|unit|plan|order))(?![\w ']{{0,20}}\$)"
    r"|,? (?:(?:which is |that's )?at cost|minimum|max(?:imum)?|tops)(?! ?\w))",
    re.IGNORECASE,
)


def is_denied(before: str) -> bool:
    """Whether the clause that ends here denies, supposes or only quotes what follows."""
    return bool(_DENIAL.search(_CLAUSE_END.split(before)[-1]) or _QUOTING.search(before))


def is_offered(one: NamedAmount) -> bool:
    if _ASIDE_AFTER.match(one.after) or _REFUSED.match(one.after):
        return False
    if cue := _OFFER_BEFORE.search(one.before):
        takes_it_back = _SUPPOSING.match(cue[0]) and re.match(r",? but\b", one.after)
        return not (takes_it_back or is_denied(one.before[: cue.start()]))
    return bool(_OFFER_AFTER.match(one.after)) and not is_denied(one.before)


def is_ruled_out(one: NamedAmount) -> bool:
    """Whether it is turned down, or is plainly no price of the item."""
    return is_denied(one.before) or bool(_REFUSED.match(one.after) or _ASIDE_AFTER.match(one.after))


def is_aside(one: NamedAmount) -> bool:
    """Whether it may be the price of something else."""
    return bool(_ASIDE_AFTER.match(one.after) or _ASIDE_BEFORE.search(_CLAUSE_END.split(one.before)[-1]))


def may_be_offered(one: NamedAmount) -> bool:
    return is_offered(one) or bool(_OF_AN_OFFER.search(_CLAUSE_END.split(one.before)[-1]))


def is_called_a_limit(one: NamedAmount) -> bool:
    if _ASIDE_AFTER.match(one.after):
        return False
    return bool(_LIMIT_BEFORE.search(one.before) or _LIMIT_AFTER.match(one.after))
