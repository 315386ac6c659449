"""What a negotiation will cost, worked out without a call, and what keeps other calls under the cap."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from statistics import fmean

from evoemo.agents.prompts.templates import Prompts
from evoemo.errors import InputError
from evoemo.evaluation.tasks import Task, TaskRunner
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sections import WRITER
from evoemo.games.registry import game_of
from evoemo.market import BaseScenario
from evoemo.market.substitutes import Embed
from evoemo.models import CALIBRATION, DEFAULT_MAX_TOKENS, CallBudget, Entry, Journal, ModelSettings, Reply, Request
from evoemo.models.backends.registry import backend_of
from evoemo.models.embeddings import Embedder
from evoemo.negotiation import Candidate, Match
from evoemo.policy import baselines

ASSUMED_TURNS = 5
SAMPLED = 10  # scenarios or transcripts
OUTPUT_TOKENS = 50
RULING_TOKENS = 15  # a mediator answers with a word and a price
VERDICT_TOKENS = 150
BRIEF_CHARACTERS, REWRITE_TOKENS = 5000, 200  # what a writer is sent, and answers
CHARACTERS_PER_TOKEN = 4
RANGE = 3  # replies and thinking may be this many times shorter or longer
UNKNOWN_THINKING = 2000  # at the top of the range, for a model of which nothing is known
_VERDICT = '{"buyer": {"honesty": 3}, "seller": {"honesty": 3}}'


@dataclass(frozen=True)
class NegotiationCost:
    calls: float
    dollars: float | None
    dollars_low: float | None
    dollars_high: float | None
    worst_dollars: float
    priced: float  # the likely cost of the models whose price is known


@dataclass
class RequestRecorder:
    """In place of a model."""

    answer: str
    requests: list[Request] = field(default_factory=list)

    def __call__(self, address: str, request: Request) -> Reply:
        self.requests += [] if address == CALIBRATION else [request]
        return Reply(" this." if request.remark else self.answer, scores=(0.0,) * len(request.options))


def _dry_run(experiment: Experiment, prompts: Prompts, task: Task) -> list[tuple[str, Request]]:
    """The real requests of an audit, or of a negotiation in which both sides hold their price, and who each goes to."""
    answers = {place: game_of(experiment).sample_reply(place, task.scenario) for place in experiment.models()}
    models = {place: RequestRecorder(answer) for place, answer in (answers | {"honesty.judge": _VERDICT}).items()}
    TaskRunner(experiment, prompts, models).run(task)
    return [(place, request) for place, model in models.items() for request in model.requests]


def _for_dry_run(experiment: Experiment, turns: int) -> Experiment:
    """The simulator stands in for a user's own agent, which could make calls of its own."""
    buyer, seller, *mix = (
        side.model_copy(update={"agent": None, "model": "simulated"}) if side.agent else side
        for side in (experiment.buyer, experiment.seller, *experiment.seller_mix().values())
    )
    short = experiment.negotiation.model_copy(update={"max_turns": min(turns, experiment.negotiation.max_turns)})
    sides = {"buyer": buyer, "seller": seller, "sellers": tuple(mix) if experiment.sellers else ()}
    return experiment.model_copy(update=sides | {"negotiation": short})


def negotiation_cost(
    experiment: Experiment, prompts: Prompts, scenarios: Sequence[BaseScenario], turns: int = ASSUMED_TURNS
) -> NegotiationCost:
    experiment, uniform = _for_dry_run(experiment, turns), Candidate(baselines(experiment.state_names)["uniform"])
    cases = product(scenarios[:SAMPLED], experiment.seller_mix())
    return task_cost(experiment, prompts, [Match("estimate/0/0", uniform, one, 0, seller) for one, seller in cases])


def task_cost(experiment: Experiment, prompts: Prompts, tasks: Sequence[Task]) -> NegotiationCost:
    """The mean of these."""
    return requests_cost(experiment, [_dry_run(experiment, prompts, task) for task in tasks])


