"""A trip by brute force, in exact fractions. Shares no code with the solver."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache

DEFAULTS = {"min_bet": 1, "max_bet": math.inf, "bet_step": 1, "may_pass": True, "floor": 0, "cap": math.inf}
DEFAULTS |= {"objective": "mean", "play": "optimal"}


class Oracle:
    def __init__(self, case, states):
        """`states` has, by name, the frequency, the chances by outcome, and the ramp; all of them fractions."""
        self.case, self.states = DEFAULTS | case, states
        losses = [-outcome for _, chances, _ in states.values() for outcome, chance in chances.items() if chance]
        self.cover = Fraction(str(case.get("cover", max(*losses, 0) or 1)))
        self.start = min(case["bankroll"], self.case["cap"])
        self.value, self.choose = cache(self._value), cache(self._choose)

    def objective(self, wealth):
        """A logarithm is taken as the fraction that its float is."""
        name, aversion = self.case["objective"], self.case.get("risk_aversion", 2)
        if name in ("mean", "target"):
            return Fraction(wealth if name == "mean" else wealth >= self.case["target"])
        if not wealth:
            return -math.inf if name == "log" or aversion >= 1 else 0
        return (
            Fraction(math.log(wealth))
            if name == "log"
            else Fraction(Fraction(wealth) ** (1 - aversion)) / Fraction(1 - aversion)
        )

    def stakes(self, wealth):
        most = min(self.case["max_bet"], wealth // self.cover)
        return list(range(self.case["min_bet"], most + 1, self.case["bet_step"]))

    def has_won(self, wealth):
        return self.case["objective"] == "target" and wealth >= self.case["target"]

    def is_ruined(self, wealth):
        return (wealth <= self.case["floor"] or not self.stakes(wealth)) and not self.has_won(wealth)

    def after(self, wealth, state, stake):
        for outcome, chance in self.states[state][1].items():
            if chance:
                yield chance, min(max(wealth + math.floor(stake * outcome), 0), self.case["cap"])

    def _value(self, left, wealth):
        if not left:
            return self.objective(wealth)
        return sum(frequency * self.choose(left, state, wealth)[0] for state, (frequency, *_) in self.states.items())

    def _choose(self, left, state, wealth):
        """The value once the state is shown, and the stake."""
        if self.has_won(wealth) or self.is_ruined(wealth):
            return self.objective(wealth), 0
        stakes = [0] * self.case["may_pass"] + self.stakes(wealth)
        if self.case["play"] != "optimal":
            stakes = [max((stake for stake in stakes if self.is_wanted(state, wealth, stake)), default=stakes[0])]
        values = [
            sum(chance * self.value(left - 1, after) for chance, after in self.after(wealth, state, stake))
            for stake in stakes
        ]
        best = max(values)
        rounding = 0 if self.case["objective"] in ("mean", "target") or best == -math.inf else abs(best) / 10**14
        return best, next(stake for stake, value in zip(stakes, values, strict=True) if value >= best - rounding)

    def is_wanted(self, state, wealth, stake):
        """The play wants this much or more. Kelly does if the mean logarithm is not yet falling at that share."""
        case, (_, chances, ramp) = self.case, self.states[state]
        if case["play"] == "flat":
            return stake <= case.get("flat_bet", case["min_bet"])
        if case["play"] == "ramp":
            return stake <= ramp * case["min_bet"]
        share = Fraction(stake, wealth) / Fraction(str(case.get("kelly_fraction", 1)))
        possible = [(outcome, chance) for outcome, chance in chances.items() if chance]
        if not any(outcome for outcome, _ in possible) or any(1 + share * outcome <= 0 for outcome, _ in possible):
            return not stake
        return not stake or sum(chance * outcome / (1 + share * outcome) for outcome, chance in possible) >= 0

    def play(self, stake_at):
        """The distribution of the final wealth, with `stake_at(rounds left, state, wealth)`."""
        chances = Counter({self.start: Fraction(1)})
        for left in range(self.case["rounds"], 0, -1):
            before, chances = chances, Counter()
            for wealth, reach in before.items():
                for state, (frequency, *_) in self.states.items():
                    ended = self.has_won(wealth) or self.is_ruined(wealth)
                    for chance, after in self.after(wealth, state, 0 if ended else stake_at(left, state, wealth)):
                        chances[after] += reach * frequency * chance
        return dict(sorted(chances.items()))

    def summary(self, finals, levels):
        mean = sum(chance * wealth for wealth, chance in finals.items())
        up_to = {wealth: sum(finals[other] for other in finals if other <= wealth) for wealth in finals}
        target = self.case.get("target")
        return {
            "value": self.value(self.case["rounds"], self.start),
            "mean": mean,
            "variance": sum(chance * (wealth - mean) ** 2 for wealth, chance in finals.items()),
            "quantiles": [
                min(wealth for wealth in finals if up_to[wealth] >= Fraction(str(level))) for level in levels
            ],
            "ruin_prob": sum(chance for wealth, chance in finals.items() if self.is_ruined(wealth)),
            "target_prob": sum(chance for wealth, chance in finals.items() if wealth >= target) if target else math.nan,
        }
