"""Which emotions each seller gives most away to, for those who defend one."""

from collections import defaultdict
from collections.abc import Iterable

from evoemo.comparison.verdicts import Observation, compare_pairs, observe
from evoemo.negotiation.transcript import Transcript
from evoemo.policy.emotions import EMOTIONS
from evoemo.scoring.objectives import savings
from evoemo.scoring.scorer import Scorer
from evoemo.storage.formats import Comparison, Versus


def measure_exposure(comparison: Comparison, transcripts: Iterable[Transcript]) -> dict[str, dict[str, Versus]]:
    """By seller: the savings of a buyer with one fixed emotion, less a vanilla buyer's. The largest comes first."""
    emotions = [emotion.value for emotion in EMOTIONS if emotion in comparison.arms]
    if (comparison.game, comparison.role) != ("haggling", "buyer") or not emotions:
        return {}
    seen: dict[str, dict[str, list[Observation]]] = defaultdict(lambda: defaultdict(list))
    for one in transcripts:
        if one.policy in (*emotions, "vanilla"):
            seen[one.seller][one.policy].append(observe(one, Scorer(savings)))
    judged = {
        seller: compare_pairs({name: (arms[name], arms["vanilla"]) for name in emotions}, "holm")
        for seller, arms in seen.items()
    }
    return {
        seller: dict(sorted(gaps.items(), key=lambda item: -(item[1].difference or 0)))
        for seller, gaps in judged.items()
    }
