"""Blackjack by brute force. It shares no code and no shortcut with the solver.

The hole card is really dealt first, and hidden from every decision. A split is played out card by card, hand after
hand, against one dealer's hand. Cards are their pips (ace 1); a pile is a sorted tuple. Single hands are worked in
exact fractions, so ties are real ties.
"""

from collections import Counter
from fractions import Fraction
from functools import cache
from math import comb, nan
from typing import NamedTuple

CARDS = range(1, 11)
HANDS = [(first, second) for first in CARDS for second in CARDS if first <= second]
ACTIONS = ["stand", "hit", "double", "split", "surrender"]
DEFAULTS = {
    "hit_soft_17": False,
    "hole_card": "peek",
    "double": "any",
    "double_after_split": True,
    "max_hands": 4,
    "resplit_aces": False,
    "split_aces": "one_card",
    "surrender": "none",
    "blackjack_pays": 1.5,
    "charlie": 0,
    "split_strategy": "cdz-",
    "split_method": "exact",
    "decks": None,
    "dealer_22": "bust",
    "ties": "push",
    "natural_wins": False,
    "player_21_wins": False,
    "double_cards": "two",
    "double_rescue": False,
    "redoubles": 0,
    "free_double": False,
    "free_split": False,
    "bonus_cards": [1, 1, 1],
    "bonus_678": [1, 1, 1],
    "bonus_777": [1, 1, 1],
    "bonus_after_split": True,
}
BUST, BUST_22, CHARLIE, WON, RESCUED, NATURAL = 0, 1, 50, 60, 70, 99


class Hand(NamedTuple):
    cards: tuple
    win: int = 1
    lose: int = 1
    doubles: int = 0
    # The rank that was split, if any.
    pair: int = 0
    # The suit of all its cards, while that may matter; "other" is one of the three that are not spades.
    suit: str = ""


class OutOfCards(Exception):
    pass


def total(hand):
    return sum(hand) + 10 if 1 in hand and sum(hand) <= 11 else sum(hand)


def add(pile, card):
    return tuple(sorted((*pile, card)))


def remove(pile, *cards):
    pile = list(pile)
    for card in cards:
        pile.remove(card)
    return tuple(pile)


def holds(pile, *cards):
    return not Counter(cards) - Counter(pile)


@cache
def draws(pile):
    if not pile:
        raise OutOfCards
    return [(Fraction(count, len(pile)), card, remove(pile, card)) for card, count in Counter(pile).items()]


@cache
def dealer_totals(hand, pile, hit_soft_17):
    if hand == (1, 10):
        return {NATURAL: 1}
    if total(hand) > 17 or (total(hand) == 17 and not (hit_soft_17 and sum(hand) == 7)):
        return {total(hand) if total(hand) <= 21 else BUST_22 if total(hand) == 22 else BUST: 1}
    totals = Counter()
    for chance, card, rest in draws(pile):
        for end, further in dealer_totals(add(hand, card), rest, hit_soft_17).items():
            totals[end] += chance * further
    return totals


