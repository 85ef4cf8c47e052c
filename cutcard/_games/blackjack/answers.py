"""The answers to `cutcard blackjack`, in words or as JSON."""

import math
from typing import Any

import numpy as np
import xarray

from cutcard._games.blackjack.chart_costs import Departure, chart_departures
from cutcard._games.blackjack.commands import BlackjackQuestion
from cutcard._games.blackjack.hands import explain_split, insurance, values_in
from cutcard._games.blackjack.report import RISK_OUTPUTS, risk_figures, write_report
from cutcard._games.blackjack.rule_words import HOLE_CARD_WORDS
from cutcard._games.blackjack.rules import format_rules, play_words
from cutcard._games.blackjack.saved_charts import save_chart
from cutcard._games.blackjack.views import print_chart
from cutcard._results.export import check_target
from cutcard._results.json_answers import as_dict, print_json
from cutcard._results.selection import with_case_axis
from cutcard._results.terminal import number, print_table, say
from cutcard.jobs.spec.job_file import complete_case
from cutcard.solver.blackjack.cards import ACE, RANKS
from cutcard.solver.blackjack.game import BLACKJACK
from cutcard.solver.blackjack.inputs.card_notation import parse_cards
from cutcard.solver.blackjack.parameters import PENETRATION, STRATEGIES
from cutcard.solver.blackjack.strategy.charts import TIMES_DOUBLED
from cutcard.solver.blackjack.values.explain import SecondCards
from cutcard.solver.core.errors import InputError


def answer(case: dict[str, Any], asked: BlackjackQuestion) -> None:
    case["rules"] = asked.rules
    if asked.sheet is not None:
        if not case.get("strategy", "").lower().endswith(".xlsx"):
            raise InputError("--sheet names a sheet of a workbook. Give one, as in --strategy charts.xlsx.")
        case["strategy"] += f"#{asked.sheet}"
    for name in ("save_chart", "report", "risk", "penetration", "side_bet"):
        if getattr(asked, name) and asked.hand is not None:
            flag = f"--{name.replace('_', '-')}"
            raise InputError(f"{flag} is for the whole game, and --hand asks about one hand. Keep one of them.")
    is_about_a_hand = asked.explain or asked.after_split or asked.free_bet or asked.doubled
    if asked.hand is not None and asked.upcard is not None:
        _answer_hand(case, asked.hand, asked.upcard, asked)
    elif asked.hand is None and asked.upcard is None and not is_about_a_hand:
        _answer_round(case, asked)
    else:
        raise InputError("give both --hand and --upcard, as in --hand 8,8 --upcard T.")


def _answer_round(case: dict[str, Any], asked: BlackjackQuestion) -> None:
    check_target(asked.report, asked.force, ".html", ".htm")
    check_target(asked.save_chart, asked.force, ".csv")
    if not asked.report and (asked.penetration or asked.side_bet):
        raise InputError("--penetration and --side-bet are for the sheet. Add --report sheet.html.")
    if asked.penetration:
        PENETRATION.parse_text(asked.penetration)  # A mistake in it must show before any file is written.
    departures = None if case.get("strategy", "optimal") in STRATEGIES else chart_departures(**case)
    outputs = list(BLACKJACK.default_outputs)
    if asked.risk or asked.as_json:
        # Without the decks, the variance of bonuses in suits is not known. JSON then has null for it.
        has_variance = asked.risk or complete_case("blackjack", case)["suit_decks"][0] >= 0
        outputs += RISK_OUTPUTS if has_variance else ["average_wager"]
    result = asked.solve("blackjack", case, outputs)
    if asked.save_chart:
        save_chart(result, asked.save_chart, force=asked.force)
    if asked.report:
        write_report(asked.report, case, result, asked.unsaved)
    if not asked.as_json:
        _print_round(result, departures)
        return
    own = {"house_edge": -result.round_ev.item(), "rules": format_rules(result)} | risk_figures(result)
    if departures is not None:
        own["departures"] = [each._asdict() for each in departures]
    print_json(as_dict(result, own))


def _answer_hand(case: dict[str, Any], hand: str, upcard: str, asked: BlackjackQuestion) -> None:
    cards, is_split = parse_cards(hand, "the hand"), asked.after_split or asked.free_bet
    if asked.explain and is_split:
        raise InputError("--explain lays out a whole split, from its first two cards. Leave out --after-split.")
    state = {"after_split": asked.after_split, "free_bet": asked.free_bet, "doubled": asked.doubled}
    values = values_in(asked.solve("hand", case | state | {"hand": hand, "upcard": upcard}))
    sequences = explain_split(hand, upcard, backend=asked.backend, **case) if asked.explain else []
    is_offered = len(cards) == 2 and not is_split and parse_cards(upcard, "the upcard") == (ACE,)
    side_bet = insurance(hand, **case) if is_offered else {}
    if not asked.as_json:
        notes = f" after splitting {RANKS[cards[0]]}s" * is_split + " with a free bet" * asked.free_bet
        notes += f", {TIMES_DOUBLED[asked.doubled]}," * bool(asked.doubled)
        _print_hand(case, f"{hand}{notes} against {upcard}", values, side_bet, sequences)
        return
    found = {"rules": format_rules(case), "values": values, "best": max(values, key=values.__getitem__), **side_bet}
    print_json(found | ({"sequences": [each._asdict() for each in sequences]} if asked.explain else {}))


def _print_round(result: xarray.Dataset, departures: list[Departure] | None) -> None:
    value, hands = result.round_ev.item(), result.max_hands.item()
    say(format_rules(result))
    if math.isnan(value):
        say("This shoe may run out within a round, so a round has no value.")
    else:
        say(f"House edge: {-100 * value:.6f}% of the first bet (round_ev {value:+.12f})")
    if "round_variance" in result and not math.isnan(value):
        risk = risk_figures(result)
        say(
            f"Standard deviation: {risk['standard_deviation']:.6f}. Average wager: {result.average_wager.item():.6f}. "
            f"Element of risk: {risk['element_of_risk']:.6%}."
        )
    say(f"Conventions: {play_words(result.strategy.item())}, no insurance; {HOLE_CARD_WORDS[result.hole_card.item()]}.")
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
