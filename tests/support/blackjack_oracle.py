"""Blackjack by brute force. It shares no code and no shortcut with the solver.

The hole card is really dealt first, and hidden from every decision. A split is played out card by card, hand after
hand, against one dealer's hand. Cards are their pips (ace 1); a pile is a sorted tuple. Single hands are worked in
exact fractions, so ties are real ties.
"""

from collections import Counter
from fractions import Fraction
from functools import cache
from math import comb, nan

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
}
BUST, CHARLIE, NATURAL = 0, 50, 99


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
        return {total(hand) if total(hand) <= 21 else BUST: 1}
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

    def score(self, hand):
        if total(hand) > 21:
            return BUST
        return CHARLIE if len(hand) == self.charlie else max(total(hand), 16)

    def is_over(self, hand):
        return self.score(hand) in (BUST, CHARLIE) or sum(hand) == 21

    def settle(self, finished, hole, pile):
        """The net win of the finished (score, stake) hands."""
        if self.is_natural(hole):
            return -sum(stake for _, stake in finished)
        net = sum({BUST: -stake, CHARLIE: stake}.get(score, 0) for score, stake in finished)
        if standing := [(score, stake) for score, stake in finished if score not in (BUST, CHARLIE)]:
            for end, chance in dealer_totals(add((self.upcard,), hole), pile, self.hit_soft_17).items():
                net += chance * sum(stake * ((score > end) - (score < end)) for score, stake in standing)
        return net

    def play(self, hand, action, hole, pile):
        """One hand's net win with a known hole card, of which its later decisions know nothing."""
        if action == "stand":
            return self.settle(((self.score(hand), 1),), hole, pile)
        net = 0
        for chance, card, rest in draws(pile):
            grown = add(hand, card)
            if action == "double":
                net += chance * self.settle(((self.score(grown), 2),), hole, rest)
            else:
                then = "stand" if self.is_over(grown) else self.best(grown, add(rest, hole), ("stand", "hit"))
                net += chance * self.play(grown, then, hole, rest)
        return net

    def value(self, hand, unseen, action, may_be_natural=False):
        if may_be_natural and action == "stand" and hand == (1, 10):
            pays = Fraction(str(self.blackjack_pays))
            return sum(chance * pays for chance, hole, _ in self.holes(unseen) if not self.is_natural(hole))
        return sum(chance * self.play(hand, action, hole, pile) for chance, hole, pile in self.holes(unseen))

    def best(self, hand, unseen, actions, may_be_natural=False):
        return max(actions, key=lambda action: self.value(hand, unseen, action, may_be_natural))

    def may_double(self, hand):
        totals = {"any": range(22), "9-11": (9, 10, 11), "10-11": (10, 11), "none": ()}[self.double]
        return len(hand) == 2 and total(hand) in totals

    def limit(self, pair):
        return min(self.max_hands, 2) if pair == 1 and not self.resplit_aces else self.max_hands

    def split_actions(self, pair, hand):
        if self.is_over(hand) or (pair == 1 and self.split_aces == "one_card"):
            return ("stand",)
        doubles = self.double_after_split and self.may_double(hand) and (pair != 1 or self.split_aces == "double")
        return ("stand", "hit", "double") if doubles else ("stand", "hit")

    def split_action(self, pair, hand, further=0):
        if len(actions := self.split_actions(pair, hand)) == 1:
            return "stand"
        others = {"cdz-": 0, "cdp1": 1, "cdp": 1 + further}[self.split_strategy]
        return self.best(hand, remove(self.pile, *hand, *[pair] * others), actions, may_be_natural=others == 0)

    def play_split(self, pair, finished, hand, waiting, hole, pile):
        """The net win of all the hands: `finished` ones, the `hand` in play, and `waiting` single pair cards."""

        def finish(cards, stake, rest):
            done = add(finished, (self.score(cards), stake))
            if waiting:
                return self.play_split(pair, done, (pair,), waiting - 1, hole, rest)
            return float(self.settle(done, hole, rest))

        action = "hit" if len(hand) == 1 else self.split_action(pair, hand)
        if action == "stand":
            return finish(hand, 1, pile)
        net = 0.0
        for chance, card, rest in draws(pile):
            if action == "double":
                net += chance * finish(add(hand, card), 2, rest)
            elif hand == (card,) and len(finished) + 1 + waiting < self.limit(pair):
                net += chance * self.play_split(pair, finished, hand, waiting + 1, hole, rest)
            else:
                net += chance * self.play_split(pair, finished, add(hand, card), waiting, hole, rest)
        return net

    def split(self, pair):
        if self.split_method != "exact":
            return SplitFormulas(self, pair).estimate()
        if self.split_strategy == "cdp":
            return SplitFormulas(self, pair).exact()
        holes = self.holes(remove(self.pile, pair, pair))
        return sum(chance * self.play_split(pair, (), (pair,), 1, hole, pile) for chance, hole, pile in holes)

    def first_decision(self, hand):
        """The value of each option, the best of those allowed, and the hand's value before any check."""
        unseen = remove(self.pile, *hand)
        natural = self.natural_chance(unseen)
        values = {}
        if self.holes(unseen):
            values = {action: self.value(hand, unseen, action, may_be_natural=True) for action in ACTIONS[:3]}
            if hand[0] == hand[1] and self.max_hands > 1:
                values["split"] = self.split(hand[0])

        lost = natural if self.checks else 0
        against_natural = 0 if hand == (1, 10) else -1
        overall = {
            action: (1 - lost) * value + lost * against_natural
            for action, value in values.items()
            if action != "double" or self.may_double(hand)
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
        action = self.table.split_action(self.pair, hand, further)
        if action != "hit":
            return self.table.play(hand, action, hole, pile)
        return sum(chance * self.follow(add(hand, card), further, hole, rest) for chance, card, rest in draws(pile))

    def two_cards(self, further, second):
        unseen, hand = remove(self.start, *[self.pair] * further, second), add((self.pair,), second)
        return sum(chance * self.follow(hand, further, hole, pile) for chance, hole, pile in self.table.holes(unseen))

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
        ends = dealer_totals((upcard,), table.pile, table.hit_soft_17)
        results["dealer_prob"][upcard - 1] = [float(ends[end]) for end in (17, 18, 19, 20, 21, BUST, NATURAL)]
        for first_chance, first, rest in draws(table.pile):
            for second_chance, second, _ in draws(rest):
                hand = add((first,), second)
                values, best, value = table.first_decision(hand)
                round_ev += Fraction(shoe[upcard - 1], sum(shoe)) * first_chance * second_chance * value
                results["best_action"][HANDS.index(hand)][upcard - 1] = ACTIONS.index(best) if best else -1
                for action, each in values.items():
                    row = first - 1 if action == "split" else HANDS.index(hand)
                    results[f"{action}_ev"][row][upcard - 1] = float(each)
    dealer_totals.cache_clear()
    return results | {"round_ev": float(round_ev)}