class Table:
    """One set of rules, one shoe and one upcard."""

    def __init__(self, shoe, upcard, **rules):
        self.__dict__.update(DEFAULTS | rules)
        self.upcard = upcard
        self.pile = remove(tuple(card for card in CARDS for _ in range(shoe[card - 1])), upcard)
        self.checks = upcard in {"peek": (1, 10), "peek_ace": (1,), "enhc": ()}[self.hole_card]
        for name in ("best", "play", "settle", "play_split"):
            setattr(self, name, cache(getattr(self, name)))

    def is_natural(self, hole):
        return self.upcard + hole == 11 and 1 in (self.upcard, hole)

    def holes(self, unseen):
        """Each hole card with which play goes on, its chance given that, and the cards left to draw."""
        going_on = [each for each in draws(unseen) if not (self.checks and self.is_natural(each[1]))]
        share = sum(chance for chance, _, _ in going_on)
        return [(chance / share, hole, pile) for chance, hole, pile in going_on]

    def natural_chance(self, unseen):
        return sum(chance for chance, hole, _ in draws(unseen) if self.is_natural(hole))

    def started(self, card, **state):
        """A hand of one card, in each suit that makes a difference."""
        if card not in (6, 7, 8) or len(set(self.bonus_678)) == len(set(self.bonus_777)) == 1:
            return [(1, Hand((card,), **state))]
        return [
            (Fraction(count, 4), Hand((card,), suit=suit, **state)) for count, suit in ((1, "spades"), (3, "other"))
        ]

    def grown(self, hand, card):
        """The hand with one more card, in each suit that makes a difference."""
        mixed = hand._replace(cards=add(hand.cards, card), suit="")
        if not hand.suit or hand.doubles or not (holds((6, 7, 8), *mixed.cards) or holds((7, 7, 7), *mixed.cards)):
            return [(1, mixed)]
        seen = hand.cards.count(card)
        matches = Fraction(self.decks - seen, 4 * self.decks - seen)
        return [each for each in ((1 - matches, mixed), (matches, mixed._replace(suit=hand.suit))) if each[0]]

    def dealt(self, first, second, **state):
        return [(a * b, hand) for a, one in self.started(first, **state) for b, hand in self.grown(one, second)]

    def is_free_double(self, hand):
        return self.free_double and len(hand.cards) == 2 and total(hand.cards) in (9, 10, 11)

    def staked(self, hand, action):
        if action != "double":
            return hand
        lose = hand.lose if self.is_free_double(hand) else hand.lose + hand.win
        return hand._replace(win=2 * hand.win, lose=lose, doubles=hand.doubles + 1)

    def score(self, cards):
        if total(cards) > 21:
            return BUST
        if total(cards) == 21 and self.player_21_wins:
            return WON
        return CHARLIE if len(cards) == self.charlie else max(total(cards), 16)

    def odds(self, hand):
        if hand.doubles or (hand.pair and not self.bonus_after_split) or total(hand.cards) != 21:
            return 1
        if len(hand.cards) >= 5:
            return Fraction(str(self.bonus_cards[min(len(hand.cards), 7) - 5]))
        payouts = {(6, 7, 8): self.bonus_678, (7, 7, 7): self.bonus_777}.get(hand.cards, [1] * 3)
        return Fraction(str(payouts[["", "other", "spades"].index(hand.suit)]))

    def ended(self, hand, action):
        """(score, what it may win, what it may lose)"""
        return RESCUED if action == "rescue" else self.score(hand.cards), hand.win * self.odds(hand), hand.lose

    def actions(self, hand):
        """But for splitting and surrender."""
        cards, is_split_ace = hand.cards, hand.pair == 1
        if (
            self.score(cards) in (BUST, CHARLIE, WON)
            or sum(cards) == 21
            or (is_split_ace and self.split_aces == "one_card")
        ):
            return ("stand",)
        if hand.doubles:
            return ("stand", *["double"] * (hand.doubles <= self.redoubles), *["rescue"] * self.double_rescue)
        totals = {"any": range(22), "9-11": (9, 10, 11), "10-11": (10, 11), "none": ()}[self.double]
        doubles = self.is_free_double(hand) or (
            total(cards) in totals and (len(cards) == 2 or self.double_cards == "any")
        )
        if hand.pair and not (self.double_after_split and (not is_split_ace or self.split_aces == "double")):
            doubles = False
        return ("stand", "hit", "double") if doubles else ("stand", "hit")

    def net(self, finished, end):
        score, win, lose = finished
        if score in (WON, RESCUED):
            return win if score == WON else Fraction(-lose, 2)
        if score == BUST or end == NATURAL:
            return -lose
        if score != CHARLIE and end == BUST_22 and self.dealer_22 == "push":
            return 0
        return win if score > end else -lose if score < end else {"push": 0, "lose": -lose, "win": win}[self.ties]

    def settle(self, finished, hole, pile):
        """The net win of the finished hands."""
        if self.is_natural(hole):
            ends = {NATURAL: 1}
        elif any(16 <= score <= 21 for score, _, _ in finished):
            ends = dealer_totals(add((self.upcard,), hole), pile, self.hit_soft_17)
        else:
            ends = {BUST: 1}
        return sum(chance * self.net(each, end) for end, chance in ends.items() for each in finished)

    def drawing(self, hand, action, pile):
        hand = self.staked(hand, action)
        return [(a * b, grown, rest) for a, card, rest in draws(pile) for b, grown in self.grown(hand, card)]

    def play(self, hand, action, hole, pile):
        """One hand's net win with a known hole card, of which its later decisions know nothing."""
        if action in ("stand", "rescue"):
            return self.settle((self.ended(hand, action),), hole, pile)
        return sum(
            chance * self.play(grown, self.best(grown, add(rest, hole), self.actions(grown)), hole, rest)
            for chance, grown, rest in self.drawing(hand, action, pile)
        )

    def value(self, hand, unseen, action):
        if action == "stand" and hand.cards == (1, 10) and not hand.pair:
            paid = [chance for chance, hole, _ in self.holes(unseen) if self.natural_wins or not self.is_natural(hole)]
            return sum(paid) * Fraction(str(self.blackjack_pays))
        return sum(chance * self.play(hand, action, hole, pile) for chance, hole, pile in self.holes(unseen))

    def best(self, hand, unseen, actions):
        return max(actions, key=lambda action: self.value(hand, unseen, action)) if len(actions) > 1 else "stand"

    def limit(self, pair):
        return min(self.max_hands, 2) if pair == 1 and not self.resplit_aces else self.max_hands

    def split_action(self, hand, further=0):
        if len(actions := self.actions(hand)) == 1:
            return "stand"
        others = {"cdz-": 0, "cdp1": 1, "cdp": 1 + further}[self.split_strategy]
        unseen = remove(self.pile, *hand.cards, *[hand.pair] * others)
        return self.best(hand if others else hand._replace(pair=0), unseen, actions)

    def play_split(self, pair, finished, hand, waiting, hole, pile):
        """The net win of all the hands: `finished` ones, the `hand` in play, and `waiting` single pair cards."""
        if hand is None:
            if not waiting:
                return float(self.settle(finished, hole, pile))
            is_free = self.free_split and pair != 10 and len(finished) > 0
            hands = self.started(pair, pair=pair, lose=int(not is_free))
            return sum(
                chance * self.play_split(pair, finished, each, waiting - 1, hole, pile) for chance, each in hands
            )
        action = "hit" if len(hand.cards) == 1 else self.split_action(hand)
        if action in ("stand", "rescue"):
            return self.play_split(pair, add(finished, self.ended(hand, action)), None, waiting, hole, pile)
        net = 0.0
        for chance, grown, rest in self.drawing(hand, action, pile):
            if grown.cards == (pair, pair) and len(finished) + 1 + waiting < self.limit(pair):
                net += chance * self.play_split(pair, finished, hand, waiting + 1, hole, rest)
            else:
                net += chance * self.play_split(pair, finished, grown, waiting, hole, rest)
        return net

    def split(self, pair):
        if self.split_method != "exact":
            return SplitFormulas(self, pair).estimate()
        if self.split_strategy == "cdp":
            return SplitFormulas(self, pair).exact()
        holes = self.holes(remove(self.pile, pair, pair))
        return sum(chance * self.play_split(pair, (), None, 2, hole, pile) for chance, hole, pile in holes)

    def first_decision(self, hand):
        """The value of each option, the best of those allowed, and the hand's value before any check."""
        unseen = remove(self.pile, *hand.cards)
        natural = self.natural_chance(unseen)
        values = {}
        if self.holes(unseen):
            values = {action: self.value(hand, unseen, action) for action in ACTIONS[:3]}
            if hand.cards[0] == hand.cards[1] and self.max_hands > 1:
                values["split"] = self.split(hand.cards[0])

        lost = natural if self.checks else 0
        against_natural = Fraction(str(self.blackjack_pays)) * self.natural_wins if hand.cards == (1, 10) else -1
        overall = {
            action: (1 - lost) * value + lost * against_natural
            for action, value in values.items()
            if action in ("split", *self.actions(hand))
        } or {None: against_natural}
        if self.surrender == "late" and values:
            overall["surrender"] = -(1 - natural) / Fraction(2) + natural * against_natural
        elif self.surrender == "early" or (self.surrender == "early_ten" and self.upcard != 1):
            overall["surrender"] = Fraction(-1, 2)
        # A split's value is a float, so its ties are not exact.
        action = next(action for action, value in overall.items() if value >= max(overall.values()) - 1e-14)
        return values, action, overall[action]


