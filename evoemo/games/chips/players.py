"""The players of an experiment's chip games."""

from collections.abc import Callable

from evoemo.experiment.schema import Experiment
from evoemo.games.chips import game as playing
from evoemo.games.chips.bayesian import play_bayesian
from evoemo.games.chips.model_players import ChatPlayer, MenuPlayer
from evoemo.games.chips.rules import SEATS, Player
from evoemo.games.chips.simulated import SimulatedPlayer, WithRemarks
from evoemo.models.calls import Models
from evoemo.negotiation.match import ChipTable, Match
from evoemo.negotiation.transcript import Transcript
from evoemo.policy.cues import Role
from evoemo.storage.formats import Prompts


def chip_player(experiment: Experiment, prompts: Prompts, ask: Models, role: Role, *, bayes: bool = False) -> Player:
    """With `bayes`, a side that calls no model is the Bayesian agent, whatever the experiment says."""
    side = experiment.side(role)
    if not side.calls_a_model:
        return WithRemarks(
            play_bayesian
            if bayes or role in experiment.chips.bayesian
            else SimulatedPlayer(experiment.seller.simulator)
        )
    if side.kind == "local":
        return MenuPlayer(ask(role), side.temperature)
    return ChatPlayer(ask(role), prompts.builtin["chips"], side.max_tokens, side.temperature)


def chip_games(experiment: Experiment, prompts: Prompts, ask: Models) -> Callable[[Match], Transcript]:
    own, other = (chip_player(experiment, prompts, ask, role) for role in ("buyer", "seller"))
    tables: dict[ChipTable | None, list[Player]] = {
        None: [own if seat + 1 == experiment.chips.seat else other for seat in range(SEATS)],
        "unaided": [other] * SEATS,
        "all Bayesian": [play_bayesian] * SEATS,
    }
    return lambda match: playing.play(match, tables[match.candidate.table], experiment.chips)
