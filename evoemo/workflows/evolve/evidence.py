"""From a run's transcripts to the records that its search is told, and to the evidence that those add up to."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from statistics import fmean, pstdev

from evoemo.experiment.schema import Experiment
from evoemo.negotiation import AnyTranscript
from evoemo.policy import Role
from evoemo.scoring.objectives import is_own
from evoemo.scoring.scorer import Scorer
from evoemo.search.breeding.genome import as_policy, fitness, scores_in
from evoemo.search.learning.evidence import MOST_KEPT, Evidence
from evoemo.search.record import Record, by_policy, penalise, record_of
from evoemo.storage.formats import Tally
from evoemo.workflows.edits import StoredMean
from evoemo.workflows.evolve.folder import SearchFolder, generation_stage
from evoemo.workflows.evolve.formats import Generation


def score_generation(
    transcripts: Iterable[AnyTranscript], generation: int, scorer: Scorer, minimum: float | None
) -> dict[Role, list[Record]]:
    """For each side that evolves. `minimum` is the honesty below which it is fined."""
    records: dict[Role, list[Record]] = defaultdict(list)
    for transcript in transcripts:
        for one in (transcript, transcript.for_rival()) if transcript.rival else (transcript,):
            records[one.role].append(record_of(one, *scorer.for_search(one)))
    return {role: penalise(own, minimum, generation) for role, own in records.items()}


def rebuild_evidence(
    folder: SearchFolder, scorer: Scorer, minimum: float | None, prior: Evidence | None
) -> dict[Role, Evidence]:
    """As the search gathered it. A generation whose rewards `scorer` can't give is left out."""
    experiment, evidence, last = folder.experiment(), dict[Role, Evidence](), folder.last_checkpoint()
    first = max(last.summary.generation - MOST_KEPT // experiment.generation_size, 0) if last else 0
    start = prior or Evidence(states=experiment.state_names)
    for number, checkpoint in enumerate(folder.checkpoints(first), first):
        records = score_generation(folder.stage(generation_stage(number)), number, scorer, minimum)
        for role, state in checkpoint.states(experiment.lead).items():
            policies = [as_policy(member.genome, experiment.search) for member in state.evaluated]
            known = not any(map(math.isnan, filter(None, scores_in(records[role], "reward"))))
            evidence[role] = evidence.get(role, start).add(policies, records[role] if known and policies else ())
    return evidence


def summarise_generation(generation: int, records: Sequence[Record], tally: Tally) -> Generation:
    means = (fitness(scores_in(own, "reward")) for own in by_policy(records).values())
    known, values = [mean for mean in means if mean is not None] or [0.0], defaultdict(list)
    for name, value in (item for record in records for item in (record.scores or {}).items()):
        values[name].append(value)
    measures = {name: fmean(seen) for name, seen in values.items() if name not in ("reward", "honesty")}
    spread = pstdev(known)
    return Generation(
        generation=generation, best=max(known), mean=fmean(known), spread=spread, tally=tally, measures=measures
    )


def generation_means(folder: SearchFolder, experiment: Experiment) -> list[StoredMean]:
    """Empty for a run without the user's code, which has no need of them."""

    def again(number: int, summary: Generation) -> float:
        played, scorer = folder.stage(generation_stage(number)), experiment.scorer(afresh=True)
        records = score_generation(played, number, scorer, experiment.constraint)[experiment.lead]
        return summarise_generation(number, records, summary.tally).mean

    checkpoints = folder.checkpoints() if is_own(experiment.objective) or folder.setup.code else ()
    return [(one.summary.mean, partial(again, number, one.summary)) for number, one in enumerate(checkpoints)]
