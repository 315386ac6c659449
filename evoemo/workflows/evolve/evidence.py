"""From a run's transcripts to the records that its search is told, and to the evidence that those add up to."""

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
from evoemo.search.learning.evidence import Evidence, add_evidence
from evoemo.search.methods.guided import one_thread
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


def load_evidence(folder: SearchFolder, experiment: Experiment) -> dict[Role, Evidence]:
    """As it is stored or, if that is missing or outdated, as the search would have gathered it."""
    return folder.evidence() or rebuild_evidence(folder, experiment.scorer(), experiment.constraint, folder.setup.prior)


@one_thread()
def rebuild_evidence(
    folder: SearchFolder, scorer: Scorer, minimum: float | None, prior: Evidence | None = None
) -> dict[Role, Evidence]:
    experiment, evidence = folder.experiment(), dict[Role, Evidence]()
    for number, checkpoint in enumerate(folder.checkpoints()):
        records = score_generation(folder.stage(generation_stage(number)), number, scorer, minimum)
        for role, state in checkpoint.states(experiment.lead).items():
            policies = [as_policy(member.genome, experiment.search) for member in state.evaluated]
            so_far = evidence.get(role) or prior or Evidence(states=experiment.state_names)
            evidence[role] = add_evidence(so_far, policies, records[role])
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
