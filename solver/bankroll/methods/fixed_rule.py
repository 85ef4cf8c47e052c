"""Whole chips under a rule that needs no table. Each case is walked forwards, which gives its distribution."""

import math
from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np

from cutcard.solver.bankroll.lattice import Lattice
from cutcard.solver.bankroll.methods import plays
from cutcard.solver.bankroll.methods.forward import MAX_LIVE_STATES, Moves, walk
from cutcard.solver.bankroll.methods.worst_case import Guarantee
from cutcard.solver.bankroll.policy import Policy, policy_of_visits
from cutcard.solver.bankroll.rules import Rules
from cutcard.solver.bankroll.solution import ANSWER, Solved
from cutcard.solver.betting.distribution import Distribution
from cutcard.solver.betting.tables import TooLargeError, check_bytes

_PLAYS = {"when_certain": plays.when_certain, "flat": plays.flat, "kelly": plays.kelly, "optimal": plays.one_colour}
_BYTES_PER_VISIT = 100


def check(rules: Rules, starts: np.ndarray, keep: bool) -> None:
    """How many states a play reaches is known only by walking it, so a case that may be too large is tried."""
    for red, black, bankroll in dict.fromkeys(starts.tolist()):
        most_stake = min(rules.max_bet, rules.flat_bet or math.inf)
        wealths = (red + black - rules.cut) * most_stake * float(1 + rules.payout) + 1
        if keep and not (red + 1) * (black + 1) * wealths <= MAX_LIVE_STATES:
            _solve_one(rules, red, black, bankroll).policy(0)
        elif not (min(red, black) + 1) * wealths <= MAX_LIVE_STATES:
            _answers(rules, red, black, bankroll)


def solve(rules: Rules, starts: np.ndarray, keep: bool) -> Iterator[Solved]:
    for index, start in enumerate(starts.tolist()):
        if keep:
            yield _solve_one(rules, *start)._replace(which=np.array([index]))
        else:
            yield Solved(np.array([index]), _answers(rules, *start), partial(_policy, rules, start))


def _policy(rules: Rules, start: tuple[int, int, float], index: int) -> Policy:
    return _solve_one(rules, *start).policy(index)


@lru_cache(maxsize=65_536)
def _answers(rules: Rules, red: int, black: int, bankroll: float) -> np.ndarray:
    """Remembered, so that a case that `check` has tried is not solved again."""
    return _solve_one(rules, red, black, bankroll).answers


def _solve_one(rules: Rules, red: int, black: int, bankroll: float) -> Solved:
    deck = Lattice(red, black, red + black)
    guarantee = None
    moves_at: Moves = partial(_PLAYS[rules.play], rules)
    if (rules.play, rules.objective) == ("optimal", "worst_case"):
        guarantee = Guarantee(rules, deck, int(bankroll))
        moves_at = guarantee.moves
    (wealth, probability), _ = walk(rules, deck, bankroll, moves_at)

    # Measured from the start, a small spread of large wealths keeps its digits.
    gains = (wealth - int(bankroll)).astype(np.float64)
    mean_gain, amounts = probability @ gains, wealth.astype(np.float64)
    values = {
        "mean": probability @ amounts,
        "worst_case": amounts[0],
        "log": probability @ np.log(amounts) if amounts[0] else -np.inf,
        "target": probability[amounts >= rules.target].sum() / probability.sum(),
    }
    answers = np.zeros(1, ANSWER)
    answers["value"], answers["mean"] = values[rules.objective], values["mean"]
    answers["variance"] = probability @ (gains - mean_gain) ** 2
    answers["ruin_prob"] = probability[0] * (amounts[0] == 0)
    if deck.cards > rules.cut:
        answers["first_move"] = moves_at(deck.cards, np.array([red]), np.array([int(bankroll)]))

    def policy(_: int) -> Policy:
        return guarantee.policy() if guarantee else _reached_policy(rules, deck, bankroll, moves_at)

    return Solved(np.array([0]), answers, policy, Distribution(amounts, probability))


def _reached_policy(rules: Rules, deck: Lattice, bankroll: float, moves_at: Moves) -> Policy:
    visits = [np.empty((4, 0), np.int64)]

    def recording(cards: int, red: np.ndarray, wealth: np.ndarray) -> np.ndarray:
        if wealth.max() >= 2**63:
            raise TooLargeError("its policy has wealths too large for the file's 64-bit integers")
        check_bytes(_BYTES_PER_VISIT * (len(red) + sum(layer.shape[1] for layer in visits)))
        moves = moves_at(cards, red, wealth)
        visits.append(np.array([red, cards - red, wealth, moves], np.int64))
        return moves

    walk(rules, deck, bankroll, recording)
    return policy_of_visits(*np.concatenate(visits, axis=1))
