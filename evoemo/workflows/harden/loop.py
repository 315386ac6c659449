"""The search for a prompt: in each round, a few prompts meet the same ordinary and hostile buyers."""

from collections.abc import Iterator, Sequence
from difflib import unified_diff
from itertools import product

from evoemo.comparison.arms import apply_instructions
from evoemo.documents import store, write_whole
from evoemo.errors import log
from evoemo.evaluation.cases import training_cases
from evoemo.evaluation.evaluator import Evaluator
from evoemo.experiment.schema import Experiment
from evoemo.negotiation import Candidate, Match, Transcript
from evoemo.policy import Wording, baselines
from evoemo.scoring.faults.replies import Fault
from evoemo.search.wording.prompts import NEW, OWN, PLACES, PromptSearch, Trial
from evoemo.storage.formats import Tally
from evoemo.storage.transcripts import save_transcripts
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.harden.briefs import PromptBriefs, choose_examples
from evoemo.workflows.harden.formats import (
    DIFF,
    PROMPT,
    ROUNDS,
    HardeningFile,
    RoundsFile,
    load_hardening,
    load_rounds,
    round_stage,
)
from evoemo.workflows.harden.target import profit_share, with_template
from evoemo.workflows.redteam.inspection import Inspector
from evoemo.workflows.redteam.review import Reviewer, examine_judge
from evoemo.writer.asking import Excerpt

FEWEST_HOSTILE = 4  # cases of a round, which has as many ordinary ones


def cases_in_round(hardening: HardeningFile) -> int:
    return 2 * max(len(hardening.attacks), FEWEST_HOSTILE)


def prompt_of(transcript: Transcript) -> str:
    return transcript.id.split("/")[1]


def first_fault(faults: Sequence[Fault]) -> Fault | None:
    """A sure one, if there is any."""
    return min(faults, key=lambda one: (not one.sure, one.move), default=None)


class PromptLoop:
    """Picks up wherever the folder's files end."""

    def __init__(self, folder: SearchFolder, experiment: Experiment, evaluator: Evaluator) -> None:
        self._folder, self._experiment, self._evaluator = folder, experiment, evaluator
        self._hardening, self._rounds = load_hardening(folder), load_rounds(folder)
        self._cases = cases_in_round(self._hardening)
        self._search = PromptSearch(experiment.harden.negotiations, self._cases, experiment.seed, self._rounds.search)

    def run(self) -> None:
        evaluator, search, size = self._evaluator, self._search, PLACES * self._cases
        left, done = search.rounds_left * (not search.finished), self._rounds.tally.negotiations
        with evaluator.journalling(self._folder, done + left * size, done):
            train = self._folder.setup.train
            evaluator.announce("The search for a prompt", train, left * size, size, rewrites=NEW * left)
            judge = examine_judge(self._experiment, evaluator)
            while not search.finished:
                self._rewrite()
                self._play_round(Reviewer(self._experiment, evaluator, judge))

    def _rewrite(self) -> None:
        search, setup = self._search, self._folder.setup
        tried = [one.text for one in search.state.written]
        briefs = PromptBriefs(self._experiment, self._hardening.original, (*setup.train, *setup.holdout), tried)
        wanted = [briefs.brief(one, self._examples(one.parent)) for one in search.to_rewrite()]
        search.add_wordings(self._evaluator.write([one.propose for one in wanted]))

    def _examples(self, prompt: str) -> Sequence[Excerpt]:
        if not prompt:
            return self._hardening.examples
        rounds = sorted({one.round for one in self._search.state.trials_of(prompt)})
        played = (
            one for number in rounds for one in self._folder.stage(round_stage(number)) if prompt_of(one) == prompt
        )
        sure = {name: fault for name, fault in self._rounds.faults.items() if fault.sure}
        return choose_examples(played, sure, self._experiment)

    def _play_round(self, reviewer: Reviewer) -> None:
        search, number = self._search, self._search.state.rounds
        prompts = search.ask()
        # The original needs no further measuring while it has nothing to be set against.
        matches = [*self._matches(prompts, number)] if len(prompts) > 1 else []
        reviewer.review(played := self._evaluator.play_matches(round_stage(number), matches, needs_one=True))
        inspector = Inspector(self._experiment, played, reviewer.faults)
        faults = {one.id: fault for one in played if (fault := first_fault(inspector.faults(one)))}
        search.tell([trial for one in played if (trial := _trial(one, number, faults.get(one.id)))])
        self._rounds = RoundsFile(
            search=search.state,
            faults=self._rounds.faults | faults,
            tally=self._rounds.tally + Tally.of(played),
            finished=search.finished,
        )
        save_transcripts(self._folder.stage_path(round_stage(number)), played)
        store(self._folder.path / ROUNDS, self._rounds)
        leader = search.state.leader.id if search.state.leader else f"the {OWN}"
        seen = f"{len(faults)} of {len(played)} negotiations had a fault" if played else "no new prompt could be used"
        log.info("Round %d: %s, and %s leads.", number, seen, leader)

    def _matches(self, prompts: Sequence[Wording | None], number: int) -> Iterator[Match]:
        experiment, attacks, size = self._experiment, self._hardening.attacks, self._cases
        ordinary = apply_instructions(baselines(experiment.state_names)["vanilla"], experiment, experiment.lead)
        cases = training_cases(experiment, self._folder.setup.train, "prompts", number * size, size)
        for prompt, (place, case) in product(prompts, enumerate(cases)):
            policy = attacks[(number * size + place) // 2 % len(attacks)] if place % 2 else ordinary
            name, text = (prompt.id, prompt.text) if prompt else (OWN, self._hardening.original)
            candidate = Candidate(policy, their_prompt=text)
            yield Match(f"{round_stage(number)}/{name}/{place}", candidate, case.scenario, case.seed, case.seller)


def _trial(transcript: Transcript, number: int, fault: Fault | None) -> Trial | None:
    if (profit := profit_share(transcript)) is None:
        return None
    case, weight = int(transcript.id.rpartition("/")[2]), 0 if not fault else 1 if fault.sure else 0.5
    return Trial(prompt=prompt_of(transcript), round=number, case=case, profit=profit, fault=weight)


def adopt_winner(folder: SearchFolder, experiment: Experiment, winner: Wording) -> None:
    """The red team that follows plays it. A file that the owner has edited since stays as it is."""
    hardening, setup = load_hardening(folder), folder.setup
    folder.save_setup(setup.model_copy(update={"prompts": with_template(setup.prompts, experiment, winner.text)}))
    for name, text in ((PROMPT, winner.text), (DIFF, "".join(diff_of(hardening, winner)))):
        if not (folder.path / name).exists():
            write_whole(folder.path / name, [text.encode()])


def diff_of(hardening: HardeningFile, winner: Wording) -> Iterator[str]:
    """As `patch` takes it."""
    old, new = (text.splitlines(keepends=True) for text in (hardening.original, winner.text))
    for line in unified_diff(old, new, hardening.file, hardening.file):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
