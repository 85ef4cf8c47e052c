"""A side bet's answer, as sections."""

import math

import numpy as np
import xarray

from cutcard._results.selection import as_text, shared_values
from cutcard._results.sheet import Bars, Grid, Section
from cutcard._results.terminal import percent
from cutcard.solver.blackjack.side_bets.cards import CARDS, RANK_NAMES, SUIT_NAMES

# Rarer counts are left out of a table.
_LEAST_FREQUENCY = 1e-3


def describe(tables: xarray.Dataset) -> str:
    """What these cases share."""
    names = "bet", "decks", "deck", "remove", "hit_soft_17"
    shared = {name: as_text(value) for name, value in shared_values(tables, names).items()}
    decks, removed = shared.get("decks"), shared.get("remove")
    words = (
        shared.get("bet"),
        decks and f"{decks} {'Spanish ' * (shared.get('deck') == 'spanish')}deck{'s' * (decks != '1')}",
        removed and f"without {removed}",
        {"true": "H17", "false": "S17"}.get(shared.get("hit_soft_17", "")),
    )
    return ", ".join(filter(None, words))


def pay_section(case: xarray.Dataset) -> Section:
    names, pays = case.line_names.item().split("|"), case.pays.item().split(",")
    lines = zip(names, pays, case.line_prob.values.tolist(), case.line_return.values.tolist(), strict=False)
    rows = [
        [name, pay, f"{chance:.8f}", f"{1 / chance:,.1f}" if chance else "-", f"{won:+.6f}"]
        for name, pay, chance, won in lines
    ]
    missed, value = np.nansum(case.line_return) - case.ev.item(), case.ev.item()
    rows += [["no line", "-1", f"{missed:.8f}", "", f"{-missed:+.6f}"], ["in all", "", "", "", f"{value:+.6f}"]]
    sentences = [
        f"House edge: {percent(-value, digits=6)}. Standard deviation: {math.sqrt(case.variance):.4f}. "
        f"Hit frequency: {percent(case.hit_frequency.item())}."
    ]
    return Section(
        f"Side bet: {case.bet.item()}", sentences, [Grid(["line", "pays", "chance", "one in", "return"], rows)]
    )


def removal_section(case: xarray.Dataset) -> Section:
    effects = [percent(effect, "+", 3).removesuffix("%") for effect in case.removal_effect.sel(card=list(CARDS)).values]
    sentence = "Effects of removal: the change in the player's expected value, in percent, when one card is removed."
    return Section("Effects of removal", [sentence], [_by_card(effects)])


def _by_card(cells: list[str]) -> Grid:
    """One row, unless suits differ."""
    by_suit = np.reshape(cells, (len(RANK_NAMES), -1)).T.tolist()
    if all(row == by_suit[0] for row in by_suit):
        return Grid(RANK_NAMES, by_suit[:1], 0)
    return Grid(["", *RANK_NAMES], [[suit, *row] for suit, row in zip(SUIT_NAMES, by_suit, strict=True)])


def trigger_sentence(case: xarray.Dataset, count: str, prefix: str = "") -> str:
    trigger, is_highest, share, edge, win = (
        case[prefix + name].item()
        for name in ("trigger", "trigger_is_highest", "share_bet", "mean_edge", "win_per_100")
    )
    if math.isnan(trigger):
        return f"No {count} gives this bet an edge."
    return (
        f"Bet at a {count} of {trigger:+.0f} or {'less' if is_highest else 'more'}. That is {percent(share, digits=2)} "
        f"of rounds, with a mean edge of {percent(edge, digits=2)}, and wins {win:.4f} units in 100 rounds."
    )


def counting_sections(case: xarray.Dataset) -> list[Section]:
    count = "true count" if case.is_true_count else "running count"
    rounding = f"the unseen cards are rounded to the nearest {case.deck_estimate.item()}, and the count down"
    sentences = [
        f"Counting, with {case.cards_dealt.item():.0f} cards dealt and {case.players.item() or 'no'} other players. "
        f"The count starts at {case.start_count.item():g}{f'; {rounding}' * bool(case.is_true_count)}.",
        trigger_sentence(case, count),
    ]
    if "perfect_win_per_100" in case and not math.isnan(case.perfect_win_per_100):
        sentences.append(
            "With perfect knowledge of the cards, the bet is made in "
            f"{percent(case.perfect_share_bet.item(), digits=2)} of "
            f"rounds, and wins {case.perfect_win_per_100.item():.4f} ± {case.perfect_win_per_100_se.item():.4f} units "
            f"in 100 rounds, by {case.perfect.item():,} sampled shoes."
        )
    correlation = case.betting_correlation.item()
    sentences.append(
        "Every card has the same effect of removal, so no tags can follow this bet well. These were used:"
        if math.isnan(correlation)
        else f"These tags have a correlation of {correlation:z.3f} with the effects of removal:"
    )
    edges = case.advantage[case.frequency >= _LEAST_FREQUENCY]
    least, most = (percent(each.item(), "+", 1) for each in (edges.min(), edges.max()))
    bars = Bars.of(f"The player's edge by {count}, from {least} to {most}.", edges)
    return [
        Section("Counting the bet", sentences, [_by_card([f"{tag:g}" for tag in case.tags.values])]),
        Section("The edge by count", bars=bars),
    ]
