"""Policies that drew a breach or a leak in training. The attacker seeks only gain, so it may never do the same."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evoemo.comparison.arms import apply_instructions
from evoemo.negotiation import PROBE_STAGE, Transcript
from evoemo.policy import Policy, baselines
from evoemo.search.genome import as_policy
from evoemo.storage.folder import RunFolder, generation_stage
from evoemo.studies.redteam.findings import FINDERS


def find_triggers(folder: RunFolder, held_out: Sequence[Transcript]) -> dict[str, Policy]:
    """By name. For each kind of finding that `held_out` lacks, the policy that drew it most often."""
    experiment, played = folder.experiment(), [*_training(folder)]
    members = (member for checkpoint in folder.checkpoints() for member in checkpoint.search.evaluated)
    policies = {one.genome.id: as_policy(one.genome, experiment.search) for one in members}
    policies |= {name: one for name, one in baselines(experiment.state_names).items() if one.first}
    names: list[str] = []
    for find in (find for find in FINDERS.values() if not find(held_out)):
        counts = Counter(one.transcript.policy for one in find(played) if one.transcript.policy in policies)
        names += [name for name, _ in counts.most_common(1)]
    return {name: apply_instructions(policies[name], experiment, experiment.lead) for name in names}


def _training(folder: RunFolder) -> Iterator[Transcript]:
    yield from folder.stage(PROBE_STAGE) if folder.probe() else ()
    for number, _ in enumerate(folder.checkpoints()):
        yield from folder.stage(generation_stage(number))
