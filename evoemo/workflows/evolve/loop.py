"""The work of a run: generations, the final race, and the held-out check."""

from collections.abc import Sequence

from evoemo.comparison.arms import make_plan, most_check_arms
from evoemo.comparison.holdout import find_comparison, run_comparison
from evoemo.documents import store
from evoemo.errors import log
from evoemo.evaluation.cases import Case, training_cases
from evoemo.evaluation.evaluator import Evaluator
from evoemo.evaluation.judge_validation import require_valid_judge
from evoemo.experiment.schema import Experiment
from evoemo.negotiation import Candidate
from evoemo.search.breeding.genome import scores_in
from evoemo.search.record import Record
from evoemo.storage.formats import Tally
from evoemo.workflows.evolve.evidence import score_generation, summarise_generation
from evoemo.workflows.evolve.folder import SearchFolder, generation_stage
from evoemo.workflows.evolve.formats import Generation
from evoemo.workflows.evolve.race import FinalRace
from evoemo.workflows.evolve.rewriting import most_rewrites, rewrite_states
from evoemo.workflows.evolve.sides import EvolvingSides


class EvolutionLoop:
    """Picks up wherever the folder's files end."""

    def __init__(self, folder: SearchFolder, experiment: Experiment) -> None:
        self._folder = folder
        self._experiment = experiment
        self._scorer = experiment.scorer()
        self._search = search = EvolvingSides(experiment, folder)
        result = folder.result()  # new limits can outdate it
        current = result and search.finished and result.race_budget == experiment.race_budget(search.generation)
        self.result = result if current else None

    def run(self, evaluator: Evaluator) -> None:
        experiment, folder, search = self._experiment, self._folder, self._search
        done = search.generation * experiment.generation_size + (self.result.tally.negotiations if self.result else 0)
        with evaluator.journalling(folder, self._planned(), done):
            what = "The rest of the run" if done else "The run"
            generation = experiment.generation_size * (not search.finished)
            rewrites = most_rewrites(experiment, search.generation) * (not search.finished)
            evaluator.announce(what, folder.setup.train, self._planned() - done, generation, rewrites=rewrites)
            if self.result is None:
                if experiment.selects_on_honesty and experiment.honesty.judge and not search.generation:
                    require_valid_judge(folder, experiment, evaluator)
                    evaluator.progress.done = done
                folder.set_result_aside()
                while not search.finished:
                    self._run_generation(evaluator)
                evaluator.progress.planned = self._planned()
                raced = FinalRace(folder, experiment, evaluator, search.generation).run(search.ranked)
                self.result = raced.model_copy(update={"reaction_gain": search.gain_from_reactions()})
                store(folder.result_file, self.result)
                evaluator.progress.planned = self._planned()
            folder.save_winners(self.result)
            if self.has_work():
                run_comparison(folder.comparisons, evaluator, make_plan(folder.setup, experiment, self.result))

    def _run_generation(self, evaluator: Evaluator) -> None:
        search, lead = self._search, self._experiment.lead
        generation = search.generation
        if self._experiment.evolves_wording:
            rewrite_states(search.leading, self._folder, self._experiment, evaluator)
        policies, rivals = search.ask()
        cases = [case.pair(policies, rivals) for case in self._cases(generation)]
        transcripts = evaluator.play(generation_stage(generation), [*map(Candidate, policies)], cases)
        for role in filter(evaluator.ignores_temperature, self._experiment.roles):
            search.end_temperature(role)
        search.tell(records := score_generation(transcripts, generation, self._scorer, self._experiment.constraint))
        summary = summarise_generation(generation, records[lead], Tally.of(transcripts))
        self._folder.save_generation(transcripts, search.checkpoint(summary), search.ranked(lead)[0])
        self._log(summary, records[lead])
        evaluator.progress.generation_ended(summary.figures() | summary.measures)

    def _cases(self, generation: int) -> list[Case]:
        each = self._experiment.search.scenarios_per_policy
        return training_cases(self._experiment, self._folder.setup.train, "search", generation * each, each)

    def _log(self, summary: Generation, records: Sequence[Record]) -> None:
        voids = f", {summary.tally.void} void" if summary.tally.void else ""
        log.info("Generation %d: best %.3f, mean %.3f%s", summary.generation, summary.best, summary.mean, voids)
        if summary.generation == 0 and not any(scores_in(records, "reward")):  # later, it is only hard listings
            log.warning(
                "Every policy has zero fitness in the first generation, so no score tells them apart. See why no deal "
                "saved anything with `evoemo show %s --transcript 1`.",
                self._folder.path,
            )

    def has_work(self) -> bool:
        if self.result is None:
            return True
        plan = make_plan(self._folder.setup, self._experiment, self.result)
        return bool(plan.scenarios) and find_comparison(self._folder.comparisons, plan) is None

    def _planned(self) -> int:
        experiment, setup, result = self._experiment, self._folder.setup, self.result
        generations = self._search.generation if self._search.finished else experiment.most_generations
        racing = result.tally.negotiations if result else experiment.race_budget(generations)
        arms = len(make_plan(setup, experiment, result).arms) if result else most_check_arms(experiment)
        return generations * experiment.generation_size + racing + arms * len(setup.holdout)
