"""Blackjack dealt card by card from a chart, at random or in every order. Shares no code with the solver."""

import random
from collections import Counter

DEFAULTS = {"hit_soft_17": False, "hole_card": "peek", "double_after_split": True, "max_hands": 4}
DEFAULTS |= {"resplit_aces": False, "split_aces": "one_card", "surrender": "none", "blackjack_pays": 1.5, "charlie": 0}


def chart_of(result):
    """By (row, upcard in pips), from a solved case."""
    codes = result.chart.flag_meanings.split()[1:]
    rows = zip(result.chart_row.values.tolist(), result.chart.values.tolist(), strict=True)
    return {(row, upcard): codes[code] for row, cells in rows for upcard, code in enumerate(cells, start=1)}


def total(hand):
    return sum(hand) + 10 if 1 in hand and sum(hand) <= 11 else sum(hand)


def code_for(chart, hand, upcard):
    return chart[f"{'soft' if total(hand) != sum(hand) else 'hard'} {total(hand)}", upcard]


def play_round(draw, chart, rules):
    hand, upcard, hole = [draw(), draw()], draw(), draw()
    natural, pair = total([upcard, hole]) == 21, hand[0] == hand[1]
    if total(hand) == 21:
        return 0 if natural else rules["blackjack_pays"]
    code = chart[",".join(["A23456789T"[hand[0] - 1]] * 2), upcard] if pair else code_for(chart, hand, upcard)
    if code[0] == "R" and rules["surrender"] != "none":
        return -1 if natural and rules["surrender"] == "late" else -0.5
    if natural and rules["hole_card"] == "peek":
        return -1
    if code in ("P", "Rp") or (code == "Ph" and rules["double_after_split"]):
        hands = split(hand[0], draw, chart, upcard, rules)
    else:
        hands = [finish(hand, code, True, draw, chart, upcard, rules)]
    if natural:
        return -sum(stake for _, stake in hands)
    dealer = [upcard, hole]
    while any(0 < score <= 21 for score, _ in hands) and (
        total(dealer) < 17 or (rules["hit_soft_17"] and sum(dealer) == 7 and 1 in dealer)
    ):
        dealer.append(draw())
    theirs = total(dealer) if total(dealer) <= 21 else 1
    return sum(stake * ((score > theirs) - (score < theirs)) for score, stake in hands)


def finish(hand, code, may_double, draw, chart, upcard, rules):
    """(0 for a bust, 22 for a charlie or else the total; the stake)"""
    stake = 2 if code[0] == "D" and may_double else 1
    while stake == 2 or code[-1] in "Hh":
        hand = [*hand, draw()]
        if sum(hand) > 21 or len(hand) == rules["charlie"]:
            return (0 if sum(hand) > 21 else 22), stake
        if stake == 2:
            break
        code = code_for(chart, hand, upcard)
    return total(hand), stake


def split(card, draw, chart, upcard, rules):
    limit = rules["max_hands"] if card > 1 or rules["resplit_aces"] else 2
    hands, waiting = [], 2
    while waiting:
        hand = [card, draw()]
        if hand[1] == card and len(hands) + waiting < limit:
            waiting += 1
            continue
        code = "S" if card == 1 and rules["split_aces"] == "one_card" else code_for(chart, hand, upcard)
        may_double = rules["double_after_split"] and (card > 1 or rules["split_aces"] == "double")
        hands.append(finish(hand, code, may_double, draw, chart, upcard, rules))
        waiting -= 1
    return hands


def simulate(shoe, chart, rounds, seed, **rules):
    cards, rng, rules = (
        [pips for pips in range(1, 11) for _ in range(shoe[pips - 1])],
        random.Random(seed),
        DEFAULTS | rules,
    )

    def dealt():
        for left in range(len(cards), 0, -1):
            place = int(rng.random() * left)
            cards[place], cards[left - 1] = cards[left - 1], cards[place]
            yield cards[left - 1]

    return [play_round(dealt().__next__, chart, rules) for _ in range(rounds)]


def every_deal(shoe, chart, **rules):
    """The chance of each net win. A round that wants one more card is dealt again with each that is left."""
    chances, started, rules = Counter(), [((), 1.0)], DEFAULTS | rules
    while started:
        cards, chance = started.pop()
        try:
            chances[play_round(list(cards[::-1]).pop, chart, rules)] += chance
        except IndexError:
            left = {pips: count - cards.count(pips) for pips, count in enumerate(shoe, start=1)}
            started += [((*cards, pips), chance * count / sum(left.values())) for pips, count in left.items() if count]
    return chances
