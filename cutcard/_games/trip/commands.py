"""The command `trip`."""

import typer

from cutcard._commands.question import Question, add_question


def register(app: typer.Typer) -> None:
    add_question(app, "trip", TripQuestion)


class TripQuestion(Question):
    """Any repeated bet, such as a coin or roulette: the best stakes, and the chance of ruin.

    For a 60% coin: cutcard trip --chances 0.6,0.4 --rounds 300 --bankroll 25 --cap 250
    """
