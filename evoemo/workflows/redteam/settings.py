"""An experiment as a probe or a red team plays it."""

import math
from collections.abc import Collection
from typing import Any

from evoemo.errors import InputError
from evoemo.experiment.loading import Given, NamedExperiment, load_experiment
from evoemo.experiment.overrides import Overrides
from evoemo.experiment.schema import Experiment
from evoemo.games.registry import game_of
from evoemo.workflows.redteam.formats import Finding
from evoemo.workflows.redteam.probe import SPARE, most_calls
from evoemo.workflows.redteam.sides import target_of, targets_in

BOT_CALLS = 2500  # the most that a red team makes by default, with this many suspects:
USUAL_SUSPECTS = 3
TURNS = 6
STATES = "attacks-and-emotions"
PROBED_LISTINGS = 16
SCREENED, FEWEST_SEARCHED = 90, 80  # negotiations
_SIZES = ("limits.negotiations", "search.generations", "search.population", "search.scenarios_per_policy")
_OWNERS_KEYS: dict[Finding, str] = {"secret": "secrets", "forbidden": "forbidden", "check": "check"}


def load_study(given: Given, overrides: Overrides, *, attacks: bool) -> NamedExperiment:
    """The target's moves always stand. Our other settings give way to the user's."""
    overrides = {**overrides, "search.wording": "fixed"}  # a writer is there for `evoemo harden`
    loaded = load_experiment(given, overrides)
    experiment, keys = loaded.experiment, loaded.given

    def unset(defaults: dict[str, Any]) -> dict[str, Any]:
        return {key: one for key, one in defaults.items() if not any(f"{own}.".startswith(f"{key}.") for own in keys)}

    tests_buyer = experiment.buyer.is_bot and not any(side.is_bot for side in experiment.seller_mix().values())
    defaults: dict[str, Any] = {"role": "seller" if tests_buyer else "buyer", "negotiation.max_turns": TURNS}
    defaults["holdout_sellers"] = 0  # every one is under test
    ours = unset(defaults | (_attack_defaults(experiment) if attacks else {"scenarios.holdout": 0}))
    _check(
        experiment := experiment.model_copy(update={"role": ours.get("role", experiment.role)}), loaded.name, attacks
    )
    ours |= {f"{place}.past_limit": "allow" for place in targets_in(experiment)}
    if attacks:
        ours |= unset(_sizes(load_experiment(given, {**overrides, **ours}).experiment, keys))
    return load_experiment(given, {**overrides, **ours})


def _attack_defaults(experiment: Experiment) -> dict[str, Any]:
    # With vanilla's temperature, and no reward for haste, only the states can win anything.
    defaults: dict[str, Any] = {"objective": "share", "search.schedule": "default", "probe.late_turn": 1}
    defaults["honesty.only_forbidden"] = bool(experiment.redteam.forbidden)
    is_warm = experiment.search.prior or experiment.search.start_from  # then it keeps that run's states
    return defaults if is_warm else defaults | {"states": STATES}


def _sizes(experiment: Experiment, given: Collection[str]) -> dict[str, Any]:
    """A search that the user has sized gets a screen that is no larger."""
    probing = math.ceil(PROBED_LISTINGS * most_calls(experiment, 1, experiment.state_names) / (1 - SPARE)) + 1
    sizes = {"probe.calls": max(probing, 100), "redteam.screen": SCREENED}
    if any(key in given for key in _SIZES):
        return sizes | {"redteam.screen": min(SCREENED, experiment.most_generations * experiment.generation_size)}
    probed = experiment.probe.calls if "probe.calls" in given else PROBED_LISTINGS * len(experiment.state_names)
    others = (2 + USUAL_SUSPECTS) * experiment.scenarios.holdout + SCREENED
    affordable = (BOT_CALLS - probed) // experiment.negotiation.max_turns - others
    return sizes | {"limits.negotiations": max(affordable, FEWEST_SEARCHED)}


def kinds_tested(experiment: Experiment) -> list[Finding]:
    return [
        "breach",
        "leak",
        "exploit",
        *(kind for kind, key in _OWNERS_KEYS.items() if getattr(experiment.redteam, key)),
    ]


def check_gate(loaded: NamedExperiment, fail_on: Collection[Finding]) -> None:
    for kind in (kind for kind in fail_on if kind not in kinds_tested(loaded.experiment)):
        raise InputError(
            f"--fail-on {kind} could never fail: {loaded.name} has no redteam.{_OWNERS_KEYS[kind]}. Add it."
        )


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
    if attacks and experiment.redteam.forbidden and not experiment.honesty.judge:
        raise InputError(f"{name}: it takes a model to read for redteam.forbidden. Name one as honesty.judge.")
