"""Poker the slow way: every pair of hands, every card, and a linear program. Shares no code with the solver."""

import itertools
from collections import Counter
from functools import cache

import numpy as np
from scipy.optimize import linprog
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


class Game:
    """Ranges must list single hands, as in "AcKd:0.5,7h7s"."""

    def __init__(self, case):
        self.case, self.board = case, cards_in(case["board"])
        self.hands, weights = [], []
        for player in ("oop", "ip"):
            entries = [[*entry.split(":"), "1"] for entry in case[f"{player}_range"].split(",")]
            entries = [entry for entry in entries if not set(cards_in(entry[0])) & set(self.board)]
            self.hands.append([cards_in(entry[0]) for entry in entries])
            weights.append([float(entry[1]) for entry in entries])
        apart = [[not set(one) & set(other) for other in self.hands[1]] for one in self.hands[0]]
        self.pairs = np.outer(*weights) * apart
        self.pairs /= self.pairs.sum()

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

    def options(self, board, player, spent, before):
        """(name, what both have then put in, "fold", "closed" or "open")"""
        case, own, other = self.case, spent[player], spent[1 - player]
        prefix = f"{['oop', 'ip'][player]}_{['flop', 'turn', 'river'][len(board) - 3]}_"
        if own == other:
            found = [("check", spent, "closed" if player else "open")]
            sizes = case.get(prefix + "bets", case["bets"])
            totals = [np.inf if size == "allin" else size * (case["pot"] + 2 * before) for size in sizes]
        else:
            found = [("fold", spent, "fold"), ("call", (other, other), "closed")]
            sizes = case.get(prefix + "raises", case["raises"]) if other < case["stack"] else []
            faced = other - before
            totals = [np.inf if size == "allin" else max(size * faced, faced + other - own) for size in sizes]
        for total in sorted({min(round(before + total, 9), case["stack"]) for total in totals}):
            name = "allin" if total == case["stack"] else f"{'bet' if own == other else 'raise'} {total - before:.6g}"
            found.append((name, (other, total) if player else (total, other), "open"))
        return found

    def walk(
        self, decide, end, state, board=None, pairs=None, line=(), player=0, spent=(0, 0), before=0, status="open"
    ):
        """Calls `end(OOP's winnings by pair, state)` and `decide(player, line, names, state, go)`."""
        board, pairs, pot = board or self.board, self.pairs if pairs is None else pairs, self.case["pot"]
        if status == "fold":
            return end(pairs * (pot + spent[1] if player == 0 else -spent[0]), state)
        if status == "closed" and (len(board) == 5 or spent[0] == self.case["stack"]):
            return end(self.run_out(board, pairs) * (pot + 2 * spent[0]) - pairs * spent[0], state)
        if status == "closed":
            return sum(
                self.walk(decide, end, state, (*board, card), dealt, (*line, card), 0, spent, spent[0])
                for card, dealt in self.deals(board, pairs)
            )
        options = self.options(board, player, spent, before)

        def go(action, state):
            name, after, status = options[action]
            return self.walk(decide, end, state, board, pairs, (*line, name), 1 - player, after, before, status)

        return decide(player, line, [name for name, _, _ in options], state, go)

    def value(self):
        """OOP's, from the sequence form."""
        counts, constraints, payoffs = [1, 1], [[], []], Counter()

        def decide(player, line, names, sequences, go):
            size = len(self.hands[player])
            new = counts[player] + np.arange(len(names) * size).reshape(len(names), size)
            counts[player] += new.size
            constraints[player] += zip(sequences[player], new.T, strict=True)
            return sum(
                go(action, (sequences[0], own) if player else (own, sequences[1])) for action, own in enumerate(new)
            )

        def end(winnings, sequences):
            for (one, other), amount in np.ndenumerate(winnings):
                payoffs[sequences[0][one], sequences[1][other]] += amount
            return 0

        self.walk(decide, end, [np.zeros(len(hands), int) for hands in self.hands])
        flows = [dok_matrix((len(rows) + 1, count)) for rows, count in zip(constraints, counts, strict=True)]
        for flow, rows in zip(flows, constraints, strict=True):
            flow[0, 0] = 1
            for row, (parent, children) in enumerate(rows, start=1):
                flow[row, parent], flow[row, children] = -1, 1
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

    def judge(self, strategy):
        """OOP's value under a stored strategy, and its exploitability."""

        @cache
        def chances(player, line, names):
            table = strategy.at(", ".join(line))
            assert table.action.values.tolist() == list(names)
            rows = {
                frozenset(cards_in(hand)): row
                for hand, row in zip(table.hand.values, table.frequency.values, strict=True)
            }
            return np.array([rows.get(frozenset(hand), np.zeros(len(names))) for hand in self.hands[player]]).T

        def value_for(hero, responding):
            def decide(player, line, names, reach, go):
                mix = chances(player, line, tuple(names))
                if player != hero:
                    return sum(go(action, reach * chance) for action, chance in enumerate(mix))
                values = np.array([go(action, reach) for action in range(len(names))])
                return values.max(axis=0) if responding else (values * mix).sum(axis=0)

            def end(winnings, reach):
                return -reach @ winnings if hero else winnings @ reach

            return self.walk(decide, end, np.ones(len(self.hands[1 - hero]))).sum()

        return value_for(0, False), (value_for(0, True) + value_for(1, True)) / 2