class SplitFormulas:
    """What is defined by a formula and not by play: `cdp` resplits and the estimates, one sequence at a time."""

    def __init__(self, table, pair):
        self.table, self.pair, self.limit = table, pair, table.limit(pair)
        self.start = remove(table.pile, pair, pair)
        self.natural = {1: 10, 10: 1}[table.upcard] if table.checks else None
        self.follow = cache(self.follow)

    def sequences(self, drawn=""):
        hands = 2 + drawn.count("s")
        if hands in (self.limit, drawn.count("n")):
            return [drawn]
        return self.sequences(drawn + "s") + self.sequences(drawn + "n")

    def follow(self, hand, further, hole, pile):
        action = self.table.split_action(hand, further)
        if action in ("stand", "rescue"):
            return self.table.play(hand, action, hole, pile)
        drawing = self.table.drawing(hand, action, pile)
        return sum(chance * self.follow(grown, further, hole, rest) for chance, grown, rest in drawing)

    def two_cards(self, further, second):
        unseen = remove(self.start, *[self.pair] * further, second)
        return sum(
            share * chance * self.follow(hand, further, hole, pile)
            for share, hand in self.table.dealt(self.pair, second, pair=self.pair)
            for chance, hole, pile in self.table.holes(unseen)
        )

    def chance(self, card, count, cards, naturals):
        if self.natural is None:
            return Fraction(count, cards)
        return Fraction(count, cards - 1) * (1 if card == self.natural else 1 - Fraction(1, cards - naturals))

    def one_hand(self, further, seconds, renormalise=False):
        pile = remove(self.start, *[self.pair] * further)
        pile = [card for card in pile if card in seconds or not renormalise]
        return sum(
            self.chance(card, count, len(pile), pile.count(self.natural)) * self.two_cards(further, card)
            for card, count in Counter(pile).items()
            if card in seconds
        )

    def sequence_chance(self, sequence):
        product, pairs, cards, naturals = (
            1,
            self.start.count(self.pair),
            len(self.start),
            self.start.count(self.natural),
        )
        for kind in sequence:
            chance = self.chance(self.pair, pairs, cards, naturals)
            product *= chance if kind == "s" else 1 - chance
            pairs, cards = max(pairs - (kind == "s"), 0), cards - 1
            naturals -= kind == "s" and self.pair == self.natural
        return product

    def exact(self):
        def weighted(further, seconds):
            chance = self.sequence_chance("s" * further)
            return chance and chance * self.one_hand(further, seconds)

        net = 0
        for sequence in self.sequences():
            k, j = sequence.count("s"), sequence.count("n")
            net += j * sum((-1) ** i * comb(j - 1, i) * weighted(k + i, set(CARDS) - {self.pair}) for i in range(j))
            if free := k + 2 - j:
                net += free * sum((-1) ** i * comb(j, i) * weighted(k + i, CARDS) for i in range(j + 1))
        return net

    def estimate(self):
        net = 0
        for sequence in self.sequences():
            k, j = sequence.count("s"), sequence.count("n")
            if self.table.split_method == "griffin" and k + 2 == self.limit:
                j = 0
            if chance := self.sequence_chance(sequence):
                other = self.one_hand(k, set(CARDS) - {self.pair}, renormalise=True)
                net += chance * (j * other + (k + 2 - j) * self.one_hand(k, CARDS))
        return net


