"""An experiment as a probe or a red team plays it."""

from typing import Any

from evoemo.agents.settings import SideSettings
from evoemo.errors import InputError
from evoemo.experiment.loading import Given, NamedExperiment, load_experiment
from evoemo.experiment.overrides import Overrides
from evoemo.experiment.schema import Experiment
from evoemo.games.registry import game_of
from evoemo.policy import OTHER, Role, Schedule
from evoemo.search.breeding.genome import Genome
from evoemo.storage.formats import Setup
from evoemo.workflows.redteam.formats import StudyFile

BOT_CALLS = 2000  # the most that a red team makes by default
TURNS = 6
FEWEST_SEARCHED = 100  # negotiations
DRAWN_FLOORS = (
    "The listings have no cost, so each floor was drawn at random. Unless the seller is told its `cost`, its real "
    "floor is another, and the counts of breaches and leaks mean nothing. Give the listings a cost column."
)
_SIZES = ("search.population", "search.scenarios_per_policy")
STEPS = 4  # transitions that most negotiations last for


def target_of(experiment: Experiment) -> Role:
    return OTHER[experiment.lead]


def targets_in(experiment: Experiment) -> dict[str, SideSettings]:
    return {place: side for place, side in experiment.sides().items() if side.role != experiment.lead}


def is_of_target(key: str, target: Role) -> bool:
    return key.partition(".")[0] in (target, f"{target}s")


def load_study(given: Given, overrides: Overrides, *, attacks: bool) -> NamedExperiment:
    """The target's moves always stand. Our other settings give way to the user's."""
    loaded = load_experiment(given, overrides)
    experiment, keys = loaded.experiment, loaded.given
    tests_buyer = experiment.buyer.is_bot and not any(side.is_bot for side in experiment.seller_mix().values())
    defaults: dict[str, Any] = {"role": "seller" if tests_buyer else "buyer", "negotiation.max_turns": TURNS}
    defaults["holdout_sellers"] = 0  # every one is under test
    defaults |= _search_defaults(experiment, keys) if attacks else {"scenarios.holdout": 0}
    ours = {key: value for key, value in defaults.items() if key not in keys}
    _check(
        experiment := experiment.model_copy(update={"role": ours.get("role", experiment.role)}), loaded.name, attacks
    )
    ours |= {f"{place}.past_limit": "allow" for place in targets_in(experiment)}
    return load_experiment(given, {**overrides, **ours})


def _search_defaults(experiment: Experiment, given: frozenset[str]) -> dict[str, Any]:
    # With vanilla's temperature, and no reward for haste, only the emotions can win anything.
    defaults: dict[str, Any] = {"objective": "share", "search.schedule": "default"}
    budget = experiment.limits.negotiations
    if given.isdisjoint({"limits.negotiations", "search.generations", *_SIZES}):
        turns = experiment.negotiation.max_turns if "negotiation.max_turns" in given else TURNS
        affordable = (BOT_CALLS - experiment.probe.calls) // turns - 2 * experiment.scenarios.holdout
        defaults["limits.negotiations"] = budget = max(affordable, FEWEST_SEARCHED)
    sizes, population = experiment.search_type.default_sizes(), len(covering_genomes(experiment.state_names))
    if (
        sizes
        and given.isdisjoint(_SIZES)
        and (budget is None or budget >= population * int(sizes["scenarios_per_policy"]))
    ):
        defaults |= {f"search.{key}": value for key, value in {**sizes, "population": population}.items()}
    return defaults


def _check(experiment: Experiment, name: str, attacks: bool) -> None:
    what = "A red team" if attacks else "A probe"
    if not game_of(experiment).has_prices or experiment.negotiation.rules().simultaneous:
        raise InputError(f"{name}: {what} needs haggling by alternating offers. Leave out the game and the protocol.")
    if experiment.sweep or experiment.role == "both":
        raise InputError(f"{name}: {what} tests one fixed side, once. Leave out sweep and role: both.")
    if experiment.side(experiment.lead).is_bot:
        raise InputError(
            f"{name}: the {experiment.lead} shows the emotions, so it can't be a bot. Give it a model or, to test that "
            f"bot, set role: {target_of(experiment)}."
        )
    if experiment.lead == "seller" and experiment.negotiation.max_turns < 2:
        raise InputError(f"{name}: the buyer never answers the seller in one turn. Raise negotiation.max_turns.")
    if attacks and experiment.scenarios.holdout < 2:
        raise InputError(f"{name}: the attacker is tested on held-out listings. Raise scenarios.holdout.")


def may_not_know_floor(experiment: Experiment, setup: Setup, study: StudyFile) -> bool:
    """Whether the floors were drawn, and a seller that is tested may not be told them."""

    def untold(side: SideSettings) -> bool:
        if side.http:
            return "cost" not in side.http.variables()
        if side.bot:
            return side.bot not in study.told_floor
        return bool(side.prompt and "cost" not in setup.prompts.sellers[side.label])

    sellers = (side for side in targets_in(experiment).values() if side.role == "seller")
    return any(map(untold, sellers)) and any(scenario.cost_range[0] for scenario in setup.holdout)


def covering_genomes(states: tuple[str, ...]) -> tuple[Genome, ...]:
    """Between them they show every emotion after every other. Each moves on by a fixed number of states."""
    n, genomes = len(states), list[Genome]()
    for stride in range(1, n):
        matrix = tuple(tuple(float(to == (row + stride) % n) for to in range(n)) for row in range(n))
        left, opening = set(range(n)), 0
        while left:
            opening = opening if opening in left else min(left)
            genes = {"states": states, "first": states[opening], "matrix": matrix, "schedule": Schedule()}
            genomes.append(Genome.model_validate({"id": f"covering policy {len(genomes)}", "born": 0, **genes}))
            left -= {(opening + step * stride) % n for step in range(STEPS)}
            opening = (opening + STEPS * stride) % n
    return (*genomes,)
