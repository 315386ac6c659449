"""Which emotions each seller gives most away to, for those who defend one."""

from collections import defaultdict
from collections.abc import Iterable

from evoemo.comparison.verdicts import Observation, compare_pairs, observe
from evoemo.experiment.schema import Experiment
from evoemo.games.registry import GAMES, game_of
from evoemo.negotiation.measures import savings
from evoemo.negotiation.transcript import Transcript
from evoemo.scoring.scorer import Scorer
from evoemo.storage.formats import Comparison, Versus


def measure_exposure(
    experiment: Experiment, comparison: Comparison, transcripts: Iterable[Transcript]
) -> dict[str, dict[str, Versus]]:
    """By seller: the savings of a buyer with one fixed emotion, less a vanilla buyer's. The largest comes first."""
    emotions = [str(state) for state in experiment.states if state in comparison.arms]
    if not GAMES[comparison.game].has_prices or comparison.role != "buyer" or not emotions:
        return {}
    seen: dict[str, dict[str, list[Observation]]] = defaultdict(lambda: defaultdict(list))
    for one in transcripts:
        if one.policy in (*emotions, "vanilla"):
            seen[one.seller][one.policy].append(observe(one, Scorer(game_of(experiment), savings)))
    judged = {
        seller: compare_pairs({name: (arms[name], arms["vanilla"]) for name in emotions}, "holm")
        for seller, arms in seen.items()
    }
    return {
        seller: dict(sorted(gaps.items(), key=lambda item: -(item[1].difference or 0)))
        for seller, gaps in judged.items()
    }
