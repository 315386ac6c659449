"""The work of a run: generations, the finals, and the held-out check."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from evoemo.comparison.arms import apply_instructions, most_check_arms, plan_check
from evoemo.comparison.holdout import find_comparison, run_comparison
from evoemo.documents import store
from evoemo.evaluation.cases import training_cases
from evoemo.evaluation.evaluator import Case, Evaluator, Venue
from evoemo.evaluation.judge_validation import require_valid_judge
from evoemo.evaluation.progress import Progress
from evoemo.evolution.budget import most_generations, race_budget
from evoemo.evolution.final_race import FinalRace
from evoemo.experiment.schema import Experiment
from evoemo.negotiation.match import Candidate, Match
from evoemo.negotiation.transcript import Transcript
from evoemo.policy.cues import Role
from evoemo.policy.policy import Policy
from evoemo.search.constraint import penalise
from evoemo.search.genetic import GeneticSearch
from evoemo.search.guided import GuidedSearch
from evoemo.search.pareto import ParetoSearch
from evoemo.search.record import Record, record_of
from evoemo.search.search import Search
from evoemo.seeds import derive
from evoemo.storage.folder import RunFolder, generation_stage
from evoemo.storage.formats import Checkpoint, SearchResult

SEARCHES: dict[str, type[Search]] = {"guided": GuidedSearch, "genetic": GeneticSearch, "pareto": ParetoSearch}
log = logging.getLogger(__name__)


class EvolutionLoop:
    """Picks up wherever the folder's files end."""

    def __init__(self, folder: RunFolder, experiment: Experiment) -> None:
        self._folder = folder
        self._experiment = experiment
        self._scorer = experiment.scorer()
        settings = experiment.search.model_copy(update={"generations": most_generations(experiment)})
        method, setup, last = SEARCHES[settings.method], folder.setup, folder.last_checkpoint()
        state = last.search if last else method.first_state(settings, experiment.seed, setup.inherited, setup.prior)
        self._search = method(settings, experiment.seed, state)
        self._searches: dict[Role, Search] = {experiment.lead: self._search}
        if experiment.role == "both":
            seed = derive(experiment.seed, "sellers")
            self._searches["seller"] = method(
                settings, seed, (last and last.rival) or method.first_state(settings, seed)
            )

    @property
    def _finished(self) -> bool:
        return all(search.finished for search in self._searches.values())

    def _result(self) -> SearchResult | None:
        """The stored result, unless new limits have outdated it."""
        result, generations = self._folder.result(), self._search.generation
        current = (generations, race_budget(self._experiment, generations))
        return result if result and self._finished and (result.generations, result.race_budget) == current else None

    def _needs_check(self, result: SearchResult) -> bool:
        plan = plan_check(self._folder.setup, self._experiment, result)
        return bool(plan.scenarios) and find_comparison(self._folder, plan) is None

    def has_work(self) -> bool:
        result = self._result()
        return result is None or self._needs_check(result)

    def run(self, venue: Venue | None, progress: Progress) -> None:
        """`venue` may be None if there is no work."""
        experiment, folder, result = self._experiment, self._folder, self._result()
        if venue is None:
            assert result
            folder.save_winners(result)
            return
        done = self._search.generation * experiment.generation_size + (result.tally.negotiations if result else 0)
        with venue.evaluator(folder.journal, progress, done, self._planned(result)) as evaluator:
            if result is None:
                if experiment.selects_on_honesty and experiment.honesty.judge and not self._search.generation:
                    require_valid_judge(folder, experiment, evaluator)
                    progress.done = done
                folder.result_file.unlink(missing_ok=True)
                while not self._finished:
                    self._generation(evaluator)
                progress.planned = self._planned(None)
                ranked = {role: self._ranked(role) for role in self._searches}
                result = FinalRace(folder, experiment, evaluator, self._search.generation).result(ranked)
                store(folder.result_file, result)
                progress.planned = self._planned(result)
            folder.save_winners(result)
            if self._needs_check(result):
                run_comparison(folder, evaluator, plan_check(folder.setup, experiment, result))

    def _planned(self, result: SearchResult | None) -> int:
        experiment, setup = self._experiment, self._folder.setup
        generations = self._search.generation if self._finished else most_generations(experiment)
        racing = result.tally.negotiations if result else race_budget(experiment, generations)
        arms = len(plan_check(setup, experiment, result).arms) if result else most_check_arms(experiment)
        return generations * experiment.generation_size + racing + arms * len(setup.holdout)

    def _generation(self, evaluator: Evaluator) -> None:
        experiment, folder, generation = self._experiment, self._folder, self._search.generation
        stage, each = generation_stage(generation), experiment.search.scenarios_per_policy
        cases = training_cases(experiment, folder.setup.train, "search", generation * each, each)
        asked = {
            role: [apply_instructions(one, experiment, role) for one in search.ask()]
            for role, search in self._searches.items()
        }
        records: dict[Role, list[Record]] = {role: [] for role in asked}

        def take(transcript: Transcript) -> None:
            for one in (transcript, transcript.for_rival()) if transcript.rival else (transcript,):
                records[one.role].append(record_of(one, self._scorer.for_selection(one)))

        tally = evaluator.run(stage, self._matches(stage, asked, cases), folder.stage_path(stage), take)
        for role, search in self._searches.items():
            search.tell(penalise(records[role], experiment.constraint, generation))
        state, own = self._search.state(), records[experiment.lead]
        rival = self._searches["seller"].state() if experiment.role == "both" else None
        store(
            folder.checkpoint_path(generation), Checkpoint(tally=tally, search=state, rival=rival, measures=_means(own))
        )
        store(folder.best, self._ranked(experiment.lead)[0])

        assert state.last
        voids = f", {tally.void} void" if tally.void else ""
        log.info("Generation %d: best %.3f, mean %.3f%s", generation, state.last.best, state.last.mean, voids)
        if not any(record.scores and record.scores["reward"] for record in own):
            log.warning(
                "Every policy has zero fitness in generation %d, so parents are drawn at random. See why no deal "
                "saved anything with `evoemo show %s --transcript 1`.",
                *(generation, folder.path),
            )

    def _matches(self, stage: str, asked: Mapping[Role, Sequence[Policy]], cases: Sequence[Case]) -> Iterator[Match]:
        """When both sides evolve, each case pairs the two populations off anew, and its negotiations serve both."""
        own = asked[self._experiment.lead]
        pairings = [
            sorted(asked["seller"], key=lambda one: derive(case.seed, "pairing", one.id)) if len(asked) > 1 else None
            for case in cases
        ]
        for place, policy in enumerate(own):
            for number, (case, rivals) in enumerate(zip(cases, pairings, strict=True)):
                yield case.match(stage, Candidate(policy, rival=rivals[place] if rivals else None), number)

    def _ranked(self, role: Role) -> list[Policy]:
        """A side's candidates, each ready to stand alone in a file."""
        experiment, setup = self._experiment, self._folder.setup
        models = {
            "buyer": experiment.buyer.label,
            "seller": ", ".join(experiment.seller_mix()),
            "listings": setup.source,
        }
        origin = {"trained_with": models, "trained_on": setup.trained_on}
        return [
            apply_instructions(policy, experiment, role).model_copy(update=origin)
            for policy in self._searches[role].ranked()
        ]


def _means(records: Sequence[Record]) -> dict[str, float]:
    values = defaultdict(list)
    for record in records:
        for name, value in (record.scores or {}).items():
            values[name].append(value)
    return {name: fmean(seen) for name, seen in values.items() if name not in ("reward", "honesty")}
