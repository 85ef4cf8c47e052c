"""Seeded poker spots, with ranges of single hands."""

import itertools

import numpy as np

from tests.support.poker_oracle import DECK, cards_in
from tests.support.solving import solve_cases

EVERYTHING = ["ev_oop", "ev_ip", "equity_oop", "exploitability", "iterations", "converged", "poker_strategy"]
BARREL = {
    **{"board": "AsAhKs", "oop_range": "AcAd,3c2c", "ip_range": "KcKh", "pot": 100, "stack": 154.8},
    **{
        "bets": [0.3, "allin"],
        "raises": [],
        **{f"ip_{street}_bets": ["allin"] for street in ("flop", "turn", "river")},
    },
}


def random_spot(seed, board=5, hands=7, alike="", **fixed):
    """`board` is a number of cards, or the cards. The ranges treat the suits in `alike` the same."""
    rng = np.random.default_rng(seed)
    # Few ranks, so that hands often block and tie each other.
    ranks = rng.choice(list("23456789TJQKA"), 6, replace=False)
    deck = [card for card in DECK if card[0] in ranks]
    board = board if isinstance(board, str) else "".join(rng.choice(deck, board, replace=False))
    pairs = list(itertools.combinations([card for card in deck if card not in cards_in(board)], 2))

    def some_range():
        weights = {}
        for index in rng.choice(len(pairs), hands, replace=False):
            weight = rng.choice([1, 1, 0.5, 0.13])
            for suits in itertools.permutations(alike):
                twin = "".join(pairs[index]).translate(str.maketrans(alike, "".join(suits)))
                weights["".join(sorted(cards_in(twin)))] = weight
        return ",".join(f"{hand}:{weight}" for hand, weight in weights.items())

    def pick(*values):
        return values[rng.integers(len(values))]

    case = {"board": board, "oop_range": some_range(), "ip_range": some_range(), "pot": pick(10, 37.5)}
    case |= {"stack": pick(8, 40, 90), "bets": pick([0.5], [0.3, 1.2], [0.75, "allin"], [0.2, 0.6, 2, "allin"])}
    case |= {"raises": pick([], [2.5], [1.1, "allin"], [3, 5]), "strategy_street": "river"}
    return case | pick({}, {"oop_river_bets": []}, {"ip_river_raises": ["allin"]}) | fixed


def solve_poker(cases, backend="cpu", outputs=EVERYTHING[:-1]):
    return solve_cases(cases, backend, outputs, game="poker")
