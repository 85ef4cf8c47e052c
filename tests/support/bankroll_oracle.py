"""The bankroll game by brute force, in exact fractions. Shares no code with the solver."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations

DEFAULTS = {"cut": 0, "objective": "mean", "min_bet": 1, "max_bet": math.inf, "payout": 1, "play": "optimal"}


class Oracle:
    def __init__(self, case):
        self.case = DEFAULTS | {"chips": False, "bet_on": "either"} | case
        self.colours = ("red", "black") if self.case["bet_on"] == "either" else (self.case["bet_on"],)
        self.payout = Fraction(self.case["payout"]).limit_denominator(1000)
        self.search = cache(self._search)

    def after(self, wealth, colour, stake, drawn):
        won = stake * self.payout
        return wealth + (math.floor(won) if self.case["chips"] else won) if colour == drawn else wealth - stake

    def bets(self, wealth):
        """In the order that breaks ties."""
        stakes = range(self.case["min_bet"], min(wealth, self.case["max_bet"]) + 1)
        return [("none", 0)] + [(colour, stake) for stake in stakes for colour in self.colours]

    def branches(self, red, black, wealth, bet):
        for drawn, count, left in (("red", red, (red - 1, black)), ("black", black, (red, black - 1))):
            if count:
                yield Fraction(count, red + black), self.search(*left, self.after(wealth, *bet, drawn))[0]

    def score(self, red, black, wealth, bet):
        branches = list(self.branches(red, black, wealth, bet))
        if self.case["objective"] == "worst_case":
            return min(score for _, score in branches)
        if self.case["objective"] == "log":
            return math.prod(score for _, score in branches)
        return tuple(sum(chance * score[part] for chance, score in branches) for part in (0, 1))

    def _search(self, red, black, wealth):
        """The best score and the first bet that has it. For log, the score is the product over all orders."""
        if red + black == self.case["cut"]:
            scores = {
                "mean": (wealth, -(wealth**2)),
                "target": (int(wealth >= self.case.get("target", 0)), 0),
                "worst_case": wealth,
                "log": wealth ** math.comb(red + black, red),
            }
            return scores[self.case["objective"]], None
        return max(((self.score(red, black, wealth, bet), bet) for bet in self.bets(wealth)), key=lambda pair: pair[0])

    def bet(self, red, black, wealth):
        case = self.case
        if case["play"] != "optimal":
            return self.simple_bet(red, black, wealth)
        if case["objective"] != "worst_case":
            return self.search(red, black, wealth)[1]
        guarantee = self.search(case["red"], case["black"], case["bankroll"])[0]
        return next(bet for bet in self.bets(wealth) if self.score(red, black, wealth, bet) >= guarantee)

    def simple_bet(self, red, black, wealth):
        case = self.case
        colour = max(self.colours, key={"red": red, "black": black}.get)
        own, other = (red, black) if colour == "red" else (black, red)
        if case["play"] == "when_certain":
            stake = 0 if other else wealth
        elif case["play"] == "flat":
            stake = 0 if own <= other else case.get("flat_bet", case["min_bet"])
        else:
            edge = Fraction(own * self.payout - other, red + black)
            stake = wealth * max(edge, 0) / self.payout * Fraction(str(case.get("kelly_fraction", 1)))
        stake = min(stake, wealth, case["max_bet"])
        if case["chips"]:
            stake = math.floor(stake) if stake >= case["min_bet"] else 0
        return (colour, stake) if stake else ("none", 0)

    def play_every_order(self, bet_at):
        """The distribution of the final wealth, with `bet_at(red, black, wealth)` giving (colour, stake)."""
        case, finals = self.case, Counter()
        cards = case["red"] + case["black"]
        for red_places in combinations(range(cards), case["red"]):
            left = {"red": case["red"], "black": case["black"]}
            wealth = case["bankroll"] if case["chips"] else Fraction(case["bankroll"])
            for place in range(cards - case["cut"]):
                drawn = "red" if place in red_places else "black"
                wealth = self.after(wealth, *bet_at(left["red"], left["black"], wealth), drawn)
                left[drawn] -= 1
            finals[wealth] += Fraction(1, math.comb(cards, case["red"]))
        return dict(sorted(finals.items()))

    def summary(self, finals):
        mean = sum(chance * wealth for wealth, chance in finals.items())
        values = {
            "mean": mean,
            "worst_case": min(finals),
            "log": sum(chance * math.log(wealth) for wealth, chance in finals.items()) if min(finals) else -math.inf,
            "target": sum(chance for wealth, chance in finals.items() if wealth >= self.case.get("target", 0)),
        }
        return {
            "value": float(values[self.case["objective"]]),
            "mean": float(mean),
            "variance": float(sum(chance * (wealth - mean) ** 2 for wealth, chance in finals.items())),
            "ruin_prob": float(finals.get(0, 0)),
        }


@cache
def stopping_value(red, black, cut):
    if red + black == cut:
        return Fraction(0)
    after_red = red and red * (1 + stopping_value(red - 1, black, cut))
    after_black = black and black * (stopping_value(red, black - 1, cut) - 1)
    return max(Fraction(after_red + after_black, red + black), Fraction(0))