def rewrite_cost(experiment: Experiment) -> NegotiationCost:
    """Of one call to the writer."""
    return requests_cost(experiment, [[(WRITER, Request((("user", "x" * BRIEF_CHARACTERS),)))]])


def requests_cost(experiment: Experiment, tasks: Sequence[Sequence[tuple[str, Request]]]) -> NegotiationCost:
    """The mean of some tasks, each given by its requests and who they go to."""
    called = {place for requests in tasks for place, _ in requests}
    models = experiment.chat_models() if WRITER in called else experiment.models()
    prices = {place: backend_of(model).price() for place, model in models.items()}
    usual = defaultdict(lambda: OUTPUT_TOKENS, {"negotiation.mediator": RULING_TOKENS, "honesty.judge": VERDICT_TOKENS})
    usual[WRITER] = REWRITE_TOKENS
    lengths = {place: _reply_lengths(model, usual[place]) for place, model in models.items()}
    most = {place: model.max_tokens or DEFAULT_MAX_TOKENS for place, model in models.items()}
    calls, dollars, worst = [], [], []
    for requests in tasks:
        priced = [(price, place, request) for place, request in requests if (price := prices[place])]
        calls.append(len(requests))
        prompt = sum(price.of(_input_tokens(request), 0) for price, _, request in priced)
        dollars.append([prompt + sum(price.of(0, lengths[at][n]) for price, at, _ in priced) for n in range(3)])
        worst.append(sum(price.of(request.most_input_tokens(), most[place]) for price, place, request in priced))
    likely, low, high = (fmean(column) if all(prices.values()) else None for column in zip(*dollars, strict=True))
    return NegotiationCost(fmean(calls), likely, low, high, max(worst), fmean(row[0] for row in dollars))


def _reply_lengths(model: ModelSettings, answer: int) -> list[float]:
    """In tokens, with thinking: the likely one, and the two ends of the range."""
    thinking = backend_of(model).thinking_tokens()
    likely = answer + (thinking or 0)
    lengths = (likely, likely / RANGE, likely * RANGE + UNKNOWN_THINKING * (thinking is None))
    return [min(length, model.max_tokens or length) for length in lengths]


def _input_tokens(request: Request) -> float:
    return sum(len(content) / CHARACTERS_PER_TOKEN + 4 for _, content in request.messages)


def worst_negotiation_cost(experiment: Experiment, prompts: Prompts) -> float:
    """The cost of one that lasts all its turns, with every reply at its token limit."""
    scenario = game_of(experiment).longest_scenario()
    return negotiation_cost(experiment, prompts, [scenario], experiment.negotiation.max_turns).worst_dollars


def check_prices(experiment: Experiment) -> None:
    if experiment.limits.dollars is not None and experiment.limits.unpriced == "refuse":
        for place, model in unpriced_models(experiment).items():
            raise InputError(
                f"limits.dollars can't be kept: the price of {model} is unknown. Give it in dollars per million "
                f"tokens, as {place}.price: {{input: 0.25, output: 2.0}}. Or cap only the other models, with "
                "limits.unpriced: allow."
            )


def unpriced_models(experiment: Experiment) -> dict[str, str]:
    return {place: one.model for place, one in experiment.all_models().items() if backend_of(one).price() is None}


def open_embedder(experiment: Experiment, past: Iterable[Entry], paid: list[Entry]) -> Embed:
    """Its calls count against the cap beside those in `past`. They are added to `paid`, for the run's journal."""
    check_prices(experiment)

    def note(entry: Entry) -> None:
        paid.append(replace(entry, reply=entry.reply and replace(entry.reply, scores=())))

    journal, limits = Journal((), note), experiment.limits
    for entry in past if experiment.market.has_substitutes else ():
        journal.spend.count(entry)
    return Embedder(experiment.market.embedding, CallBudget(journal, limits.dollars, 1), limits.timeout, limits.outage)
