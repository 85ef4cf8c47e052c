"""The sheet that `cutcard blackjack --report` writes: the figures that a report on a game needs."""

import math
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import xarray

from cutcard._commands.question import Question
from cutcard._games.blackjack import grids
from cutcard._games.blackjack.commands import BlackjackQuestion
from cutcard._games.blackjack.rule_words import odds, rule_sentences
from cutcard._games.blackjack.rules import format_rules, play_words
from cutcard._games.side_bet.words import pay_section
from cutcard._results.sheet import Bars, Grid, Section, write_sheet
from cutcard._results.terminal import percent, signed
from cutcard.solver.blackjack.cards import DECKS, RANKS
from cutcard.solver.blackjack.inputs.rule_notation import notes_in
from cutcard.solver.blackjack.parameters import PENETRATION, RULE_NAMES, STRATEGIES
from cutcard.solver.blackjack.rules import VARIANT_PARAMETERS
from cutcard.solver.core.errors import InputError, InputWarning

RISK_OUTPUTS = ("round_variance", "average_wager")
# Rarer net wins are left out of the table.
_LEAST_CHANCE = 5e-7
_FEWEST_CARDS_TO_CUT = 52
_OTHER_RULES: dict[str, dict[Any, str]] = {
    "decks": {decks: f"{decks} deck{'s' * (decks > 1)}" for decks in (1, 2, 4, 6, 8)},
    "hit_soft_17": {True: "the dealer hits soft 17", False: "the dealer stands on soft 17"},
    "blackjack_pays": {pays: f"a natural pays {odds(pays)}" for pays in (1.5, 1.2, 1)},
    "hole_card": {"peek": "the dealer checks for a natural", "enhc": "no hole card"},
    "double": {"any": "double on any two cards", "9-11": "double on 9 to 11", "10-11": "double on 10 or 11"},
    "double_after_split": {True: "double after a split", False: "no double after a split"},
    "max_hands": {2: "no resplitting", 4: "split to 4 hands"},
    "resplit_aces": {True: "resplit aces", False: "no resplitting of aces"},
    "split_aces": {"one_card": "one card to split aces", "hit": "hit split aces"},
    "surrender": {"none": "no surrender", "late": "late surrender", "early": "early surrender"},
    **{each.name: {each.unset: f"without the rule {each.name}"} for each in VARIANT_PARAMETERS},
}


def risk_figures(result: xarray.Dataset) -> dict[str, float]:
    """The element of risk is the house edge over the average wager."""
    wager = result.average_wager.item()
    variance = result.round_variance.item() if "round_variance" in result else math.nan
    return {"standard_deviation": math.sqrt(variance), "element_of_risk": -result.round_ev.item() / wager}


def chart_section(chart: grids.Chart, title: str = "The chart") -> Section:
    own = [
        Grid(
            [name, *grids.CARD_ORDER],
            [[label, *(code.replace(" ", "\n") for code in row)] for label, row in rows.items()],
            is_chart=True,
        )
        for name, rows in chart.sections.items()
    ]
    return Section(title, grids=own, notes=["; ".join(grids.legend(chart)) + ".", *chart.notes])


def write_report(path: Path, case: dict[str, Any], result: xarray.Dataset, asked: BlackjackQuestion) -> None:
    """`result` is the case as it was asked."""
    if math.isnan(result.round_ev):
        raise InputError("this shoe may run out within a round, so there is nothing to report. Give more cards.")
    decks, shoe = result.decks.item(), result.shoe.values
    is_full = math.isinf(decks) or bool((shoe == decks * DECKS[result.deck.item()]).all())
    table = {name: result[name].item() for name in RULE_NAMES}
    table |= {"decks": decks} if is_full else {"shoe": shoe.tolist()}
    cut = {"penetration": PENETRATION.parse_text(asked.penetration)} if asked.penetration else {}
    strategy = "total" if result.strategy.item() in STRATEGIES else case["strategy"]
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        bets = [asked.solve("side_bet", _side_bet_case(bet, result, is_full)) for bet in asked.side_bet or ()]
        outputs = ["round_ev", "net_win_prob", "removal_effect", "chart", *RISK_OUTPUTS]
        by_chart = asked.solve("blackjack", table | {"strategy": strategy}, outputs)
        optimal = asked.solve("blackjack", table, ["round_ev", *RISK_OUTPUTS])
        is_shuffled = "CSM" in notes_in(asked.rules)
        with_cut = None if is_shuffled else _cut_card(table | {"strategy": strategy} | cut, asked)
        sections = [
            Section("The rules", [" ".join(rule_sentences(result))]),
            _edges(by_chart, optimal, with_cut),
            _net_wins(by_chart),
            chart_section(grids.strategy_chart(by_chart)),
            _rule_worths(table, optimal.round_ev.item(), asked),
            *([] if math.isinf(result.decks) else [_removals(by_chart)]),
            *map(pay_section, bets),
            _conventions(by_chart, optimal),
        ]
    write_sheet(path, "Blackjack", format_rules(result), sections)


