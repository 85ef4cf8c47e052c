"""The equilibrium from the two players' indifference, for many cases at once."""

import numpy as np

from cutcard.solver.barrel.short_of_bluffs import gain_per_nut_hand
from cutcard.solver.core.columns import Columns


def equilibrium(streets: np.ndarray, bets: np.ndarray, blanks: np.ndarray, nuts: np.ndarray) -> Columns:
    """`bets` and `blanks` are [case, street]. The value is in pots."""
    played = np.arange(bets.shape[1]) < streets[:, None]
    # Bluffs per value bet that leave the villain indifferent.
    needed = np.zeros((len(bets), bets.shape[1] + 1))
    for street in reversed(range(bets.shape[1])):
        bet = bets[:, street]
        later = blanks[:, street] * (1 + 2 * bet) / (1 + bet) * needed[:, street + 1]
        needed[:, street] = (bet / (1 + bet) + later) * played[:, street]
    needed = needed[:, :-1]

    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        air = ((1 - nuts) / nuts)[:, None]
        bluffs = np.minimum(air, needed)
        arriving = np.hstack([air, bluffs[:, :-1]])
        by_street = {
            "call_freq": np.where(air > needed, 1 / (1 + bets), 0),
            "bluff_freq": np.where(arriving > 0, np.minimum(bluffs / arriving, 1), 1),
            "nuts_share": 1 / (1 + bluffs),
        }
    value = np.minimum(1, nuts * (1 + needed[:, 0]))

    short = np.count_nonzero(needed[:, 1:] > needed[:, :-1] * (1 + 1e-14), axis=1) > 0
    for case in np.flatnonzero(short & (nuts > 0)):
        last = streets[case]
        value[case] = nuts[case] * (1 + gain_per_nut_hand(bets[case, :last], blanks[case, :last], air[case, 0]))
    known = played & ~short[:, None]
    return {"ev_hero": value} | {name: np.where(known, values, np.nan) for name, values in by_street.items()}
