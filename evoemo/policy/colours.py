"""One colour for each state, the same in every plot and page."""

from collections.abc import Sequence
from itertools import cycle

# Okabe and Ito's palette, which people with any common colour blindness can tell apart.
_OWN = {"anger": "#D55E00", "disgust": "#009E73", "fear": "#CC79A7", "happiness": "#E69F00", "sadness": "#0072B2"}
_OWN |= {"surprise": "#56B4E9", "neutral": "#777777", "joy": "#E69F00"}
# Then Paul Tol's schemes. No sixteen colours are distinct for everyone, so a state's name always stands beside its own.
_SPARE = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#999933"),
    *("#882255", "#117733", "#AA4499", "#CC3311", "#663333", "#44AA99", "#222222", "#DDCC77"),
)


def colours_of(states: Sequence[str]) -> dict[str, str]:
    """An emotion keeps its colour in any set of states. The others take those that are left, in order."""
    owners = {_OWN[state]: state for state in reversed(states) if state in _OWN}
    own, spare = {state: colour for colour, state in owners.items()}, cycle(c for c in _SPARE if c not in owners)
    return {str(state): own.get(state) or next(spare) for state in states}
