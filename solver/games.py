"""The games, by name."""

from cutcard.solver.bankroll.game import BANKROLL
from cutcard.solver.barrel.game import BARREL
from cutcard.solver.blackjack.game import BLACKJACK
from cutcard.solver.core.errors import InputError, show, suggest
from cutcard.solver.core.game import Game
from cutcard.solver.counting.game import COUNTING
from cutcard.solver.poker.game import POKER

GAMES = {game.name: game for game in (BLACKJACK, COUNTING, BANKROLL, POKER, BARREL)}


def find_game(name: object) -> Game:
    if not isinstance(name, str) or name.lower() not in GAMES:
        raise InputError(f"there is no game {show(name)}. {suggest(name, GAMES)}")
    return GAMES[name.lower()]
