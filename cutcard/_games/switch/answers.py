"""The answer to `cutcard switch`."""

import math
from typing import Any

import xarray

from cutcard._games.blackjack import grids
from cutcard._games.blackjack.playable import stored_chart
from cutcard._games.blackjack.rules import format_rules
from cutcard._games.blackjack.views import print_sections
from cutcard._games.switch.commands import SwitchQuestion
from cutcard._results.json_answers import as_dict, print_json
from cutcard._results.selection import need, only_case, with_case_axis
from cutcard._results.terminal import number, print_table, say
from cutcard.solver.switch.game import SWITCH


def answer(case: dict[str, Any], asked: SwitchQuestion) -> None:
    has_cards = "first_hand" in case
    result = asked.solve(
        "switch", case | {"rules": asked.rules}, [*SWITCH.default_outputs, *["chart"] * (not has_cards)]
    )
    if asked.as_json:
        print_json(as_dict(result, {"house_edge": -result.round_ev.item(), "rules": format_rules(result)}))
        return
    value = result.round_ev.item()
    say(
        f"Blackjack Switch, {format_rules(result)}",
        f"House edge: {-value:.6%} of the two first bets (round_ev {value:+.12f})",
        f"Conventions: the best switch, which is made in {result.switch_prob.item():.1%} of rounds, and then "
        "composition-dependent play that knows all four cards.",
        "",
    )
    if has_cards:
        _print_choice(result)
    else:
        print_chart(with_case_axis(result))
        say("To ask about four cards, add --first-hand T,6 --second-hand 5,T --upcard 9.")


def _print_choice(result: xarray.Dataset) -> None:
    (a, b), (c, d) = (result[name].item().split(",") for name in ("first_hand", "second_hand"))
    if math.isnan(result.keep_ev):
        say("With these cards, the dealer always has a natural.")
        return
    say(f"Against {result.upcard.item()}, for a bet of 1 on each hand, given that the dealer has no natural:")
    rows = [
        ["keep", f"{a},{b} and {c},{d}", number(result.keep_ev.item(), 12), "best" * (not result.should_switch)],
        ["switch", f"{a},{d} and {c},{b}", number(result.switch_ev.item(), 12), "best" * bool(result.should_switch)],
    ]
    print_table(["choice", "hands", "value", ""], rows, left=2)


def print_chart(tables: xarray.Dataset) -> None:
    need(tables, "chart")
    chart = stored_chart(only_case(tables).drop_vars("upcard").rename(dealer_card="upcard"))
    print_sections(grids.chart_of(chart, ["This is the best chart by totals for one hand, after any switch."]))
