"""The work of a run: generations, the finals, and the held-out check."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from evoemo.documents import store
from evoemo.negotiation.match import Entrant, Match
from evoemo.negotiation.transcript import Transcript
from evoemo.policy.cues import Role
from evoemo.policy.policy import Policy
from evoemo.runs.arena import Arena, Slot, Venue
from evoemo.runs.arms import check_plan, fitted, most_check_arms
from evoemo.runs.budget import most_generations, race_budget
from evoemo.runs.examining import require_a_sound_judge
from evoemo.runs.experiment import Experiment
from evoemo.runs.finals import Finals
from evoemo.runs.folder import Folder, generation_stage
from evoemo.runs.formats import Checkpoint, Result
from evoemo.runs.holdout import look, stored_look
from evoemo.runs.meter import Meter
from evoemo.runs.slots import training_slots
from evoemo.search.constraint import penalised
from evoemo.search.genetic import GeneticSearch
from evoemo.search.guided import GuidedSearch
from evoemo.search.pareto import ParetoSearch
from evoemo.search.record import Record, record_of
from evoemo.search.search import Search
from evoemo.seeds import derive

METHODS: dict[str, type[Search]] = {"guided": GuidedSearch, "genetic": GeneticSearch, "pareto": ParetoSearch}
log = logging.getLogger(__name__)


class Loop:
    """Picks up wherever the folder's files end."""

    def __init__(self, folder: Folder, experiment: Experiment) -> None:
        self._folder = folder
        self._experiment = experiment
        self._scorer = experiment.scorer()
        settings = experiment.search.model_copy(update={"generations": most_generations(experiment)})
        method, setup, last = METHODS[settings.method], folder.setup, folder.last_checkpoint()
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

    def _result(self) -> Result | None:
        """The stored result, unless new limits have outdated it."""
        result, generations = self._folder.result(), self._search.generation
        current = (generations, race_budget(self._experiment, generations))
        return result if result and self._finished and (result.generations, result.race_budget) == current else None

    def _needs_check(self, result: Result) -> bool:
        plan = check_plan(self._folder.setup, self._experiment, result)
        return bool(plan.scenarios) and stored_look(self._folder, plan) is None

    def has_work(self) -> bool:
        result = self._result()
        return result is None or self._needs_check(result)

    def run(self, venue: Venue | None, meter: Meter) -> None:
        """`venue` may be None if there is no work."""
        experiment, folder, result = self._experiment, self._folder, self._result()
        if venue is None:
            assert result
            folder.save_winners(result)
            return
        done = self._search.generation * experiment.generation_size + (result.tally.negotiations if result else 0)
        with venue.arena(folder.journal, meter, done, self._planned(result)) as arena:
            if result is None:
                if experiment.selects_on_honesty and experiment.honesty.judge and not self._search.generation:
                    require_a_sound_judge(folder, experiment, arena)
                    meter.done = done
                folder.result_file.unlink(missing_ok=True)
                while not self._finished:
                    self._generation(arena)
                meter.planned = self._planned(None)
                ranked = {role: self._ranked(role) for role in self._searches}
                result = Finals(folder, experiment, arena, self._search.generation).result(ranked)
                store(folder.result_file, result)
                meter.planned = self._planned(result)
            folder.save_winners(result)
            if self._needs_check(result):
                look(folder, arena, check_plan(folder.setup, experiment, result))

    def _planned(self, result: Result | None) -> int:
        experiment, setup = self._experiment, self._folder.setup
        generations = self._search.generation if self._finished else most_generations(experiment)
        racing = result.tally.negotiations if result else race_budget(experiment, generations)
        arms = len(check_plan(setup, experiment, result).arms) if result else most_check_arms(experiment)
        return generations * experiment.generation_size + racing + arms * len(setup.holdout)

    def _generation(self, arena: Arena) -> None:
        experiment, folder, generation = self._experiment, self._folder, self._search.generation
        stage, each = generation_stage(generation), experiment.search.scenarios_per_policy
        slots = training_slots(experiment, folder.setup.train, "search", generation * each, each)
        asked = {
            role: [fitted(one, experiment, role) for one in search.ask()] for role, search in self._searches.items()
        }
        records: dict[Role, list[Record]] = {role: [] for role in asked}

        def take(transcript: Transcript) -> None:
            for one in (transcript, transcript.for_rival()) if transcript.rival else (transcript,):
                records[one.role].append(record_of(one, self._scorer.for_selection(one)))

        tally = arena.run(stage, self._matches(stage, asked, slots), folder.stage_path(stage), take)
        for role, search in self._searches.items():
            search.tell(penalised(records[role], experiment.constraint, generation))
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

    def _matches(self, stage: str, asked: Mapping[Role, Sequence[Policy]], slots: Sequence[Slot]) -> Iterator[Match]:
        """When both sides evolve, each slot pairs the two populations off anew, and its negotiations serve both."""
        own = asked[self._experiment.lead]
        pairings = [
            sorted(asked["seller"], key=lambda one: derive(slot.seed, "pairing", one.id)) if len(asked) > 1 else None
            for slot in slots
        ]
        for place, policy in enumerate(own):
            for number, (slot, rivals) in enumerate(zip(slots, pairings, strict=True)):
                yield slot.match(stage, Entrant(policy, rival=rivals[place] if rivals else None), number)

    def _ranked(self, role: Role) -> list[Policy]:
        """A side's candidates, each ready to stand alone in a file."""
        experiment, setup = self._experiment, self._folder.setup
        models = {
            "buyer": experiment.buyer.label,
            "seller": ", ".join(experiment.seller_mix()),
            "listings": setup.source,
        }
        origin = {"trained_with": models, "trained_on": setup.trained_on}
        return [fitted(policy, experiment, role).model_copy(update=origin) for policy in self._searches[role].ranked()]


def _means(records: Sequence[Record]) -> dict[str, float]:
    values = defaultdict(list)
    for record in records:
        for name, value in (record.scores or {}).items():
            values[name].append(value)
    return {name: fmean(seen) for name, seen in values.items() if name not in ("reward", "honesty")}
