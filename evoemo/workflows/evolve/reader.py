"""A stored run, as users and reports read it."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from functools import cached_property, partial
from itertools import chain
from typing import Any

from evoemo.comparison.arms import make_plan
from evoemo.comparison.formats import Comparison, ComparisonPlan
from evoemo.comparison.holdout import find_comparison
from evoemo.comparison.results import load_comparison
from evoemo.errors import InputError, log
from evoemo.experiment.schema import Experiment
from evoemo.negotiation import HOLDOUT_STAGE, AnyTranscript
from evoemo.plugins import code_digest
from evoemo.policy import Policy, Role, Wording
from evoemo.results.runs import Part, StoredRun
from evoemo.scoring.expression.findings import Expression, summarise_expression
from evoemo.scoring.honesty.findings import Findings, summarise_audits
from evoemo.search.search import SearchState
from evoemo.storage.formats import StatusFile, Tally
from evoemo.storage.policy_file import load_policy
from evoemo.workflows.edits import gives_other_rewards, restore_rewards
from evoemo.workflows.evolve.effort import EarlierWinner, Ending, earlier_winner, ending_of
from evoemo.workflows.evolve.evidence import generation_means
from evoemo.workflows.evolve.folder import SearchFolder, generation_stage
from evoemo.workflows.evolve.formats import Checkpoint, Generation
from evoemo.workflows.evolve.learned import Learned
from evoemo.workflows.evolve.ratings import RunAudits, load_audit
from evoemo.workflows.evolve.wordings import WordingHistory, count_showings


class RunReader(StoredRun):
    """What a run folder holds, each part read once."""

    folder: SearchFolder

    def __init__(
        self,
        path: str | os.PathLike[str],
        ended: StatusFile | None = None,
        *,
        audits: bool = True,
        chosen: int | None = None,
    ) -> None:
        """Without `audits`, those of `evoemo audit` are passed over. `chosen` is the comparison to lead with."""
        super().__init__(SearchFolder.existing(path), ended)
        self._reads_audits, self.chosen = audits, chosen
        self.generations: list[Generation] = []
        self.wordings = WordingHistory()
        last: Checkpoint | None = None
        for last in self.folder.checkpoints():
            self.generations.append(last.summary)
            self.wordings.add(last.search)
        self.state: SearchState | None = last.search if last else None
        self.learned = Learned(self.folder, self.experiment, last)
        self.result = self.folder.result()
        if self.status.status in ("finished", "interrupted") and self._loss:
            self.status = StatusFile(status="interrupted", reason=self._loss)

    @cached_property
    def _loss(self) -> str:
        """What is missing of the negotiations that the run has played."""
        missing: object = self.status.status != "running" and self.folder.missing_file()
        if not missing and self.status.status == "finished" and self.setup.searches:
            lacks_check = self.setup.holdout and not self.check
            missing = self.folder.result_file if not self.result else "The held-out check" if lacks_check else None
        return self.folder.how_to_rebuild(f"{missing} is missing. ") if missing else ""

    def require_whole(self) -> None:
        """For output that would pass for all of the run."""
        if self._loss:
            raise InputError(self._loss)

    @cached_property
    def best(self) -> Policy | None:
        """The winner of the race or, before that, the best of the last generation."""
        if self.result:
            return self.result.best
        return load_policy(self.folder.best) if self.folder.best.exists() else None

    @cached_property
    def check(self) -> Comparison | None:
        if self.result is None:
            return None
        return find_comparison(self.folder.comparisons, make_plan(self.setup, self.experiment, self.result))

    @cached_property
    def ending(self) -> Ending | None:
        return ending_of(self.experiment, self.state, self.result) if self.result and self.state else None

    @cached_property
    def earlier(self) -> EarlierWinner | None:
        """If the run was extended."""
        return earlier_winner(self.folder, self.check, self.comparisons, self.plans) if self.check else None

    @cached_property
    def plans(self) -> dict[int, ComparisonPlan]:
        return self.folder.comparisons.plans()

    @cached_property
    def comparisons(self) -> list[Comparison]:
        for path in self.folder.comparisons.partial():
            log.warning("%s has lost a file, and is left out. Run that comparison again, from the journal.", path)
        return [
            found
            for number, plan in self.plans.items()
            if (found := load_comparison(self.folder.comparisons, number, plan))
        ]

    @cached_property
    def main_comparison(self) -> Comparison | None:
        """The latest full comparison of the current policy under the run's own conditions, or else its own check."""
        if self.chosen is not None:
            if found := [one for one in self.comparisons if one.number == self.chosen]:
                return found[0]
            numbers = ", ".join(str(one.number) for one in self.comparisons) or "none"
            raise InputError(f"{self.folder.path} has no comparison {self.chosen}. It has {numbers}.")
        own = [one for one in self._current if not one.is_check and not one.differs]
        return own[-1] if own else self.check

    @property
    def other_comparisons(self) -> list[Comparison]:
        """Those of the current policy under other conditions."""
        return [one for one in self._current if one.differs and one != self.main_comparison]

    @cached_property
    def _current(self) -> list[Comparison]:
        """Those of the run's present policy, against its present rival."""
        if not (result := self.result):
            return [one for one in self.comparisons if one.policy is None]
        arms = (
            (one, self.plans[one.number].arms["evolved"]) for one in self.comparisons if one.policy == result.best.id
        )
        return [one for one, arm in arms if (arm.rival and arm.rival.id) == (result.rival and result.rival.id)]

    @cached_property
    def audits(self) -> RunAudits:
        return RunAudits(self.folder, load_audit(self.folder) if self._reads_audits else None, self.plans)

    @cached_property
    def findings(self) -> list[Findings]:
        """Of the main comparison and the search, by judge. The first is the one that rated the evolved policy."""
        return summarise_audits(self._audited(), self.experiment.state_names)

    @cached_property
    def expression(self) -> Expression | None:
        """Commanded against expressed states, in the same negotiations, if a judge has read them."""
        judged = self.audits.stored or any(one.experiment.honesty.judge for one in self.plans.values())
        return summarise_expression(self._audited(), self.experiment.state_names) if judged else None

    @cached_property
    def chosen_wordings(self) -> list[Wording]:
        """Those that the run's policy has."""
        told = self.best.instructions if self.best else {}
        return [one for one in self.wordings.pool.alive if told.get(one.state) == one.text]

    def instructions_in(self, transcript: AnyTranscript, role: Role) -> dict[str, str]:
        return self.experiment.instructions_for(role) | self.wordings.texts.get(transcript.policy, {})

    @cached_property
    def showings(self) -> Counter[tuple[str, str, bool]]:
        """In the negotiations that `expression` is of."""
        arms = self.plans[self.main_comparison.number].arms if self.main_comparison else {}

        def told(one: AnyTranscript) -> Mapping[str, str]:
            is_arm = one.stage == HOLDOUT_STAGE
            return arms[one.policy].policy.instructions if is_arm else self.instructions_in(one, one.role)

        return count_showings(self._audited() if self.expression else (), told)

    def _audited(self) -> Iterator[AnyTranscript]:
        held_out = self.comparison_transcripts(self.main_comparison) if self.main_comparison else ()
        return chain(held_out, self.search_transcripts() if self.audits.stored or self.experiment.audits else ())

    def experiment_of(self, comparison: Comparison | None) -> Experiment:
        return self.plans[comparison.number].experiment if comparison else self.experiment

    @property
    def tally(self) -> Tally:
        parts = [part.tally for part in (*self.generations, self.result, self.check) if part]
        return sum(parts if self.setup.searches else [one.tally for one in self.comparisons], Tally())

    def search_transcripts(self) -> Iterator[AnyTranscript]:
        """The transcripts of the search and the race."""
        stages = [generation_stage(number) for number in range(len(self.generations))]
        for stage in [*stages, *(self.result.race_stages if self.result else ())]:
            yield from self.audits.rate(self.folder.stage(stage), self.experiment)

    def transcripts(self) -> Iterator[AnyTranscript]:
        self.require_whole()
        yield from self.search_transcripts()
        for comparison in filter(None, [self.check]) if self.setup.searches else self.comparisons:
            yield from self.comparison_transcripts(comparison)

    def parts(self) -> Iterator[Part]:
        self.require_whole()
        yield "search", self.experiment, self.search_transcripts()
        for one in self.comparisons:
            yield one.name, self.plans[one.number].experiment, self.comparison_transcripts(one)

    def scored_parts(self) -> Iterator[Part]:
        """With every reward that is known. A chosen comparison comes alone."""
        names = {one.name: one for one in self.comparisons}
        for name, experiment, played in self.parts():
            comparison = names.get(name)
            if self.chosen is None or comparison == self.main_comparison:
                code = self.plans[comparison.number].code if comparison else self.setup.code
                unchanged = partial(self._has_same_objective, experiment.objective, code)
                yield name, experiment, restore_rewards(played, experiment, self.folder, unchanged)

    def _has_same_objective(self, name: str, code: Mapping[str, str]) -> bool:
        is_the_runs = name == self.experiment.objective and code.get(name) == self.setup.code.get(name)
        edited, means = code.get(name) != code_digest(name), generation_means(self.folder, self.experiment)
        return not gives_other_rewards(means, edited=edited) if is_the_runs and means else not edited

    def comparison_transcripts(self, comparison: Comparison) -> Iterator[AnyTranscript]:
        return self.audits.rate(self.stored_transcripts(comparison), self.plans[comparison.number].experiment)

    def stored_transcripts(self, comparison: Comparison) -> Iterator[AnyTranscript]:
        """With no rating added. The code checks take longer than the reading does."""
        return self.folder.comparisons.transcripts(comparison.number, self.plans[comparison.number])

    def summary(self) -> dict[str, Any]:
        experiment = self.experiment
        return {
            "status": self.status.status,
            "reason": self.status.reason,
            "method": experiment.search.method,
            "source": self.setup.source,
            "role": experiment.role,
            "objective": experiment.objective,
            "domain": asdict(experiment.full_domain),
            "currency": experiment.currency,
            "language": experiment.language,
            "buyer": experiment.buyer.label,
            "sellers": list(experiment.seller_mix()),
            **self.tally.model_dump(),
            **self.spend.summary(),
            "generations": [one.figures() | {"measures": one.measures} for one in self.generations],
            "race": [finalist.model_dump() for finalist in self.result.finalists] if self.result else [],
            "best": self.best and self.best.summary(),
            "front": [policy.model_dump(mode="json") for policy in self.result.front] if self.result else [],
            "best_seller": self.result and self.result.rival and self.result.rival.model_dump(mode="json"),
            "ending": asdict(self.ending) if self.ending else None,
            "earlier": self.earlier and self.earlier.summary(),
            **self.learned.summary(),
            "wordings": self.wordings.summary(self.learned.wordings, self.chosen_wordings),
            "holdout": self.check and self.check.summary(),
            "comparisons": [one.summary() for one in self._current if not one.is_check],
            "expression": self.expression and self.expression.summary(),
            "looks": len(self.comparisons),
        }
