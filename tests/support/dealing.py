"""Blackjack dealt card by card from a chart, at random or in every order. Shares no code with the solver."""

import random
from collections import Counter

from tests.support.blackjack_oracle import DEFAULTS

DOUBLED = ["doubled", "doubled twice", "doubled three times"]


def chart_of(result):
    """By (row, upcard in pips), from a solved case."""
    codes, chart = result.chart.flag_meanings.split()[1:], {}
    for table in (result[name] for name in ("chart", "variant_chart") if name in result):
        for row, cells in zip(table[table.dims[0]].values.tolist(), table.values.tolist(), strict=True):
            chart |= {(row, upcard): codes[code] for upcard, code in enumerate(cells, start=1) if code >= 0}
    return chart


def total(hand):
    return sum(hand) + 10 if 1 in hand and sum(hand) <= 11 else sum(hand)


def code_for(chart, hand, upcard, is_free=False, doubles=0):
    row = f"{'soft' if total(hand) != sum(hand) else 'hard'} {total(hand)}"
    sections = [*(f", {cards} cards" for cards in range(len(hand), 2, -1)), ""]
    if is_free:
        sections = [*(f", free bet{each}" for each in sections), *sections]
    if doubles:
        sections = [f", {each}" for each in DOUBLED[doubles - 1 :: -1]]
    for section in sections:
        if (row + section, upcard) in chart:
            return chart[row + section, upcard]
    return "S"


def play_round(draw, chart, rules):
    """`draw()` gives a card, and `draw(card)` the suit of such a card, with 0 for spades."""
    hand, upcard, hole = [draw(), draw()], draw(), draw()
    natural, pair = total([upcard, hole]) == 21, hand[0] == hand[1]
    if total(hand) == 21:
        return 0 if natural and not rules["natural_wins"] else rules["blackjack_pays"]
    code = chart[",".join(["A23456789T"[hand[0] - 1]] * 2), upcard] if pair else code_for(chart, hand, upcard)
    if code[0] == "R" and rules["surrender"] != "none":
        return -1 if natural and rules["surrender"] == "late" else -0.5
    if natural and rules["hole_card"] == "peek":
        return -1
    if code in ("P", "Rp") or (code == "Ph" and rules["double_after_split"]):
        hands = split(hand[0], draw, chart, upcard, rules)
    else:
        hands = [finish(hand, code, True, draw, chart, upcard, rules)]
    dealer = [upcard, hole]
    while any(isinstance(score, int) for score, _, _ in hands) and (
        total(dealer) < 17 or (rules["hit_soft_17"] and sum(dealer) == 7 and 1 in dealer)
    ):
        dealer.append(draw())
    return sum(net(*each, "natural" if natural else total(dealer), rules) for each in hands)


def net(score, win, lose, theirs, rules):
    if score in ("won", "rescued"):
        return win if score == "won" else -lose / 2
    if score == "bust" or theirs == "natural":
        return -lose
    if score == "charlie":
        return win
    if theirs > 21:
        return 0 if theirs == 22 and rules["dealer_22"] == "push" else win
    return win if score > theirs else -lose if score < theirs else {"push": 0, "lose": -lose, "win": win}[rules["ties"]]


def finish(hand, code, may_double, draw, chart, upcard, rules, is_split=False, is_free=False):
    """(its total, or how it ended; what it may win; what it may lose)"""
    win, lose, doubles = 1, int(not is_free), 0
    while sum(hand) <= 21 and len(hand) != rules["charlie"] and not (total(hand) == 21 and rules["player_21_wins"]):
        if doubles:
            may_double = doubles <= rules["redoubles"]
        elif len(hand) > 2 and rules["double_cards"] == "two":
            may_double = False
        if code[0] == "D" and may_double:
            lose += 0 if rules["free_double"] and len(hand) == 2 and total(hand) in (9, 10, 11) else win
            win, doubles = 2 * win, doubles + 1
        elif doubles and code[0] == "R" and rules["double_rescue"]:
            return "rescued", win, lose
        elif doubles or code[-1] not in "Hh":
            break
        hand = [*hand, draw()]
        code = code_for(chart, hand, upcard, is_free, doubles)
    if sum(hand) > 21:
        return "bust", win, lose
    if total(hand) == 21 and not doubles and (rules["bonus_after_split"] or not is_split):
        win *= bonus(hand, draw, rules)
    has_won = total(hand) == 21 and rules["player_21_wins"]
    return "won" if has_won else "charlie" if len(hand) == rules["charlie"] else total(hand), win, lose


def bonus(hand, draw, rules):
    if len(hand) >= 5:
        return rules["bonus_cards"][min(len(hand), 7) - 5]
    payouts = {(6, 7, 8): rules["bonus_678"], (7, 7, 7): rules["bonus_777"]}.get(tuple(sorted(hand)), [1])
    if len(set(payouts)) == 1:
        return payouts[0]
    suit = draw(hand[0])
    return payouts[0] if any(draw(card) != suit for card in hand[1:]) else payouts[1 if suit else 2]


def split(card, draw, chart, upcard, rules):
    limit = rules["max_hands"] if card > 1 or rules["resplit_aces"] else 2
    hands, waiting = [], 2
    while waiting:
        hand = [card, draw()]
        if hand[1] == card and len(hands) + waiting < limit:
            waiting += 1
            continue
        is_free = rules["free_split"] and card != 10 and len(hands) > 0
        code = "S" if card == 1 and rules["split_aces"] == "one_card" else code_for(chart, hand, upcard, is_free)
        may_double = rules["double_after_split"] and (card > 1 or rules["split_aces"] == "double")
        hands.append(finish(hand, code, may_double, draw, chart, upcard, rules, True, is_free))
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


class Wanted(Exception):
    """One more card; or with an argument, the suit of such a card."""


def every_deal(shoe, chart, **rules):
    """The chance of each net win. A round that wants one more card is dealt again with each that is left."""
    chances, started, rules = Counter(), [((), (), 1.0)], DEFAULTS | rules
    while started:
        cards, suits, chance = started.pop()
        to_come = list(cards[::-1]), [suit for _, suit in suits[::-1]]

        def draw(card=0, to_come=to_come):
            if not to_come[card > 0]:
                raise Wanted(card)
            return to_come[card > 0].pop()

        try:
            chances[play_round(draw, chart, rules)] += chance
        except Wanted as wanted:
            if card := wanted.args[0]:
                left = {
                    (cards, (*suits, (card, suit))): rules["decks"] - suits.count((card, suit)) for suit in range(4)
                }
            else:
                left = {((*cards, pips), suits): count - cards.count(pips) for pips, count in enumerate(shoe, start=1)}
            started += [(*more, chance * count / sum(left.values())) for more, count in left.items() if count]
    return chances
