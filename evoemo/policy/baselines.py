"""The buyers that an evolved policy has to beat."""

from evoemo.policy.emotions import EMOTIONS
from evoemo.policy.policy import Policy

_STAY = tuple(tuple(float(row is column) for column in EMOTIONS) for row in EMOTIONS)
_ANY = ((1 / len(EMOTIONS),) * len(EMOTIONS),) * len(EMOTIONS)

BASELINES = {
    policy.id: policy
    for policy in (
        Policy(id="vanilla", transitions=_STAY, first=None, instructions={}),
        Policy(id="uniform", transitions=_ANY),
        *(Policy(id=emotion.value, transitions=_STAY, first=emotion) for emotion in EMOTIONS),
    )
}
