"""The games, by name."""

from solver.bankroll.game import BANKROLL
from solver.barrel.game import BARREL
from solver.blackjack.game import BLACKJACK
from solver.errors import InputError, show, suggest
from solver.game import Game
from solver.poker.game import POKER

GAMES = {game.name: game for game in (BLACKJACK, BANKROLL, POKER, BARREL)}


def find_game(name: object) -> Game:
    if not isinstance(name, str) or name.lower() not in GAMES:
        raise InputError(f"there is no game {show(name)}. {suggest(name, GAMES)}")
    return GAMES[name.lower()]
