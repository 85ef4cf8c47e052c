"""The answer to one question, in words and tables."""

import math
import re
from typing import Any

import numpy as np
import xarray

from cutcard._games.blackjack.chart_costs import Departure
from cutcard._games.blackjack.rules import format_rules
from cutcard._games.poker.results import poker_strategy
from cutcard._results.frames import named
from cutcard._results.grids import policy_grid
from cutcard._results.selection import names_of, with_case_axis
from cutcard._results.terminal import number, print_table, say
from cutcard._results.views import Options, print_view
from cutcard.solver.blackjack.values.explain import SecondCards
from cutcard.solver.poker.model.cards import CARD_PATTERN, plain
from cutcard.solver.poker.parameters import STREETS

WIDEST_POLICY = 52
_PLAYS = {
    "optimal": "composition-dependent play",
    "total": "the best total-dependent play for the full shoe",
    "full_shoe": "composition-dependent play for the full shoe",
}
_PEEKS = {
    "peek": "the dealer checks for a natural under an ace or a ten",
    "enhc": "the dealer does not check, and a natural takes doubles and splits too",
    "peek_ace": "the dealer checks for a natural under an ace only",
}


def blackjack(result: xarray.Dataset, departures: list[Departure] | None) -> None:
    value, hands = result.round_ev.item(), result.max_hands.item()
    say(format_rules(result))
    if math.isnan(value):
        say("This shoe may run out within a round, so a round has no value.")
    else:
        say(f"House edge: {-100 * value:.6f}% of the first bet (round_ev {value:+.12f})")
    play = _PLAYS.get(result.strategy.item(), f"the chart {result.strategy.item()}")
    say(f"Conventions: {play}, no insurance; {_PEEKS[result.hole_card.item()]}.")
    if hands > 1:
        played = result.split_strategy.item() if result.chart.min() < 0 else "by the chart"
        say(f"Splits: up to {hands} hands, played {played}, summed {result.split_method.item()}.")
    say()
    print_view(with_case_axis(result), "chart", Options())
    if departures is not None:
        say("", f"Cells that depart from the best chart: {len(departures)}.")
    if departures:
        rows = [[*each[:4], f"{100 * each.cost:.7f}%"] for each in departures]
        print_table(["hand", "upcard", "yours", "best", "cost per round"], rows, left=4)


def hand(case: dict[str, Any], title: str, values: dict[str, float], sequences: list[SecondCards]) -> None:
    say(f"{title}, under {format_rules(case)}", "Per unit of the first bet, given no natural where the dealer checks.")
    best = max(values, key=values.__getitem__)
    print_table(
        ["action", "value", ""],
        ([action, number(value, 12), "best" * (action == best)] for action, value in values.items()),
    )
    if not sequences:
        return
    methods = list(sequences[0].methods)
    say("", "Second cards in order: s has the pair's rank, and n has not. A value is that of all the hands together.")
    rows = [
        [
            each.cards or "any",
            str(each.hands),
            *(text for chance, value in each.methods.values() for text in (f"{chance:.9f}", number(value, 9))),
        ]
        for each in sequences
    ]
    totals = [np.nansum([np.prod(each.methods[method]) for each in sequences]) for method in methods]
    rows.append(["split", "", *(text for total in totals for text in ("", number(total, 9)))])
    print_table(["cards", "hands", *(f"{method} {part}" for method in methods for part in ("chance", "value"))], rows)


def bankroll(result: xarray.Dataset, wealth: float | None) -> None:
    say(f"{result.red.item()} red, {result.black.item()} black; {result.objective.item()}: {result.value.item():.12g}")
    if result.objective != "stop":
        spread, ruin = math.sqrt(result.variance.item()), result.ruin_prob.item()
        say(
            f"Final wealth: mean {result['mean'].item():.12g}, standard deviation {spread:.6f}, "
            f"chance of ruin {ruin:.6g}"
        )
        colour = named(result.first_colour)
        say("First card: " + ("pass" if colour == "none" else f"{result.first_bet.item():.12g} on {colour}"))
    if "policy_stake" in result:
        say()
        print_view(with_case_axis(result), "policy", Options(wealth=wealth))
    else:
        say('The policy is too large to print. Ask for "policy" among the outputs of a job.')


def poker(result: xarray.Dataset, line: str) -> None:
    gap = result.exploitability.item()
    say(f"OOP {result.ev_oop.item():.6g}, IP {result.ev_ip.item():.6g}, of a pot of {result.pot.item():g}")
    say(
        f"OOP's equity {result.equity_oop.item():.4%}; "
        f"exploitability {gap:.3g} after {result.iterations.item():.0f} iterations"
    )
    if result["stack"] > 0:
        say()
        print_view(with_case_axis(result), "strategy", Options(line=line))


def barrel(result: xarray.Dataset) -> None:
    say(f"The hero's value is {result.ev_hero.item():.12g}, of a pot of {result.pot.item():g}.")
    names = ["call_freq", "bluff_freq", "nuts_share"]
    rows = zip(result.street.values, *(result[name].values for name in names), strict=True)
    print_table(["street", *names], ([str(street), *(number(each, 6, "") for each in row)] for street, *row in rows))


def street_of(board: str, line: str) -> str:
    cards = sum(bool(re.fullmatch(CARD_PATTERN, word.strip())) for word in plain(line).split(","))
    return STREETS[min(max(len(board) // 2 - 3, 0) + cards, 2)]


def as_dict(result: xarray.Dataset, line: str) -> dict[str, Any]:
    """Results by name, with tables nested by their labels; then the parameters."""
    answer = {name: _nested(result[name]) for name in names_of(result, "result")}
    if result.attrs["game"] == "blackjack":
        answer |= {"house_edge": -result.round_ev.item(), "rules": format_rules(result)}
    if "policy_stake" in result:
        grid, meaning = policy_grid(result, None)
        answer["policy"] = {"meaning": f"by red and then black cards left: {meaning}, positive on red", "grid": grid}
    if result.attrs["game"] == "poker" and result["stack"] > 0:
        decision = poker_strategy(result).at(line)
        answer["strategy"] = decision.attrs | {str(name): _nested(decision[name]) for name in decision}
    parameters = {name: result[name].values.tolist() for name in names_of(result, "parameter")}
    return answer | {"parameters": parameters} | result.attrs


def _nested(table: xarray.DataArray) -> Any:
    def level(values: Any, axes: tuple) -> Any:
        if not axes:
            return np.asarray(values).item()
        return {
            label: level(part, axes[1:]) for label, part in zip(table[axes[0]].values.tolist(), values, strict=True)
        }

    return level(named(table), table.dims)