def _side_bet_case(bet: str, result: xarray.Dataset, is_full: bool) -> dict[str, Any]:
    if not is_full:
        raise InputError("a side bet needs the shoe's suits. Give whole decks, or price it with cutcard side-bet.")
    name, _, pays = bet.partition("=")
    return {key: result[key].item() for key in ("decks", "deck", "hit_soft_17")} | {"bet": name.strip(), "pays": pays}


def _cut_card(case: dict[str, Any], asked: Question) -> xarray.Dataset | None:
    if math.isinf(case.get("decks", 0)):
        return None
    flat = {name: value for name, value in case.items() if name not in ("split_strategy", "split_method")}
    if "shoe" in case and "penetration" not in case and sum(case["shoe"]) < _FEWEST_CARDS_TO_CUT:
        return None
    with warnings.catch_warnings(action="ignore"):  # a flat bettor has no edge
        return asked.solve("counting", flat | {"spread": 1}, ["flat_ev"])


def _edges(by_chart: xarray.Dataset, optimal: xarray.Dataset, cut: xarray.Dataset | None) -> Section:
    both = by_chart, optimal
    rows = [["house edge, off the top", *(percent(-each.round_ev.item()) for each in both)]]
    notes = []
    if cut is not None:
        cost, share = by_chart.round_ev.item() - cut.flat_ev.item(), cut.penetration.item()
        rows.append(
            [f"house edge, with a cut card at {share:.0%}", *(percent(cost - each.round_ev.item()) for each in both)]
        )
        notes.append(
            f"With the cut card, a round starts while fewer than {cut.cards_dealt.item():.0f} cards are gone, and one "
            f"player bets flat. That costs {percent(cost)} under the chart, and optimal play is taken to lose the same."
        )
    rows += [
        ["standard deviation of a round", *(f"{risk_figures(each)['standard_deviation']:.4f}" for each in both)],
        ["average wager", *(f"{each.average_wager.item():.4f}" for each in both)],
        ["element of risk", *(percent(risk_figures(each)["element_of_risk"]) for each in both)],
    ]
    return Section("The house edge", grids=[Grid(["", "under the chart", "under optimal play"], rows)], notes=notes)


def _net_wins(result: xarray.Dataset) -> Section:
    shown = result.net_win_prob[result.net_win_prob >= _LEAST_CHANCE]
    rows = [[signed(net), percent(chance)] for net, chance in zip(shown.net_win.values, shown.values, strict=True)]
    third = math.ceil(len(rows) / 3)
    tables = [Grid(["net win", "chance"], rows[start : start + third], 0) for start in range(0, len(rows), third)]
    bars = Bars.of("The chance of each net win of a round, in first bets.", shown[shown >= 1e-4])
    notes = ["Net wins whose chance rounds to nothing are left out."]
    notes += ["The chances of rounds with three hands or more are estimated; the variance is exact."] * (
        not result.net_win_exact
    )
    return Section("Net wins under the chart", grids=tables, bars=bars, notes=[" ".join(notes)])


def _rule_worths(table: dict[str, Any], value: float, asked: Question) -> Section:
    def rows() -> Iterator[list[str]]:
        for name, others in _OTHER_RULES.items():
            for other, words in others.items():
                if name in table and other != table[name]:
                    with suppress(InputError):  # such as a rule that cannot go with another
                        changed = asked.solve("blackjack", table | {name: other}, ["round_ev"]).round_ev.item()
                        yield [words, percent(value - changed, "+"), percent(-changed)]

    sentence = "Each line changes one rule, under optimal play off the top."
    return Section(
        "What each rule is worth", [sentence], [Grid(["rule", "change in the house edge", "house edge"], [*rows()])]
    )


def _removals(result: xarray.Dataset) -> Section:
    effects = [percent(effect, "+") for effect in result.removal_effect.sel(rank=list(RANKS)).values]
    sentence = "The change in the player's expected value when one card is removed from the shoe, under the chart."
    return Section("Effects of removal", [sentence], [Grid(RANKS, [effects], 0)])


def _conventions(by_chart: xarray.Dataset, optimal: xarray.Dataset) -> Section:
    chart = play_words(by_chart.strategy.item())
    return Section(
        "Conventions",
        [
            "Figures are computed, and not simulated. The house edge is the player's mean loss for each unit of the "
            "first bet. Off the top means the first round from a fresh shoe. Insurance is never taken.",
            "The average wager counts the player's own doubles and splits. The element of risk is the house edge off "
            "the top divided by it.",
            f"The chart is {chart}. Optimal play takes the best action for the very cards in the hand. Under it, split "
            f"hands are played by the method {optimal.split_strategy.item()}, and summed by the method "
            f"{optimal.split_method.item()}.",
        ],
    )
