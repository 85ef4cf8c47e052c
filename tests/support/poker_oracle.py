"""Poker the slow way: every pair of hands, every card, and a linear program. Shares no code with the solver."""

import itertools
from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq, linprog
from scipy.sparse import dok_matrix, hstack

DECK = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]


def cards_in(text):
    return tuple(text[place : place + 2] for place in range(0, len(text), 2))


def five_card_score(cards):
    counts = Counter("23456789TJQKA".index(card[0]) for card in cards)
    ranks = sorted(counts, key=lambda rank: (counts[rank], rank), reverse=True)
    if ranks == [12, 3, 2, 1, 0]:
        ranks = [3, 2, 1, 0, -1]
    straight, flush = len(ranks) == 5 and ranks[0] - ranks[4] == 4, len({card[1] for card in cards}) == 1
    shapes = {(4, 1): 7, (3, 2): 6, (3, 1, 1): 3, (2, 2, 1): 2, (2, 1, 1, 1): 1}
    plain = shapes.get(tuple(sorted(counts.values(), reverse=True)), 0)
    return (8 if straight and flush else 5 if flush else 4 if straight else plain, *ranks)


@cache
def best_score(cards):
    return max(map(five_card_score, itertools.combinations(cards, 5)))


class Place(NamedTuple):
    """A point in the play."""

    board: tuple
    # The chance of each pair of hands and of this board.
    pairs: np.ndarray
    line: tuple = ()
    player: int = 0
    # By each player in all, and by both before this street.
    spent: tuple = (0, 0)
    before: float = 0
    status: str = "open"
    raises: int = 0
    # OOP's last action of the street before was a call.
    leading: bool = False


