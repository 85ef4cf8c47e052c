"""The objective `worst_case` with chips, solved backwards from the guarantee.

More wealth never hurts, so each state has a least wealth that secures a given guarantee. That is one number where a
table would have a row, and a search over guarantees finds the best that the bankroll secures.
"""

import numpy as np

from cutcard.solver.bankroll.lattice import Lattice
from cutcard.solver.bankroll.policy import Policy, policy_of_runs
from cutcard.solver.bankroll.rules import Rules
from cutcard.solver.betting.money import times
from cutcard.solver.betting.tables import BYTES_PER_KEPT_MOVE, TooLargeError, check_bytes

# A float64 holds every whole number below this.
_TOO_MUCH = 2**53
_TRIED_AT_ONCE = 64


class Guarantee:
    def __init__(self, rules: Rules, deck: Lattice, bankroll: int) -> None:
        self._rules, self._deck = rules, deck
        tried = np.array([min(bankroll + (1 << power) - 1, _TOO_MUCH) for power in range(54)])
        while True:
            needs = self._needs(tried)
            best = np.count_nonzero(needs[deck.red, deck.black] <= bankroll) - 1
            if tried[best] == _TOO_MUCH:
                raise TooLargeError("its guarantee passes 2**53, where a float64 stops counting single chips")
            secured, missed = tried[best : best + 2].tolist()
            if missed == secured + 1:
                break
            tried = np.append(np.arange(secured, missed, -((secured - missed) // _TRIED_AT_ONCE)), missed)
        self._need = needs[:, :, best].copy()

    def moves(self, cards: int, red: np.ndarray, wealth: np.ndarray) -> np.ndarray:
        """The least stake that keeps the guarantee: it goes on the colour after which more is needed."""
        after_red, after_black = self._need[red - 1, cards - red], self._need[red, cards - red - 1]
        short = np.maximum(np.maximum(after_red, after_black) - wealth, 0)
        stakes = np.maximum(self._rules.stake_to_win(short), self._rules.min_bet) * (short > 0)
        return stakes * np.sign(after_red - after_black)

    def policy(self) -> Policy:
        """Each run goes from the least wealth that keeps the guarantee to the least that keeps it without a bet."""
        need, deck = self._need, self._deck
        runs = [
            (red, cards - red, need[red, cards - red], max(need[red - 1, cards - red], need[red, cards - red - 1]))
            for cards in range(deck.cards, self._rules.cut, -1)
            for red in deck.reds(cards)
        ]
        check_bytes(BYTES_PER_KEPT_MOVE * sum(int(last - first) + 1 for _, _, first, last in runs))
        return policy_of_runs(
            (red, black, first, self.moves(red + black, np.array([red]), np.arange(first, last + 1)), True)
            for red, black, first, last in runs
        )

    def _needs(self, guarantees: np.ndarray) -> np.ndarray:
        """[red, black, guarantee]: the least wealth that secures it. A colour that has run out needs nothing."""
        rules = self._rules
        needs = self._deck.filled(0, np.int64)[:, :, None].repeat(len(guarantees), axis=2)
        needs[:-1, :-1] = guarantees
        for _, red, black in self._deck.layers(rules.cut):
            after = needs[red - 1, black], needs[red, black - 1]
            more, less = np.maximum(*after), np.minimum(*after)
            # A larger stake helps if it wins and hurts if it loses; the best is on either side of where the two meet.
            meeting = -times(less - more, 1 / (1 + rules.payout))
            stakes = rules.capped(np.maximum([meeting - 1, meeting], rules.min_bet))
            betting = np.maximum(more - rules.winnings(stakes), less + stakes).min(axis=0)
            needs[red, black] = np.where(rules.red_only & (after[1] > after[0]), more, np.minimum(more, betting))
        return needs
