"""From a run's transcripts to the records that its search is told, and to the evidence that those add up to."""

from collections import defaultdict
from collections.abc import Iterable

from evoemo.experiment.schema import Experiment
from evoemo.negotiation import AnyTranscript
from evoemo.policy import Role
from evoemo.scoring.scorer import Scorer
from evoemo.search.evidence import Evidence, add_evidence
from evoemo.search.genome import as_policy
from evoemo.search.guided import one_thread
from evoemo.search.record import Record, penalise, record_of
from evoemo.storage.folder import RunFolder, generation_stage


def score_generation(
    transcripts: Iterable[AnyTranscript], generation: int, scorer: Scorer, minimum: float | None
) -> dict[Role, list[Record]]:
    """For each side that evolves. `minimum` is the honesty below which it is fined."""
    records: dict[Role, list[Record]] = defaultdict(list)
    for transcript in transcripts:
        for one in (transcript, transcript.for_rival()) if transcript.rival else (transcript,):
            records[one.role].append(record_of(one, *scorer.for_search(one)))
    return {role: penalise(own, minimum, generation) for role, own in records.items()}


def load_evidence(folder: RunFolder, experiment: Experiment) -> dict[Role, Evidence]:
    """As it is stored or, if that is missing or outdated, as the search would have gathered it."""
    return folder.evidence() or rebuild_evidence(folder, experiment.scorer(), experiment.constraint, folder.setup.prior)


@one_thread()
def rebuild_evidence(
    folder: RunFolder, scorer: Scorer, minimum: float | None, prior: Evidence | None = None
) -> dict[Role, Evidence]:
    experiment, evidence = folder.experiment(), dict[Role, Evidence]()
    for number, checkpoint in enumerate(folder.checkpoints()):
        records = score_generation(folder.stage(generation_stage(number)), number, scorer, minimum)
        for role, state in checkpoint.states(experiment.lead).items():
            policies = [as_policy(member.genome, experiment.search) for member in state.evaluated]
            so_far = evidence.get(role) or prior or Evidence(states=experiment.state_names)
            evidence[role] = add_evidence(so_far, policies, records[role])
    return evidence
