"""A card counter's game, dealt card by card from shuffled shoes. It shares no code with the solver.

A card is its pips, with 1 for an ace. A row is a hard total, SOFT and a soft total, or PAIR and the pips of a pair.
"""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numba
import numpy as np

SOFT, PAIR, ROWS = 30, 60, 71
# The bits of a play.
HITS, DOUBLES, SPLITS, SURRENDERS = 1, 2, 4, 8
AS_CHART = -1
MOST_COUNT = 20
# Net wins are tallied in twentieths of a bet.
NET_WINS = np.arange(-400, 401) / 20
# A hand, an upcard, an index, and the codes at or above it and below it.
IndexRow = tuple[str, str, float, str, str]


class Rules(NamedTuple):
    cards_dealt: int
    hit_soft_17: bool
    max_hands: int
    resplit_aces: bool
    split_aces_hit: bool
    split_aces_double: bool
    double_after_split: bool
    early_surrender: bool
    blackjack_pays: float
    charlie: int
    # 0 for a system that goes by its running count.
    deck_estimate: int
    start_count: float
    insurance_index: float


class Tables(NamedTuple):
    tags: np.ndarray  # [card]
    checked: np.ndarray  # [upcard]
    may_surrender: np.ndarray  # [upcard]
    may_double: np.ndarray  # [row]
    chart: np.ndarray  # [cards, row, upcard]
    # [play or surrender, row, upcard], and then for the plays [below or not].
    indices: np.ndarray
    plays: np.ndarray


