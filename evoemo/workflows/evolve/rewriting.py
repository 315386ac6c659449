"""Asking the writer for new wordings of the states, as a generation begins."""

from collections.abc import Iterator

from evoemo.evaluation.evaluator import Evaluator
from evoemo.experiment.schema import Experiment
from evoemo.negotiation import Transcript
from evoemo.search.record import Record
from evoemo.search.search import Search
from evoemo.workflows.evolve.evidence import score_generation
from evoemo.workflows.evolve.folder import SearchFolder, generation_stage
from evoemo.writer.instructions import InstructionBriefs

RECENT = 2  # generations, from which the writer's examples come


def most_rewrites(experiment: Experiment, done: int) -> int:
    """After this many generations. The first has none, since there is nothing to read yet."""
    return experiment.evolves_wording * experiment.search.rewrites * max(experiment.most_generations - max(done, 1), 0)


def rewrite_states(search: Search, folder: SearchFolder, experiment: Experiment, evaluator: Evaluator) -> None:
    """It reads only what is stored, so a resumed or an extended run asks just what an unbroken one does."""
    if not (wanted := search.to_rewrite(experiment.search.rewrites)):
        return
    lead, state, listings = experiment.lead, search.state, (*folder.setup.train, *folder.setup.holdout)
    played, tried = [*_recent(folder, experiment, state.generation)], state.evidence.wordings
    own = experiment.instructions_for(lead)
    briefs = InstructionBriefs(lead, experiment.terms, own, listings, played, tried, experiment.seed)
    search.add_wordings(evaluator.write([briefs.brief(one).propose for one in wanted]))


def _recent(folder: SearchFolder, experiment: Experiment, generations: int) -> Iterator[tuple[Transcript, Record]]:
    for number in range(max(generations - RECENT, 0), generations):
        played = [*folder.stage(generation_stage(number))]
        records = score_generation(played, number, experiment.scorer(), experiment.constraint)[experiment.lead]
        yield from zip(played, records, strict=True)
