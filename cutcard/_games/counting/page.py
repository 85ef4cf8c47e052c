"""One case of counting in sentences. A saved result may lack some figures, and those are then left out."""

import math
from typing import Any

import xarray

from cutcard._games.counting.words import count_name, money
from cutcard._games.side_bet.words import trigger_sentence
from cutcard.solver.blackjack.cards import RANKS
from cutcard.solver.blackjack.systems import RED_SEVEN, USUAL_ACE_ADJUSTMENTS

# By the number of hands at the table, from Kilby, Fox and Lucas, Casino Operations Management.
_USUAL_ROUNDS_PER_HOUR = (209, 139, 105, 84, 70, 60, 52)
_CORRELATIONS = {"betting_correlation": ".3f", "insurance_correlation": ".3f", "playing_efficiency": ".2f"}


class Hint(str):
    """A sentence about the command's flags, which a printed sheet leaves out."""


def _figures(case: xarray.Dataset) -> dict[str, Any]:
    return {str(name): each.values.item() for name, each in case.variables.items() if not each.ndim}


def count_sentences(case: xarray.Dataset) -> list[str]:
    of, by_tag = _figures(case), dict[float, str]()
    for rank, tag in zip(RANKS, case.tags.values.tolist() if "tags" in case else (), strict=False):
        if of["system"] == RED_SEVEN and rank == "7":
            rank, tag = "red 7", 1
        by_tag[tag] = f"{by_tag.get(tag, '')} {rank}"
    tags = ", ".join(f"{tag:+g} for{ranks}" for tag, ranks in sorted(by_tag.items(), reverse=True) if tag)
    method = f"Start at {of['start_count']:g}, and go by the running count."
    if count_name(case) == "true count":
        method = f"Divide by the decks unseen, to the nearest {of['deck_estimate']} cards, and round down."
        method = f"Start at {of['start_count']:g}. {method}" if of["start_count"] else method
    lines = [f"Count {tags}."] * bool(tags) + [method]
    if adjustment := of.get("ace_adjustment"):
        lines.append(f"For bets only, add {adjustment:g} to the running count for each surplus ace that is unseen.")
    elif usual := USUAL_ACE_ADJUSTMENTS.get(of["system"]):
        flag = f"--ace-adjustment {usual}"
        lines.append(Hint(f"{of['system']} is usually played with a side count of aces. For that, add {flag}."))
    figures = ", ".join(
        f"{name.replace('_', ' ')} {of[name]:{form}}" for name, form in _CORRELATIONS.items() if name in of
    )
    return lines + [f"{figures.capitalize()}."] * bool(figures)


def outlook_sentences(case: xarray.Dataset) -> list[str]:
    of = _figures(case)
    flat = f" A flat bettor gets {of['flat_ev']:+.3%}." if "flat_ev" in of else ""
    lines = [f"A round: {of['win_rate']:+.5f} units, with a standard deviation of {of['round_sd']:.3f}.{flat}"]
    if of["has_edge"]:
        lines.append(
            f"SCORE {of['score']:.2f}. N0 {of['n0']:,.0f} rounds, or {of['n0'] / of['rounds_per_hour']:,.0f} hours. "
            f"Kelly bankroll {of['kelly_bankroll']:,.0f} units."
        )
    else:
        lines.append("These bets have no edge, so there is no SCORE.")
        lines.append(Hint("Try a wider --spread, a deeper cut or a --min-count."))
    hands = min(of.get("players", 0) + of.get("hands", 1), len(_USUAL_ROUNDS_PER_HOUR))
    lines.append(
        f"An hour is taken as {of['rounds_per_hour']:g} rounds. With {hands} hand{'s' * (hands > 1)} at the table, "
        f"about {_USUAL_ROUNDS_PER_HOUR[hands - 1]} is usual."
    )
    lines.append(Hint("Give your own pace as --rounds-per-hour."))
    if not math.isnan(of["unit"]):
        lines += _money_sentences(of)
    elif of["has_edge"]:
        lines.append(Hint("For bets in money, give a --bankroll or a --base-bet."))
    if not math.isnan(of.get("trip_ruin_prob", math.nan)):
        lines += _trip_sentences(case, of)
    if of.get("side_bet") and "side_bet_trigger" in of:
        lines.append(
            f"{of['side_bet']}: {trigger_sentence(case, count_name(case), 'side_bet_')} "
            f"The main game wins {100 * of['win_rate']:.4f} units in 100 rounds."
        )
    return lines + (_ceiling_sentences(of) if of.get("perfect") and "perfect_score" in of else [])


def _money_sentences(of: dict[str, Any]) -> list[str]:
    lines = [
        f"With a unit of {money(of['unit'])}, an hour of {of['rounds_per_hour']:g} rounds wins "
        f"{of['hourly_win']:+,.2f}, with a standard deviation of {of['hourly_sd']:,.0f}."
    ]
    if not of["ramp"] and (room := of["max_bet"] / of["unit"]) < of["spread"]:
        lines.append(f"The table's maximum leaves a spread of {room:.3g}.")
    if not math.isnan(of["risk_of_ruin"]):
        kelly = f" These bets are {of['kelly_fraction_bet']:.2f} times the Kelly bets." * of["has_edge"]
        lines.append(
            f"The risk of ever losing a bankroll of {money(of['bankroll'])} is {100 * of['risk_of_ruin']:.3g}%.{kelly}"
        )
    if not of["bankroll_suffices"]:
        by_risk = not math.isnan(of["max_risk"])
        wanted = f"a risk of {100 * of['max_risk']:g}%" if by_risk else f"a Kelly fraction of {of['kelly_fraction']:g}"
        lines.append(
            f"The table's minimum makes {wanted} impossible. That would take a bankroll of "
            f"{of['bankroll_for_fraction']:,.0f}."
        )
    if of["has_edge"]:
        lines.append(f"A risk of {100 * of['risk']:g}% needs a bankroll of {of['bankroll_needed']:,.0f}.")
    return lines if of["chip"] else [*lines, Hint("To round the bets for a table, give --chip.")]


def _trip_sentences(case: xarray.Dataset, of: dict[str, Any]) -> list[str]:
    quantiles = zip(case.quantile_level.values.tolist(), case.trip_quantiles.values.tolist(), strict=True)
    percentiles = "; ".join(f"{level:.0%} {wealth:,.0f}" for level, wealth in quantiles)
    return [
        f"A trip of {of['hours']:g} hour{'s' * (of['hours'] != 1)} with {money(of['trip_bankroll'])}: the chance of "
        f"losing it is {of['trip_ruin_prob']:z.1%}, and of ending ahead {of['trip_ahead_prob']:z.1%}.",
        f"Percentiles of the money at its end: {percentiles}.",
    ]


def _ceiling_sentences(of: dict[str, Any]) -> list[str]:
    def estimate(name: str, form: str = ".2f") -> str:
        return "none, for want of an edge" if math.isnan(of[name]) else f"{of[name]:{form}} ± {of[name + '_se']:{form}}"

    lines = [
        f"The ceiling, from {of['perfect']:,} sampled shoes and with standard errors. Perfect betting and play: SCORE "
        f"{estimate('perfect_score')}. Perfect betting with the chart: {estimate('perfect_betting_score')}.",
        f"This system's share of perfect betting and play: {estimate('share_of_perfect', '.1%')}. As a check, its own "
        f"SCORE on those shoes: {estimate('sampled_score')}.",
    ]
    unsolved = f"{of['perfect_unsolved']:,} of those shoes might run out within a round, and are valued by their count."
    return lines + [unsolved] * bool(of["perfect_unsolved"])