class Game:
    """Ranges must list single hands, as in "AcKd:0.5,7h7s". A lock is (line, hands, a chance for each action)."""

    def __init__(self, case, locks=()):
        self.case, self.board, self.locks = case, cards_in(case["board"]), locks
        self.hands, weights = [], []
        for player in ("oop", "ip"):
            entries = [[*entry.split(":"), "1"] for entry in case[f"{player}_range"].split(",")]
            entries = [entry for entry in entries if not set(cards_in(entry[0])) & set(self.board)]
            self.hands.append([cards_in(entry[0]) for entry in entries])
            weights.append([float(entry[1]) for entry in entries])
        apart = [[not set(one) & set(other) for other in self.hands[1]] for one in self.hands[0]]
        self.pairs = np.outer(*weights) * apart
        self.pair_weight = self.pairs.sum()
        self.pairs /= self.pair_weight

    def shares(self, board):
        oop, ip = ([() if set(hand) & set(board) else best_score(board + hand) for hand in each] for each in self.hands)
        return np.array([[(one > other) + (one == other) / 2 for other in ip] for one in oop])

    def deals(self, board, pairs):
        for card in DECK:
            if card not in board:
                oop, ip = ([card not in hand for hand in hands] for hands in self.hands)
                yield card, pairs * np.outer(oop, ip) / (48 - len(board))

    def run_out(self, board, pairs):
        """OOP's share of the pot, times each pair's weight."""
        if len(board) == 5:
            return pairs * self.shares(board)
        return sum(self.run_out((*board, card), dealt) for card, dealt in self.deals(board, pairs))

    def total_of(self, size, place, is_raise):
        """The player's total on the street."""
        own, other = place.spent[place.player] - place.before, place.spent[1 - place.player] - place.before
        pot, behind = self.case["pot"] + 2 * (place.before + other), self.case["stack"] - place.before
        if size == "allin":
            return behind
        if str(size).endswith("e"):
            streets = int(size[:-1] or 6 - len(place.board))

            def left_over(share):
                return behind - other - sum(share * pot * (1 + 2 * share) ** street for street in range(streets))

            total = other + pot * brentq(left_over, 0, 1e4, xtol=1e-14)
        elif str(size).endswith("%"):
            total = other + pot * float(size[:-1]) / 100
        else:
            total = size * (other if is_raise else pot)
        total = max(total, 2 * other - own)
        return behind if total >= self.case.get("allin_threshold", 1) * behind - 1e-9 else total

    def options(self, place):
        """(name, the place after it)"""
        case, player, street = self.case, place.player, ["flop", "turn", "river"][len(place.board) - 3]
        own, other = place.spent[player], place.spent[1 - player]
        prefix = f"{['oop', 'ip'][player]}_{street}_"
        if own == other:
            found = [("check", place._replace(status="closed" if player else "open", leading=False))]
            sizes = case.get(prefix + "bets", case["bets"])
            if place.leading:
                sizes = case.get(f"donk_{street}_bets", case.get("donk_bets", sizes))
        else:
            called = place._replace(spent=(other, other), status="closed", leading=player == 0)
            found = [("fold", place._replace(status="fold")), ("call", called)]
            may_raise = other < case["stack"] and place.raises < case.get("max_raises", np.inf)
            sizes = case.get(prefix + "raises", case["raises"]) if may_raise else []
        for total in sorted({round(place.before + self.total_of(size, place, own != other), 9) for size in sizes}):
            name = f"{'bet' if own == other else 'raise'} {total - place.before:.6g}"
            spent, raises = (other, total) if player else (total, other), place.raises + (own != other)
            found.append(("allin" if total == case["stack"] else name, place._replace(spent=spent, raises=raises)))
        return [(name, after._replace(line=(*place.line, name), player=1 - player)) for name, after in found]

    def winnings(self, place, oop_shares):
        """[player, OOP's hand, IP's hand]"""
        matched = min(place.spent)
        pot = self.case["pot"] + 2 * matched
        pot -= min(self.case.get("rake", 0) * pot, self.case.get("rake_cap", np.inf))
        return np.array([oop_shares, place.pairs - oop_shares]) * pot - place.pairs * matched

    def walk(self, decide, end, state, place=None):
        """Calls `end(winnings, state)` and `decide(place, names, state, go)`."""
        place = place or Place(self.board, self.pairs)
        if place.status == "fold":
            return end(self.winnings(place, place.pairs * (place.player == 0)), state)
        if place.status == "closed" and (len(place.board) == 5 or place.spent[0] == self.case["stack"]):
            return end(self.winnings(place, self.run_out(place.board, place.pairs)), state)
        if place.status == "closed":
            street = place._replace(player=0, before=place.spent[0], status="open", raises=0)
            return sum(
                self.walk(
                    decide,
                    end,
                    state,
                    street._replace(board=(*place.board, card), pairs=dealt, line=(*place.line, card)),
                )
                for card, dealt in self.deals(place.board, place.pairs)
            )
        names, places = zip(*self.options(place), strict=True)
        return decide(place, names, state, lambda action, state: self.walk(decide, end, state, places[action]))

    def locked(self, place):
        """The chances of the actions, by the places of the hands that are locked here."""
        found = {}
        for line, hands, chances in self.locks:
            if len(line) == len(place.line) and all(a in (b, "any") for a, b in zip(line, place.line, strict=True)):
                own = self.hands[place.player]
                found |= {
                    own.index(cards_in(hand)): chances for hand in hands if not set(cards_in(hand)) & set(place.board)
                }
        return found

    def value(self):
        """OOP's, from the sequence form; without rake."""
        counts, constraints, payoffs = [1, 1], [[], []], Counter()

        def decide(place, names, sequences, go):
            player = place.player
            size = len(self.hands[player])
            new = counts[player] + np.arange(len(names) * size).reshape(len(names), size)
            counts[player] += new.size
            locked = self.locked(place)
            for hand, (parent, children) in enumerate(zip(sequences[player], new.T, strict=True)):
                if hand in locked:
                    constraints[player] += [(parent, *each) for each in zip(children, locked[hand], strict=True)]
                else:
                    constraints[player].append((parent, children, 1))
            return sum(
                go(action, (sequences[0], own) if player else (own, sequences[1])) for action, own in enumerate(new)
            )

        def end(winnings, sequences):
            for (one, other), amount in np.ndenumerate(winnings[0]):
                payoffs[sequences[0][one], sequences[1][other]] += amount
            return 0

        self.walk(decide, end, [np.zeros(len(hands), int) for hands in self.hands])
        flows = [dok_matrix((len(rows) + 1, count)) for rows, count in zip(constraints, counts, strict=True)]
        for flow, rows in zip(flows, constraints, strict=True):
            flow[0, 0] = 1
            for row, (parent, children, share) in enumerate(rows, start=1):
                flow[row, parent], flow[row, children] = -share, 1
        matrix = dok_matrix(tuple(counts))
        for cell, amount in payoffs.items():
            matrix[cell] = amount
        free = flows[1].shape[0]
        solution = linprog(
            -np.eye(1, counts[0] + free, counts[0])[0],
            hstack([-matrix.T, flows[1].T]),
            np.zeros(counts[1]),
            hstack([flows[0], dok_matrix((flows[0].shape[0], free))]),
            np.eye(1, flows[0].shape[0])[0],
            [(0, None)] * counts[0] + [(None, None)] * free,
        )
        return -solution.fun

    def player_of(self, strategy):
        """A function that gives a stored strategy's chances, [action, hand]."""

        @cache
        def chances(player, line, names):
            table = strategy.at(", ".join(line))
            assert table.action.values.tolist() == list(names)
            rows = {
                frozenset(cards_in(hand)): row
                for hand, row in zip(table.hand.values, table.frequency.values, strict=True)
            }
            return np.array([rows.get(frozenset(hand), np.zeros(len(names))) for hand in self.hands[player]]).T

        return lambda place, names: chances(place.player, place.line, names)

    def judge(self, strategy):
        """Both players' values under a stored strategy, and its exploitability. It must keep to the locks."""
        chances = self.player_of(strategy)

        def values_for(hero):
            """Under the hero's own strategy, and under a best response."""

            def decide(place, names, reach, go):
                mix, locked = chances(place, names), self.locked(place)
                if place.player != hero:
                    return sum(go(action, reach * chance) for action, chance in enumerate(mix))
                own, best = np.array([go(action, reach) for action in range(len(names))]).swapaxes(0, 1)
                response = best.max(axis=0)
                for hand, fixed in locked.items():
                    np.testing.assert_allclose(mix[:, hand], fixed, atol=1e-15)
                    response[hand] = best[:, hand] @ fixed
                return np.array([(own * mix).sum(axis=0), response])

            def end(winnings, reach):
                return np.array([reach @ winnings[1] if hero else winnings[0] @ reach] * 2)

            return self.walk(decide, end, np.ones(len(self.hands[1 - hero]))).sum(axis=1)

        (oop, oop_best), (ip, ip_best) = values_for(0), values_for(1)
        return oop, ip, (oop_best - oop + ip_best - ip) / 2

    def sums_at(self, strategy, wanted):
        """For each line that `wanted` accepts, these times the chance of coming there, by pair of hands: 1, each
        action's chance, and each player's EV, equity, and equity's share of the pot."""
        chances, found = self.player_of(strategy), {}

        def decide(place, names, reach, go):
            mixes = [mix[None] if place.player else mix[:, None] for mix in chances(place, names)]
            winnings = sum(go(action, reach * mix) for action, mix in enumerate(mixes))
            if wanted(place.line):
                here, shares = reach * place.pairs, reach * self.run_out(place.board, place.pairs)
                sums = {"chance": here} | {name: here * mix for name, mix in zip(names, mixes, strict=True)}
                for player, name in enumerate(("oop", "ip")):
                    sums[f"ev_{name}"] = winnings[player] + here * place.spent[player]
                    sums[f"equity_{name}"] = here - shares if player else shares
                    sums[f"fair_{name}"] = sums[f"equity_{name}"] * (self.case["pot"] + sum(place.spent))
                found[place.line] = sums
            return winnings

        self.walk(decide, lambda winnings, reach: winnings * reach, np.ones_like(self.pairs))
        return found
