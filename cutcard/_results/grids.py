"""Grids that both the terminal and the plots show."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import xarray

from cutcard._games.bankroll.results import bankroll_policy
from cutcard._results.selection import need
from cutcard.solver.bankroll.policy import Policy
from cutcard.solver.blackjack.cards import RANKS
from cutcard.solver.blackjack.strategy.charts import CODES
from cutcard.solver.core.errors import InputError
from cutcard.solver.poker.model.cards import RANKS as POKER_RANKS

# As strategy cards print them.
CARD_ORDER = [*RANKS[1:], RANKS[0]]
MEANINGS = {"H": "hit", "S": "stand", "D": "double", "P": "split", "R": "surrender"}
# From Okabe and Ito's palette for the colour-blind.
COLOURS = {"H": "#FFFFFF", "S": "#F0E442", "D": "#56B4E9", "P": "#009E73", "R": "#CC79A7"}
_CODES = {meaning: code for code, meaning in MEANINGS.items()} | {"none": "-"}


class Chart(NamedTuple):
    # By section, by row label: a code for each upcard of CARD_ORDER.
    sections: dict[str, dict[str, list[str]]]
    notes: list[str]


def first_decisions(case: xarray.Dataset) -> xarray.DataArray:
    """Codes by hand and upcard. A double says, where that is known, whether to hit or stand otherwise."""
    actions = need(case, "best_action")
    meanings = dict(zip(actions.attrs["flag_values"].tolist(), actions.attrs["flag_meanings"].split(), strict=True))
    codes = np.array([[_CODES[meanings[code]] for code in row] for row in actions.values.tolist()], "U2")
    if "hit_ev" in case and "stand_ev" in case:
        codes = np.where(codes == "D", np.where(case.hit_ev > case.stand_ev, "Dh", "Ds"), codes)
    return actions.copy(data=codes).sel(upcard=CARD_ORDER)


def strategy_chart(case: xarray.Dataset) -> Chart:
    """A hard total shows what most of its two-card hands do, and the notes list the others."""
    if "chart" in case and case.chart.min() >= 0:
        return _stored_chart(case.chart.sel(upcard=CARD_ORDER))
    codes = first_decisions(case)
    rows = dict(zip(codes.hand.values.tolist(), codes.values.tolist(), strict=True))
    by_total: dict[int, list[str]] = {}
    for hand in rows:
        if hand[0] not in ("A", hand[1]):
            by_total.setdefault(sum(RANKS.index(card) + 1 for card in hand), []).append(hand)
    hard: dict[str, list[str]] = {}
    notes = []
    for total, hands in sorted(by_total.items()):
        hard[str(total)] = []
        for place, upcard in enumerate(CARD_ORDER):
            dealt = {hand: rows[hand][place] for hand in hands if rows[hand][place] != "-"}
            usual = Counter(dealt.values()).most_common(1)[0][0] if dealt else "-"
            others = [f"{hand[1]},{hand[0]} against {upcard}: {code}" for hand, code in dealt.items() if code != usual]
            hard[str(total)].append(usual + "*" * bool(others))
            notes += others
    soft = {f"A,{rank}": rows[f"A{rank}"] for rank in RANKS[1:9]}
    return Chart({"hard": hard, "soft": soft, "pair": {f"{rank},{rank}": rows[rank * 2] for rank in CARD_ORDER}}, notes)


def _stored_chart(chart: xarray.DataArray) -> Chart:
    """As strategy cards print it: equal rows at the ends of the hard totals are joined."""
    rows = dict(zip(chart.chart_row.values.tolist(), np.array(CODES)[chart.values].tolist(), strict=True))
    totals = [rows[f"hard {total}"] for total in range(5, 22)]
    low = next((index for index, row in enumerate(totals) if row != totals[0]), 1) + 4
    high = 22 - next((index for index, row in enumerate(totals[::-1]) if row != totals[-1]), 16)
    hard = {"5" if low == 5 else f"5-{low}": totals[0]} | {
        str(total): totals[total - 5] for total in range(low + 1, high)
    }
    soft = {f"A,{rank}": rows[f"soft {int(rank) + 11}"] for rank in RANKS[1:9]}
    pairs = {f"{rank},{rank}": rows[f"{rank},{rank}"] for rank in CARD_ORDER}
    return Chart({"hard": hard | {f"{high}+": totals[-1]}, "soft": soft, "pair": pairs}, [])


def legend(chart: Chart) -> list[str]:
    used = {code.rstrip("*") for rows in chart.sections.values() for row in rows.values() for code in row}
    return [
        f"{code} {MEANINGS[code[0]]}"
        + " with DAS" * (code[0] == "P" != code)
        + (f", else {MEANINGS[code[1].upper()]}" if code[1:] else "")
        for code in sorted(used - {"-"}, key=lambda code: (list(MEANINGS).index(code[0]), code))
    ]


def split_grid(case: xarray.Dataset) -> tuple[np.ndarray, np.ndarray | None]:
    """By pair and upcard in CARD_ORDER: the values, and if it is known, where splitting is best."""
    values = need(case, "split_ev").sel(pair=CARD_ORDER, upcard=CARD_ORDER).values
    if "best_action" not in case:
        return values, None
    return values, first_decisions(case).sel(hand=[rank * 2 for rank in CARD_ORDER]).values == "P"


def policy_grid(case: xarray.Dataset, wealth: float | None) -> tuple[np.ndarray, str]:
    """[red left, black left], positive on red and NaN where there is no decision; and what the numbers are."""
    policy = bankroll_policy(case)
    grid = np.full((int(case.red) + 1, int(case.black) + 1), np.nan)
    if case.objective == "stop":
        grid[policy.red_left, policy.black_left] = ~policy.quits
        return grid, "1 to draw, 0 to quit"
    if not len(policy.stake):
        grid[policy.red_left, policy.black_left] = 100 * policy.fraction
        return grid, "percent of wealth to stake"
    wealth = case.bankroll.item() if wealth is None else wealth
    if wealth < 0 or wealth % 1:
        raise InputError(f"with chips, the wealth must be a whole number, 0 or more, not {wealth:g}.")
    for red, black in set(zip(policy.red_left.tolist(), policy.black_left.tolist(), strict=True)):
        grid[red, black] = _signed_stake(policy, red, black, wealth)
    return grid, f"stake at a wealth of {wealth:,.0f}"


def _signed_stake(policy: Policy, red: int, black: int, wealth: float) -> float:
    try:
        bet = policy.bet(red, black, wealth)
    except InputError:  # play never comes here with this wealth
        return np.nan
    return (bet.stake or 0) * (-1 if bet.colour == "black" else 1)


def by_hand_class(decision: xarray.Dataset) -> dict[str, tuple[float, np.ndarray, float]]:
    """For AA, AKs, AKo ... that come here: the combos that do, how often they take each action, and their value."""
    members: dict[str, list[int]] = {}
    for index, hand in enumerate(decision.hand.values.tolist()):
        suffix = "" if hand[0] == hand[2] else "s" if hand[1] == hand[3] else "o"
        members.setdefault(hand[0] + hand[2] + suffix, []).append(index)
    reach, frequency = decision.reach.values, decision.frequency.values
    value = (frequency * decision.value.values).sum(axis=1)
    order = sorted(
        members, key=lambda name: (-POKER_RANKS.index(name[0]), -POKER_RANKS.index(name[1]), name[2:] == "o")
    )
    found = {}
    for name in order:
        rows = members[name]
        if (total := reach[rows].sum()) > 0:
            found[name] = total, reach[rows] @ frequency[rows] / total, reach[rows] @ value[rows] / total
    return found
