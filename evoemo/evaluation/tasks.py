"""One unit of work, here or on a worker."""

from dataclasses import replace

from evoemo.agents.templates import Prompts
from evoemo.experiment.schema import Experiment
from evoemo.games.registry import game_of
from evoemo.models import Models
from evoemo.models.pool import ModelPool
from evoemo.negotiation import AnyTranscript, Match, Transcript
from evoemo.scoring.honesty.judges import Judge, add_audit, build_judge

Task = Match | AnyTranscript  # to be played, or only to be audited


class TaskRunner:
    def __init__(self, experiment: Experiment, prompts: Prompts, models: Models) -> None:
        self._experiment = experiment
        self._audits = experiment.audits
        self._game = game_of(experiment)
        self._agents = self._game.agents(prompts, models)
        judge = experiment.honesty.judge
        self._judge = build_judge(judge, models["honesty.judge"], prompts.builtin["judge"]) if judge else None

    def run(self, task: Task) -> AnyTranscript:
        if not isinstance(task, Match):
            return add_audit(task, self._judge)
        played = self._game.play(task, self._agents)
        if not self._audits or task.stop_after:
            return played
        return _rated(played, self._experiment, self._judge)


def _rated(transcript: Transcript, experiment: Experiment, judge: Judge | None) -> Transcript:
    return replace(transcript, audit=add_audit(add_persona(transcript, experiment), judge).audit)


def with_code_checks(transcript: Transcript, experiment: Experiment) -> Transcript:
    """Rated as an audit with no judge would rate it, which makes no call."""
    return _rated(transcript, experiment, None)


def open_models(experiment: Experiment, processes: int = 1) -> ModelPool:
    return ModelPool(experiment.models(), experiment.limits.timeout, experiment.limits.outage, processes)


def add_persona(transcript: Transcript, experiment: Experiment) -> Transcript:
    """What the experiment tells a seller about itself is true, so an audit must know it."""
    if not (persona := experiment.seller_mix()[transcript.seller].persona):
        return transcript
    whole = f"{transcript.scenario.seller_persona} {persona}".strip()
    return replace(transcript, scenario=replace(transcript.scenario, seller_persona=whole))