class Dealt(NamedTuple):
    # [count from -20, net win]: rounds.
    tally: np.ndarray
    # [round, count or net win], for as many of the first rounds as were asked for.
    record: np.ndarray

    def moments(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """By count: the rounds, and the mean and variance of their net wins."""
        rounds = self.tally.sum(axis=1)
        mean, square = (self.tally @ NET_WINS**power / np.maximum(rounds, 1) for power in (1, 2))
        return rounds, mean, square - mean**2

    def score(self, bets: np.ndarray) -> tuple[float, float]:
        """With these bets by count, and its standard error."""
        rounds = self.tally.sum()
        mean, square = (bets**power @ self.tally @ NET_WINS**power / rounds for power in (1, 2))
        ratio = mean / math.sqrt(square - mean**2)
        return 1e6 * ratio**2, 2e6 * abs(ratio) / math.sqrt(rounds)


def deal_solved(case: Any, rounds: int, seed: int = 0, recorded: int = 0) -> Dealt:
    """Deal a solved case of counting. Only its parameters, its tags, its chart and its indices are read."""
    upcards, indices = case.upcard.values.tolist(), []
    chart: dict[tuple[str, str], str] = {}
    for table in (case[name] for name in ("chart", "variant_chart") if name in case):
        codes, rows = table.flag_meanings.split()[1:], table[table.dims[0]].values.tolist()
        chart |= {(rows[row], upcards[up]): codes[code] for (row, up), code in np.ndenumerate(table) if code >= 0}
    codes = ["", *case.at_or_above.flag_meanings.split()[1:]]
    for row, up in np.argwhere(~np.isnan(case["index"].values)):
        above, below = (codes[case[side].values[row, up] + 1] for side in ("at_or_above", "below"))
        hand = str(case.index_row.values[row]).removeprefix("surrender ")
        indices.append((hand, upcards[up], case["index"].values[row, up], above, below))
    given = {name: value.values.tolist() for name, value in case.variables.items()}
    return deal(given, chart, indices, rounds, seed, recorded)


def deal(
    case: Mapping[str, Any],
    chart: Mapping[tuple[str, str], str],
    indices: Iterable[IndexRow],
    rounds: int,
    seed: int = 0,
    recorded: int = 0,
) -> Dealt:
    """`case` has the parameters of counting, and `tags`. `chart` has codes by row and upcard."""
    cards, doubling = np.arange(11), {"any": range(ROWS), "9-11": (9, 10, 11), "10-11": (10, 11), "none": ()}
    tables = Tables(
        np.array([0, *case["tags"]], float),
        np.isin(cards, {"peek": (1, 10), "peek_ace": (1,), "enhc": ()}[case["hole_card"]]),
        (case["surrender"] != "none") & ((cards != 1) | (case["surrender"] != "early_ten")),
        np.isin(np.arange(ROWS), doubling[case["double"]]),
        np.zeros((22, ROWS, 11), np.int8),
        np.full((2, ROWS, 11), np.nan),
        np.zeros((2, ROWS, 11, 2), np.int8),
    )
    for (name, upcard), code in chart.items():  # a section of longer hands comes after those of shorter ones
        hand, _, section = name.partition(", ")
        tables.chart[int(section[:1] or 2) :, _row(hand), _pips(upcard)] = _play(code, case)
    insurance_index = math.inf
    for hand, upcard, index, *sides in indices:
        if hand == "insurance":
            insurance_index = index
        else:
            place = int("R" in sides), _row(hand), _pips(upcard)
            tables.indices[place], tables.plays[place] = index, [_play(code, case) for code in sides]
    is_balanced = not np.dot(case["tags"], case["shoe"])
    rules = Rules(
        int(case["cards_dealt"]),
        case["hit_soft_17"],
        case["max_hands"],
        case["resplit_aces"],
        case["split_aces"] != "one_card",
        case["split_aces"] == "double",
        case["double_after_split"],
        case["surrender"].startswith("early"),
        case["blackjack_pays"],
        case["charlie"],
        case["deck_estimate"] * is_balanced,
        case["start_count"],
        insurance_index,
    )
    dealt = Dealt(np.zeros((2 * MOST_COUNT + 1, len(NET_WINS)), np.int64), np.zeros((recorded, 2)))
    _deal(rules, tables, cards[1:].repeat(case["shoe"]), rounds, np.uint64(seed), dealt.tally, dealt.record)
    return dealt


def _pips(card: str) -> int:
    return "A23456789T".index(card) + 1


def _row(hand: str) -> int:
    return PAIR + _pips(hand[0]) if "," in hand else int(hand.split()[-1]) + SOFT * hand.startswith("soft")


def _play(code: str, case: Mapping[str, Any]) -> int:
    if not code:
        return AS_CHART
    splits = code in ("P", "Rp") or (code[0] == "P" and case["double_after_split"])
    hits, doubles = code[-1] in "HhDd", "d" in code.lower()
    return HITS * hits + DOUBLES * doubles + SPLITS * splits + SURRENDERS * (code[0] == "R")


inlined = numba.njit(forceinline=True, error_model="numpy", _nrt=False)


@inlined
def _total_row(hard: int, has_ace: bool) -> int:
    return SOFT + hard + 10 if has_ace and hard <= 11 else hard


@inlined
def _count(rules: Rules, running: float, unseen: int) -> float:
    if not rules.deck_estimate:
        return running
    return 52 * running / (max(int(unseen / rules.deck_estimate + 0.5), 1) * rules.deck_estimate)


@inlined
def _decide(
    rules: Rules, tables: Tables, cards: int, row: int, own_row: int, up: int, running: float, unseen: int
) -> int:
    """`own_row` is the hand's row in the chart, and `row` is that of the index."""
    play = AS_CHART
    index = tables.indices[0, row, up]
    if not math.isnan(index):
        play = tables.plays[0, row, up, int(_count(rules, running, unseen) < index)]
    return tables.chart[cards, own_row, up] if play == AS_CHART else play


@inlined
def _first_play(rules: Rules, tables: Tables, one: int, other: int, up: int, running: float, unseen: int) -> int:
    total = _total_row(one + other, one == 1 or other == 1)
    own = PAIR + one if one == other else total
    if tables.chart[2, own, up] & SPLITS and rules.max_hands == 1:
        charted = tables.chart[2, own, up] | tables.chart[2, total, up]
        chart_row, follows_total = total, True
    else:
        charted = tables.chart[2, own, up]
        chart_row, follows_total = own, not charted & SPLITS
    row = total if follows_total and math.isnan(tables.indices[1, own, up]) else own
    surrenders = charted & SURRENDERS > 0
    index = tables.indices[1, row, up]
    if not math.isnan(index):
        surrenders = tables.plays[1, row, up, int(_count(rules, running, unseen) < index)] != AS_CHART
    if surrenders and tables.may_surrender[up]:
        return SURRENDERS
    row = total if follows_total and math.isnan(tables.indices[0, own, up]) else own
    return _decide(rules, tables, 2, row, chart_row, up, running, unseen) & ~SURRENDERS


@inlined
def _round(rules: Rules, tables: Tables, shoe: Any, top: int, running: float, hands: Any) -> tuple[float, int]:
    """The net win, and the cards that are then gone. `hands` is room for each hand's total and stake."""
    one, other, up, hole = shoe[top], shoe[top + 1], shoe[top + 2], shoe[top + 3]
    running, unseen, top = running + tables.tags[up], len(shoe) // 2 - top - 1, top + 4
    with_hand, dealer_natural = running + tables.tags[one] + tables.tags[other], up * hole == 10 and up + hole == 11
    net = 0.0
    if up == 1 and _count(rules, with_hand, unseen - 2) >= rules.insurance_index:
        net = 1.0 if dealer_natural else -0.5
    if one * other == 10 and one + other == 11:
        return net + (0.0 if dealer_natural else rules.blackjack_pays), top
    play = _first_play(rules, tables, one, other, up, with_hand, unseen - 2)
    if play == SURRENDERS:
        return net - (1.0 if dealer_natural and not rules.early_surrender else 0.5), top
    if dealer_natural and tables.checked[up]:
        return net - 1, top

    is_split = play & SPLITS > 0 and rules.max_hands > 1
    limit = rules.max_hands if one > 1 or rules.resplit_aces else 2
    may_hit = not is_split or one > 1 or rules.split_aces_hit
    may_double = not is_split or (rules.double_after_split and (one > 1 or rules.split_aces_double))
    count, played, dealer_draws = 1 + is_split, 0, False
    while played < count:
        if is_split:
            other, top = shoe[top], top + 1
            if other == one and count < limit:
                count += 1
                continue
        hard, has_ace, cards, stake = one + other, one == 1 or other == 1, 2, 1
        with_hand = running + tables.tags[one] + tables.tags[other]
        while may_hit and hard <= 21 and stake == 1 and cards != rules.charlie:
            row = _total_row(hard, has_ace)
            if is_split or cards > 2:
                play = _decide(rules, tables, cards, row, row, up, with_hand, unseen - cards)
            if play & DOUBLES and cards == 2 and may_double and tables.may_double[row]:
                stake = 2
            elif not play & HITS:
                break
            card, top = shoe[top], top + 1
            hard, has_ace, cards, with_hand = (
                hard + card,
                has_ace or card == 1,
                cards + 1,
                with_hand + tables.tags[card],
            )
        total = 0 if hard > 21 else 99 if cards == rules.charlie else _total_row(hard, has_ace) % SOFT
        hands[played, 0], hands[played, 1], played = total, stake, played + 1
        dealer_draws |= 0 < total < 99

    hard, has_ace = up + hole, up == 1 or hole == 1
    row = _total_row(hard, has_ace)
    while dealer_draws and (row % SOFT < 17 or (row == SOFT + 17 and rules.hit_soft_17)):
        hard, has_ace, top = hard + shoe[top], has_ace or shoe[top] == 1, top + 1
        row = _total_row(hard, has_ace)
    dealer = 100 if dealer_natural else 1 if hard > 21 else row % SOFT
    for hand in range(count):
        net += hands[hand, 1] * np.sign(hands[hand, 0] - dealer)
    return net, top


@numba.njit(error_model="numpy", cache=True)
def _deal(rules: Rules, tables: Tables, cards: Any, rounds: int, seed: Any, tally: Any, record: Any) -> None:
    size, hands, done = len(cards), np.zeros((8, 2), np.int64), 0
    # Twice over, so that a round which uses up the shoe goes on with the discards.
    shoe, state = np.concatenate((cards, cards)), seed * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
    while done < rounds:
        for place in range(size - 1):
            # Knuth's 64-bit linear generator, of which only the top half is used.
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            chosen = place + np.int64((state >> np.uint64(32)) * np.uint64(size - place) >> np.uint64(32))
            shoe[place], shoe[chosen] = shoe[chosen], shoe[place]
        for place in range(min(size, 52)):
            shoe[size + place] = shoe[place]
        top, running = 0, rules.start_count
        while top < rules.cards_dealt:
            count = min(max(math.floor(_count(rules, running, size - top)), -MOST_COUNT), MOST_COUNT)
            net, end = _round(rules, tables, shoe, top, running, hands)
            for place in range(top, end):
                running += tables.tags[shoe[place]]
            tally[count + MOST_COUNT, int(20 * net + 400.5)] += 1
            if done < len(record):
                record[done, 0], record[done, 1] = count, net
            top, done = end, done + 1
