"""The answer to `cutcard bankroll`, in words or as JSON."""

import math
from typing import Any

import xarray

from cutcard._games.bankroll.commands import BankrollQuestion
from cutcard._games.bankroll.views import policy_grid, print_policy
from cutcard._results.frames import named
from cutcard._results.json_answers import as_dict, print_json
from cutcard._results.selection import with_case_axis
from cutcard._results.terminal import say
from cutcard.solver.bankroll.game import BANKROLL
from cutcard.solver.core.errors import InputError

# A larger deck's policy would not fit a screen, and takes far more memory than its value.
_MOST_OF_A_COLOUR = 52


def _has_policy(red: int, black: int) -> bool:
    return max(red, black) <= _MOST_OF_A_COLOUR


def answer(case: dict[str, Any], asked: BankrollQuestion) -> None:
    if asked.chances is not None:
        raise InputError(
            "bankroll is the game of betting on red and black cards. For a repeated bet with chances of your own, "
            "use trip, as in: cutcard trip --chances 0.6,0.4"
        )
    outputs = list(BANKROLL.default_outputs)
    if _has_policy(case.get("red", 0), case.get("black", 0)):
        outputs.append("policy")
    result = asked.solve("bankroll", case, outputs)
    if not asked.as_json:
        _print_answer(result, asked.wealth)
        return
    own = {}
    if _has_policy(result.red.item(), result.black.item()):
        grid, meaning = policy_grid(result, None)
        own["policy"] = {"meaning": f"by red and then black cards left: {meaning}, positive on red", "grid": grid}
    print_json(as_dict(result, own))


def _print_answer(result: xarray.Dataset, wealth: float | None) -> None:
    say(f"{result.red.item()} red, {result.black.item()} black; {result.objective.item()}: {result.value.item():.12g}")
    if result.objective != "stop":
        spread, ruin = math.sqrt(result.variance.item()), result.ruin_prob.item()
        say(
            f"Final wealth: mean {result['mean'].item():.12g}, standard deviation {spread:.6f}, "
            f"chance of ruin {ruin:.6g}"
        )
        colour = named(result.first_colour)
        say("First card: " + ("pass" if colour == "none" else f"{result.first_bet.item():.12g} on {colour}"))
    if _has_policy(result.red.item(), result.black.item()):
        say()
        print_policy(with_case_axis(result), wealth)
    else:
        say('The policy is too large to print. Ask for "policy" among the outputs of a job.')