def solve(shoe, **rules):
    """Every result, as nested lists. Raises OutOfCards if any play can run out."""
    results = {f"{action}_ev": [[nan] * 10 for _ in HANDS] for action in ACTIONS[:3]}
    results["split_ev"] = [[nan] * 10 for _ in CARDS]
    results["best_action"] = [[-1] * 10 for _ in HANDS]
    results["dealer_prob"] = [[nan] * 7 for _ in CARDS]
    round_ev = 0
    for upcard in (card for card in CARDS if shoe[card - 1]):
        table = Table(shoe, upcard, **rules)
        ends = Counter(dealer_totals((upcard,), table.pile, table.hit_soft_17))
        ends[BUST] += ends[BUST_22]
        results["dealer_prob"][upcard - 1] = [float(ends[end]) for end in (17, 18, 19, 20, 21, BUST, NATURAL)]
        for first_chance, first, rest in draws(table.pile):
            for second_chance, second, _ in draws(rest):
                hand, cells = add((first,), second), Counter()
                for share, suited in table.dealt(first, second):
                    values, best, value = table.first_decision(suited)
                    round_ev += Fraction(shoe[upcard - 1], sum(shoe)) * first_chance * second_chance * share * value
                    cells.update({action: share * each for action, each in values.items()})
                    if not suited.suit:
                        results["best_action"][HANDS.index(hand)][upcard - 1] = ACTIONS.index(best) if best else -1
                for action, each in cells.items():
                    row = first - 1 if action == "split" else HANDS.index(hand)
                    results[f"{action}_ev"][row][upcard - 1] = float(each)
    dealer_totals.cache_clear()
    return results | {"round_ev": float(round_ev)}
