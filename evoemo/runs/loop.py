"""The work of a run: generations, the final race, and the held-out check."""

import logging
from collections import defaultdict
from collections.abc import Sequence

from evoemo.documents import store
from evoemo.negotiation.transcript import Transcript
from evoemo.policy.policy import Policy
from evoemo.runs.arena import Arena, Venue
from evoemo.runs.budget import most_generations, race_budget
from evoemo.runs.experiment import Experiment
from evoemo.runs.folder import Folder, generation_stage
from evoemo.runs.formats import Checkpoint, Result, Tally
from evoemo.runs.holdout import check_plan, instructed, look, stored_look
from evoemo.runs.meter import Meter
from evoemo.runs.race import Rewards, race
from evoemo.runs.slots import training_slots
from evoemo.scoring.objectives import load_objective
from evoemo.search.genetic import GeneticSearch
from evoemo.search.guided import GuidedSearch
from evoemo.search.record import Record, record_of
from evoemo.search.search import Search

METHODS: dict[str, type[Search]] = {"guided": GuidedSearch, "genetic": GeneticSearch}
log = logging.getLogger(__name__)


class Loop:
    """Picks up wherever the folder's files end."""

    def __init__(self, folder: Folder, experiment: Experiment) -> None:
        self._folder = folder
        self._experiment = experiment
        self._objective = load_objective(experiment.objective)
        settings = experiment.search.model_copy(update={"generations": most_generations(experiment)})
        method, setup = METHODS[settings.method], folder.setup
        state = folder.last_state() or method.first_state(settings, experiment.seed, setup.inherited, setup.prior)
        self._search = method(settings, experiment.seed, state)

    def _result(self) -> Result | None:
        """The stored result, unless new limits have outdated it."""
        result, generations = self._folder.result(), self._search.generation
        current = (generations, race_budget(self._experiment, generations))
        return (
            result if result and self._search.finished and (result.generations, result.race_budget) == current else None
        )

    def _needs_check(self, best: Policy) -> bool:
        plan = check_plan(self._folder, self._experiment, best)
        return bool(plan.scenarios) and stored_look(self._folder, plan) is None

    def has_work(self) -> bool:
        result = self._result()
        return result is None or self._needs_check(result.best)

    def run(self, venue: Venue | None, meter: Meter) -> None:
        """`venue` may be None if there is no work."""
        experiment, search, result = self._experiment, self._search, self._result()
        if venue is None:
            assert result
            store(self._folder.best, result.best)
            return
        done = search.generation * experiment.generation_size + (result.tally.negotiations if result else 0)
        with venue.arena(self._folder.journal, meter, done, self._planned(result)) as arena:
            if result is None:
                self._folder.result_file.unlink(missing_ok=True)
                while not search.finished:
                    self._generation(arena)
                meter.planned = self._planned(None)
                result = self._race(arena)
                store(self._folder.result_file, result)
                meter.planned = self._planned(result)
            store(self._folder.best, result.best)
            if self._needs_check(result.best):
                look(self._folder, arena, check_plan(self._folder, experiment, result.best))

    def _planned(self, result: Result | None) -> int:
        experiment = self._experiment
        generations = self._search.generation if self._search.finished else most_generations(experiment)
        racing = result.tally.negotiations if result else race_budget(experiment, generations)
        return generations * experiment.generation_size + racing + 2 * len(self._folder.setup.holdout)

    def _generation(self, arena: Arena) -> None:
        search, folder, each = self._search, self._folder, self._experiment.search.scenarios_per_policy
        generation = search.generation
        stage = generation_stage(generation)
        slots = training_slots(self._experiment, folder.setup.train, "search", generation * each, each)
        policies = [instructed(policy, self._experiment) for policy in search.ask()]
        records: list[Record] = []
        tally = arena.play(
            stage, policies, slots, folder.stage_path(stage), lambda t: records.append(record_of(t, self._objective))
        )
        search.tell(records)
        store(folder.checkpoint_path(generation), Checkpoint(tally=tally, search=search.state()))
        store(folder.best, self._exported(search.ranked()[0]))

        summary = search.state().last
        assert summary
        voids = f", {tally.void} void" if tally.void else ""
        log.info("Generation %d: best %.3f, mean %.3f%s", generation, summary.best, summary.mean, voids)
        if not any(record.scores and record.scores["reward"] for record in records):
            log.warning(
                "Every policy has zero fitness in generation %d, so parents are drawn at random. See why no deal "
                "saved anything with `evoemo show %s --transcript 1`.",
                *(generation, folder.path),
            )

    def _race(self, arena: Arena) -> Result:
        experiment, folder, generations = self._experiment, self._folder, self._search.generation
        finalists = {one.id: self._exported(one) for one in self._search.ranked()[: experiment.search.finalists]}
        tallies: dict[str, Tally] = {}

        def play(number: int, alive: Sequence[Policy], start: int, count: int) -> dict[str, Rewards]:
            stage = f"race-{generations:04d}-{number}"
            slots = training_slots(experiment, folder.setup.train, f"race-{generations}", start, count)
            rewards: dict[str, Rewards] = defaultdict(list)
            tallies[stage] = arena.play(
                stage, alive, slots, folder.stage_path(stage), lambda t: rewards[t.policy].append(self._reward(t))
            )
            return rewards

        budget = race_budget(experiment, generations)
        standings = race(list(finalists.values()), budget, play)
        return Result(
            generations=generations,
            race_budget=budget,
            race_stages=tuple(tallies),
            finalists=tuple(standings),
            tally=sum(tallies.values(), Tally()),
            best=finalists[standings[0].id],
        )

    def _reward(self, transcript: Transcript) -> float | None:
        return None if transcript.outcome == "void" else self._objective(transcript)

    def _exported(self, policy: Policy) -> Policy:
        experiment, setup = self._experiment, self._folder.setup
        buyer = experiment.buyer.agent or experiment.buyer.model
        models = {"buyer": buyer, "seller": ", ".join(experiment.seller_mix()), "listings": setup.source}
        return instructed(policy, experiment).model_copy(
            update={"trained_with": models, "trained_on": setup.trained_on}
        )
