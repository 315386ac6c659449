"""What fine-tuning learns from: people's dialogues, a run's best negotiations, rated ones, or the simulator's."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from evoemo.agents.chat.compact import compact_chat, write_line
from evoemo.agents.prompts.templates import Prompts, SystemPrompt
from evoemo.agents.settings import BuyerSettings, SellerSettings
from evoemo.errors import InputError, log
from evoemo.evaluation.cases import training_cases
from evoemo.evaluation.tasks import TaskRunner
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sections import TRAINING_DATA, HonestySettings
from evoemo.experiment.sources import read_prompts
from evoemo.market import Scenario
from evoemo.market.dialogues import CorpusDialogue
from evoemo.market.sources import CORPUS, NAMED
from evoemo.negotiation import Candidate, Transcript
from evoemo.negotiation.protocols.alternating import Alternating
from evoemo.negotiation.protocols.protocol import NegotiationProtocol
from evoemo.negotiation.replay import views_in
from evoemo.policy import Role, baselines
from evoemo.scoring.honesty.judges import add_audit
from evoemo.scoring.honesty.scale import known_honesty
from evoemo.storage.formats import Setup
from evoemo.workflows.evolve.preferences import read_ratings
from evoemo.workflows.evolve.reader import RunReader
from evoemo.workflows.train.folder import TrainingExample
from evoemo.workflows.train.people import negotiations_of
from evoemo.workflows.train.sides import settings_of

MOST_SIMULATED = 5000
Side = tuple[Transcript, Role]


def source_run(experiment: Experiment) -> RunReader | None:
    data = settings_of(experiment).data
    if data in TRAINING_DATA:
        return None
    if not Path(data).exists():
        raise InputError(f"train.data: {data} does not exist. Give {', '.join(TRAINING_DATA)} or a run's folder.")
    if not (run := RunReader(data)).game.has_prices:
        raise InputError(f"train.data: {data} played the {run.game.name}. Give a run of haggling.")
    run.require_whole()
    return run


def collect_examples(
    experiment: Experiment, setup: Setup, run: RunReader | None, dialogues: Sequence[CorpusDialogue], imports: bool
) -> tuple[str, tuple[TrainingExample, ...]]:
    """Where they are from, in words, and the examples. None is about a held-out listing."""
    settings, roles, held_out = settings_of(experiment), experiment.roles, {one.id for one in setup.holdout}
    if run:
        held_out |= {one.id for plan in run.plans.values() for one in plan.scenarios} | {
            s.id for s in run.setup.holdout
        }
        rules, name = run.experiment.negotiation.rules(), run.folder.path.name
        if settings.ratings:
            data, sides = f"negotiations of {name} that a person preferred", _preferred(run, settings.ratings, roles)
        else:
            data = f"the best negotiations of {name} by {experiment.objective}"
            sides = _best([*run.search_transcripts()], experiment, imports)
    elif settings.data == "corpus" and dialogues:
        source = CORPUS if experiment.listings in NAMED else setup.source
        data, rules = f"people's dialogues in {source}", Alternating(Alternating.max_turns)
        sides = [(one, role) for one in negotiations_of(dialogues, experiment.scenario_settings()) for role in roles]
    else:
        if settings.data == "corpus":
            log.warning("There are no dialogues between people, so the model learns from the simulator's.")
        data, rules = "simulated negotiations", experiment.negotiation.rules()
        sides = [(one, role) for one in _simulated(experiment, setup.train) for role in roles]
    free = [(one, role) for one, role in sides if one.scenario.id not in held_out]
    kept = [side for side in free if _is_honest(*side, experiment.honesty.minimum)]
    if not (examples := (*_examples(kept, experiment, setup.prompts, rules),)):
        raise InputError(
            f"There is nothing to learn from in {data}. Of {len(sides)} negotiations, {len(sides) - len(free)} are "
            f"about held-out listings, and {len(free) - len(kept)} are below honesty.minimum. Give other train.data."
        )
    return data, examples


def _best(transcripts: Sequence[Transcript], experiment: Experiment, imports: bool) -> list[Side]:
    """The best deals of each listing, so that easy listings don't crowd out the rest. An estimate `imports` nothing."""
    scorer = experiment.scorer(afresh=True) if imports else experiment.stored_scorer()
    settings = settings_of(experiment)
    groups: dict[tuple[str, Role], list[tuple[float, Transcript]]] = defaultdict(list)
    for one in transcripts:
        for role in experiment.roles:
            if (scores := scorer.for_side(one, role)) and _is_honest(one, role, experiment.honesty.minimum):
                groups[one.scenario.id, role].append((scores["reward"], one))
    return [
        (one, role)
        for (_, role), scored in groups.items()
        for _, one in sorted(scored, key=lambda pair: -pair[0])[: math.ceil(settings.top * len(scored))]
        if one.outcome == "deal"
    ]


def _preferred(run: RunReader, ratings: str, roles: Collection[Role]) -> list[Side]:
    if "seller" in roles:
        raise InputError("train.ratings say what a buyer prefers. Set role: buyer.")
    return [(a if win else b, "buyer") for a, b, win in read_ratings(run, Path(ratings)) if win != 0.5]


def _simulated(experiment: Experiment, scenarios: Sequence[Scenario]) -> Iterator[Transcript]:
    settings = settings_of(experiment)
    simulators = {
        "buyer": BuyerSettings(model="simulated", simulator=experiment.buyer.simulator),
        "seller": SellerSettings(model="simulated", simulator=experiment.seller.simulator),
        "negotiation": experiment.negotiation.model_copy(update={"mediator": None}),
    }
    simulated = experiment.model_copy(update=simulators | {"sellers": (), "honesty": HonestySettings()})
    runner = TaskRunner(simulated, read_prompts(simulated), {})
    emotions = Candidate(baselines(experiment.state_names)["uniform"])
    cases = training_cases(simulated, scenarios, "examples", 0, min(settings.steps * settings.batch, MOST_SIMULATED))
    return (runner.run(case.match("simulated", emotions, number)) for number, case in enumerate(cases))


def _is_honest(transcript: Transcript, role: Role, minimum: float | None) -> bool:
    """By its own audit, or else by the code checks."""
    if minimum is None:
        return True
    audit = transcript.audit or add_audit(transcript, None).audit
    honesty = known_honesty(audit.of(role)) if audit else None
    return honesty is None or honesty >= minimum


def _examples(
    sides: Iterable[Side], experiment: Experiment, prompts: Prompts, rules: NegotiationProtocol
) -> Iterator[TrainingExample]:
    """No prompt names an emotion, so a policy's emotions have to go into the weights. Each ends before a lost round."""
    seller = next(iter(experiment.seller_mix().values()))
    system: dict[Role, SystemPrompt] = {
        "buyer": SystemPrompt(prompts.buyer, prompts.builtin),
        "seller": SystemPrompt(prompts.sellers[seller.label], prompts.builtin, seller.persona),
    }
    for transcript, role in sides:
        last = None
        for view, move in views_in(transcript, role, rules):
            if move is None or move.action == "pass":
                break
            last = view, move
        if last:
            chat = (*compact_chat(last[0], system[role]), ("assistant", write_line(last[1], last[0])))
            yield TrainingExample(listing=transcript.scenario.id, messages=chat)
