"""A counter's round, dealt in every order from every shoe of a state. Shares no code with the solver.

Cards are their pips. A shoe is a sorted tuple. The hole card is dealt first, and hidden from every decision.
"""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement

from tests.support.dealing import code_for, total


def draws(shoe):
    for card in set(shoe):
        place = shoe.index(card)
        yield card, shoe.count(card) / len(shoe), shoe[:place] + shoe[place + 1 :]


class CountedGame:
    def __init__(self, case, chart, indices):
        """`chart` is by (row, upcard), and `indices` by (row, upcard, it is for surrender)."""
        self.case, self.chart, self.indices = case, chart, indices
        self.full = tuple(card for card, count in enumerate(case["shoe"], 1) for _ in range(count))
        self.dealer = cache(self.dealer)

    def tags(self, cards):
        return sum(Fraction(self.case["tags"][card - 1]) for card in cards)

    def states(self, depth):
        """By running count: the chance of each net win, together with the state."""
        found = {}
        for gone in combinations_with_replacement(sorted(set(self.full)), depth):
            ways = math.prod(math.comb(self.full.count(card), count) for card, count in Counter(gone).items())
            if ways:
                shoe = tuple(sorted((Counter(self.full) - Counter(gone)).elements()))
                own = found.setdefault(self.tags(gone), Counter())
                for net, chance in self.round(shoe, self.tags(gone)).items():
                    own[net] += chance * ways / math.comb(len(self.full), depth)
        return found

    def round(self, shoe, running):
        nets, self.running, self.unseen = Counter(), running, len(shoe)
        self.hands = cache(self.play_hands)
        for one, first, rest in draws(shoe):
            for other, second, more in draws(rest):
                for up, third, unseen in draws(more):
                    insures = up == 1 and self.reaches(self.indices.get(("insurance", 1, False)), (one, other), up)
                    for hole, fourth, left in draws(unseen):
                        insurance = insures * (1 if hole == 10 else -0.5)
                        for net, chance in self.dealt((one, other), up, hole, left).items():
                            nets[net + insurance] += first * second * third * fourth * chance
        return nets

    def reaches(self, index, hand, up):
        count, step = (
            self.running + self.tags((*hand, up)) + Fraction(self.case["start_count"]),
            self.case["deck_estimate"],
        )
        if not self.tags(self.full):
            count *= Fraction(
                52, step * max(math.floor(Fraction(self.unseen - len(hand) - 1, step) + Fraction(1, 2)), 1)
            )
        return index is not None and count >= index[0]

    def by_index(self, rows, hand, up, for_surrender):
        """None where no row has an index."""
        for row in rows:
            if index := self.indices.get((row, up, for_surrender)):
                return index[1 if self.reaches(index, hand, up) else 2]
        return None

    def splits(self, code):
        return code in ("P", "Rp") or (code[0] == "P" and self.case["double_after_split"])

    def dealt(self, hand, up, hole, shoe):
        case, is_natural = self.case, {up, hole} == {1, 10}
        if total(hand) == 21:
            return {0 if is_natural else case["blackjack_pays"]: 1}
        rows, code = [row_of(hand)], code_for(self.chart, hand, up)
        if hand[0] == hand[1]:
            pair = ",".join(" A23456789T"[hand[0]] * 2)
            code = self.chart[pair, up]
            rows = [pair] if self.splits(code) else [pair, *rows]
        surrender = self.by_index(rows, hand, up, True)
        may_surrender = case["surrender"] != "none" and (up != 1 or case["surrender"] != "early_ten")
        if may_surrender and (code[0] if surrender is None else surrender) == "R":
            return {-1 if is_natural and case["surrender"] == "late" else -0.5: 1}
        if is_natural and case["hole_card"] != "enhc" and (up == 1 or case["hole_card"] == "peek"):
            return {-1: 1}
        code = self.by_index(rows, hand, up, False) or code
        if self.splits(code):
            ends = self.hands((hand[:1], hand[:1]), (), up, shoe, hand[0])
        else:
            ends = self.act(hand, code, True, (), (), up, shoe, 0)
        nets = Counter()
        for (finished, left), chance in ends.items():
            for dealer, share in self.dealer(tuple(sorted((up, hole))), left).items():
                nets[sum(stake * ((own > dealer) - (own < dealer)) for own, stake in finished)] += chance * share
        return nets

    def play_hands(self, waiting, finished, up, shoe, pair):
        """The chance of each (finished hands, shoe). A finished hand is its total, or 0 for a bust, and its stake."""
        if not waiting:
            return {(tuple(sorted(finished)), shoe): 1}
        (hand, *others), case, ends = waiting, self.case, Counter()
        if len(hand) == 1:
            limit = case["max_hands"] if pair > 1 or case["resplit_aces"] else 2
            for card, chance, left in draws(shoe):
                again = card == pair and len(waiting) + len(finished) < limit
                grown = (hand, hand) if again else (tuple(sorted((pair, card))),)
                for end, share in self.hands((*grown, *others), finished, up, left, pair).items():
                    ends[end] += chance * share
            return ends
        if total(hand) > 21 or len(hand) == case["charlie"]:
            return self.hands(tuple(others), (*finished, (50 * (total(hand) <= 21), 1)), up, shoe, pair)
        code = self.by_index([row_of(hand)], hand, up, False) or code_for(self.chart, hand, up)
        code = "S" if pair == 1 and case["split_aces"] == "one_card" else code
        may_double = len(hand) == 2 and case["double_after_split"] and (pair > 1 or case["split_aces"] == "double")
        return self.act(hand, code, may_double, tuple(others), finished, up, shoe, pair)

    def act(self, hand, code, may_double, others, finished, up, shoe, pair):
        totals = {"any": range(22), "9-11": (9, 10, 11), "10-11": (10, 11), "none": ()}[self.case["double"]]
        doubles, ends = "d" in code.lower() and may_double and total(hand) in totals, Counter()
        if not doubles and code[-1] in "Ss":
            return self.hands(others, (*finished, (total(hand), 1)), up, shoe, pair)
        for card, chance, left in draws(shoe):
            grown = tuple(sorted((*hand, card)))
            after = (
                (others, (*finished, (total(grown) * (total(grown) <= 21), 2)))
                if doubles
                else ((grown, *others), finished)
            )
            for end, share in self.hands(*after, up, left, pair).items():
                ends[end] += chance * share
        return ends

    def dealer(self, hand, shoe):
        """A bust is 1, and a natural 99."""
        if total(hand) >= 17 and not (self.case["hit_soft_17"] and row_of(hand) == "soft 17"):
            return {99 if hand == (1, 10) else total(hand) if total(hand) <= 21 else 1: 1}
        assert shoe, "the shoe has run out"
        outcomes = Counter()
        for card, chance, left in draws(shoe):
            for outcome, share in self.dealer(tuple(sorted((*hand, card))), left).items():
                outcomes[outcome] += chance * share
        return outcomes


def row_of(hand):
    return f"{'soft' if total(hand) != sum(hand) else 'hard'} {total(hand)}"
