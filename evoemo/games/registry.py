"""Every game, by the name that `game` takes."""

from evoemo.games.chips.game import ChipGame
from evoemo.games.game import Game
from evoemo.games.haggling.game import Haggling
from evoemo.games.settings import GameSettings

GAMES: dict[str, type[Game]] = {"haggling": Haggling, "chips": ChipGame}


def game_of(settings: GameSettings) -> Game:
    return GAMES[settings.game](settings)
