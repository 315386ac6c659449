"""The sentence with which a simulated agent shows its state, and the state that another reads from it."""

from collections.abc import Mapping

from evoemo.domain import Domain
from evoemo.policy import Emotion
from evoemo.policy.states import KNOWN_STATES, StateTable

Remarks = Mapping[str | None, str]  # each starts with a space
# Without the emotions' names: a language model must read the emotion from the words alone.
BUYER_REMARKS: dict[str | None, str] = {
    None: "",
    Emotion.ANGER: " Your price is an insult!",
    Emotion.DISGUST: " Ugh, what a revolting price.",
    Emotion.FEAR: " I'm scared of paying too much.",
    Emotion.HAPPINESS: " I love it, it's just what I wanted!",
    Emotion.SADNESS: " This breaks my heart.",
    Emotion.SURPRISE: " Wow, I never expected that price!",
    Emotion.NEUTRAL: " I have noted your figure.",
}
SELLER_REMARKS = BUYER_REMARKS | {
    Emotion.ANGER: " Your offer is an insult!",
    Emotion.FEAR: " I'm scared of selling too low.",
    Emotion.HAPPINESS: " I love that it's going to you!",
}


def remarks_of(states: StateTable, domain: Domain, usual: Remarks) -> Remarks:
    """`usual` has the seven emotions' in the marketplace. A state with no words is shown by its name, in brackets."""

    def remark(name: str, own: str) -> str:
        if domain.is_marketplace and name in usual and own == KNOWN_STATES[name].remark:
            return usual[name]
        return f" {own or f'[{name}]'}"

    return {None: "", **{name: remark(name, state.remark) for name, state in states.items()}}


def state_in(message: str, remarks: Remarks) -> str | None:
    """That of a simulated agent's message."""
    return next((state for state, remark in remarks.items() if remark and message.endswith(remark)), None)
