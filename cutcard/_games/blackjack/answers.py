"""The answers to `cutcard blackjack`, in words or as JSON."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import xarray

from cutcard._api import solve
from cutcard._games.blackjack.chart_costs import Departure, chart_departures
from cutcard._games.blackjack.hands import explain_split, hand_values, insurance
from cutcard._games.blackjack.rules import PLAY_WORDS, format_rules
from cutcard._games.blackjack.saved_charts import save_chart
from cutcard._games.blackjack.views import print_chart
from cutcard._results.json_answers import as_dict, print_json
from cutcard._results.selection import with_case_axis
from cutcard._results.terminal import number, print_table, say
from cutcard.solver.blackjack.cards import ACE, RANKS
from cutcard.solver.blackjack.inputs.card_notation import parse_cards
from cutcard.solver.blackjack.parameters import STRATEGIES
from cutcard.solver.blackjack.strategy.charts import TIMES_DOUBLED
from cutcard.solver.blackjack.values.explain import SecondCards
from cutcard.solver.core.errors import InputError

_PEEKS = {
    "peek": "the dealer checks for a natural under an ace or a ten",
    "enhc": "the dealer does not check, and a natural takes doubles and splits too",
    "peek_ace": "the dealer checks for a natural under an ace only",
}


def answer_round(
    case: dict[str, Any], backend: str, threads: int | None, as_json: bool, chart_file: Path | None, force: bool
) -> None:
    departures = None if case.get("strategy", "optimal") in STRATEGIES else chart_departures(**case)
    result = solve("blackjack", backend=backend, threads=threads, **case)
    if chart_file:
        save_chart(result, chart_file, force=force)
    if not as_json:
        _print_round(result, departures)
        return
    answer = as_dict(result, {"house_edge": -result.round_ev.item(), "rules": format_rules(result)})
    if departures is not None:
        answer["departures"] = [each._asdict() for each in departures]
    print_json(answer)


def answer_hand(
    case: dict[str, Any], hand: str, upcard: str, state: dict[str, Any], explain: bool, backend: str, as_json: bool
) -> None:
    """`state` has the arguments of `hand_values` that say how the hand came about."""
    values = hand_values(hand, upcard, backend=backend, **state, **case)
    cards, is_split = parse_cards(hand, "the hand"), state["after_split"] or state["free_bet"]
    if explain and is_split:
        raise InputError("--explain lays out a whole split, from its first two cards. Leave out --after-split.")
    sequences = explain_split(hand, upcard, backend=backend, **case) if explain else []
    is_offered = len(cards) == 2 and not is_split and parse_cards(upcard, "the upcard") == (ACE,)
    side_bet = insurance(hand, **case) if is_offered else {}
    if not as_json:
        notes = f" after splitting {RANKS[cards[0]]}s" * is_split + " with a free bet" * state["free_bet"]
        notes += f", {TIMES_DOUBLED[state['doubled']]}," * bool(state["doubled"])
        _print_hand(case, f"{hand}{notes} against {upcard}", values, side_bet, sequences)
        return
    answer: dict[str, Any] = {
        "rules": format_rules(case),
        "values": values,
        "best": max(values, key=values.__getitem__),
        **side_bet,
    }
    if explain:
        answer["sequences"] = [each._asdict() for each in sequences]
    print_json(answer)


def _print_round(result: xarray.Dataset, departures: list[Departure] | None) -> None:
    value, hands = result.round_ev.item(), result.max_hands.item()
    say(format_rules(result))
    if math.isnan(value):
        say("This shoe may run out within a round, so a round has no value.")
    else:
        say(f"House edge: {-100 * value:.6f}% of the first bet (round_ev {value:+.12f})")
    play = PLAY_WORDS.get(result.strategy.item(), f"the chart {result.strategy.item()}")
    say(f"Conventions: {play}, no insurance; {_PEEKS[result.hole_card.item()]}.")
    if hands > 1:
        played = result.split_strategy.item() if result.chart.min() < 0 else "by the chart"
        say(f"Splits: up to {hands} hands, played {played}, summed {result.split_method.item()}.")
    say()
    print_chart(with_case_axis(result))
    if departures is not None:
        say("", f"Cells that depart from the best chart: {len(departures)}.")
    if departures:
        rows = [[*each[:4], f"{100 * each.cost:.7f}%"] for each in departures]
        print_table(["hand", "upcard", "yours", "best", "cost per round"], rows, left=4)


def _print_hand(
    case: dict[str, Any], title: str, values: dict[str, float], side_bet: dict[str, float], sequences: list[SecondCards]
) -> None:
    say(f"{title}, under {format_rules(case)}", "Per unit of the first bet, given no natural where the dealer checks.")
    best = max(values, key=values.__getitem__)
    print_table(
        ["action", "value", ""],
        ([action, number(value, 12), "best" * (action == best)] for action, value in values.items()),
    )
    if "even_money" in side_bet:
        advice = "take it" if side_bet["even_money"] > side_bet["declining"] else "decline"
        say(f"Even money, before the dealer checks: +1 against {number(side_bet['declining'], 12)}; {advice}.")
    elif side_bet:
        advice = "take it" if side_bet["insurance"] > 0 else "decline"
        say(f"Insurance of half a bet, before the dealer checks: {number(side_bet['insurance'], 12)}; {advice}.")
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
