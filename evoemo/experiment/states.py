"""Whether an experiment's sides can play its states. One that can't is never left to play a state as neutral."""

import re
from collections.abc import Iterator
from typing import get_args

from evoemo.agents.settings import BuyerSettings, BuyerSimulator, SellerSettings, SellerSimulator
from evoemo.experiment.schema import Experiment
from evoemo.games.registry import GAMES
from evoemo.negotiation import Strategy
from evoemo.policy import Emotion, baselines
from evoemo.policy.states import KNOWN_STATES
from evoemo.text import join_names, one_line

# The names of other arms, and of other rows of a result.
_TAKEN = {"vanilla", "uniform", "evolved", "neither evolved", "training", "probe", "attacker", "any emotion"}
_TAKEN |= {*get_args(Strategy), *(variant for game in GAMES.values() for variant in game.variants)} - {"plain"}
_OF_A_POLICY = re.compile(r"g\d+-\d+|old .*|covering policy \d+")
Side = BuyerSettings | SellerSettings


def state_conflicts(experiment: Experiment) -> Iterator[str]:
    names, table = experiment.state_names, experiment.state_table
    for name in (name for name in names if name in _TAKEN or _OF_A_POLICY.fullmatch(name)):
        yield f"states: {name} is what results call something else. Rename that state."
    for name in set(experiment.compare.baselines or ()) - baselines(names).keys():
        choices = ", ".join(baselines(names))
        yield f"compare.baselines has no {one_line(name, 40)!r}. Choose from {choices}, or use compare.strategies."
    for place, side in _sides(experiment).items():
        for key, unknown in (
            ("instructions", side.instructions.keys() - {*names}),
            ("simulator", side.simulator.named_states() - {*names, *KNOWN_STATES}),
        ):
            if unknown:
                name = one_line(min(unknown), 40)
                yield f"{place}.{key} has {name!r}, which is no state. The states are {', '.join(names)}."
    for place, side in _sides(experiment).items():
        others = [other for other in _sides(experiment).values() if other.role != side.role]
        if side.role in experiment.roles:
            if side.style == "menu" and (lacking := [name for name in names if not table[name].starts]):
                yield (
                    f"The {place} plays from a menu, which has no words for {join_names(lacking)}. Give each a few "
                    f'opening words, as in {lacking[0]}: {{instruction: "…", starts: ["I really think"]}}, or use a '
                    "model that chats."
                )
            wordless = [name for name in names if not table[name].remark]
            if _simulates(side) and not all(map(_simulates, others)) and wordless:
                yield (
                    f"The {place} is simulated, and has no words for {join_names(wordless)}. Give each a sentence, as "
                    f'in {wordless[0]}: {{instruction: "…", remark: "…"}}, or use a model that chats.'
                )
        if (unliked := _without_likes(experiment, side)) and not _has_own_likes(side, names):
            yield (
                f"The {place} is simulated, and has no likes for {join_names(unliked)}. Give each a number in "
                f"{place}.simulator.likes, as in {{{unliked[0]}: 0.5}}, or use a language model."
            )


def state_cautions(experiment: Experiment) -> Iterator[str]:
    """Likes that a user gave may leave a state out. With the seven emotions, that has always meant 0."""
    for place, side in _sides(experiment).items():
        if experiment.states != "ekman" and (unliked := _without_likes(experiment, side)):
            yield f"{place}.simulator.likes leaves out {join_names(unliked)}, so it gives those no goodwill."


def _sides(experiment: Experiment) -> dict[str, Side]:
    return {"buyer": experiment.buyer, **experiment.seller_places()}


def _simulates(side: Side) -> bool:
    return side.is_simulated and not side.is_own


def _without_likes(experiment: Experiment, side: Side) -> list[str]:
    """The states that a simulated side faces, and has no number for."""
    faces = any(role != side.role for role in experiment.roles)
    if not (faces and _simulates(side)) or getattr(side.simulator, "ignore_emotion", False):
        return []
    return [name for name in experiment.state_names if name not in {Emotion.NEUTRAL, *side.simulator.named_states()}]


def _has_own_likes(side: Side, names: tuple[str, ...]) -> bool:
    usual = SellerSimulator() if side.role == "seller" else BuyerSimulator()
    likes = side.simulator.likes
    return likes != usual.likes and (not likes or not side.simulator.named_states().isdisjoint(names))
