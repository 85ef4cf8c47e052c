"""The chance of each net win at each count.

Unsplit rounds are summed exactly. What they leave of the chance, the mean and the square belongs to the split rounds.
Those take their shape from full_shoe.py, which is then tilted by a factor exp(a + b x + c x²) to have all three.
"""

import numpy as np

from cutcard.solver.blackjack.cards import PAIRS
from cutcard.solver.blackjack.parameters import distinct_rules
from cutcard.solver.blackjack.plan.first_decision import FirstDecision
from cutcard.solver.blackjack.shoes import deal_chance, tables_of_shoes
from cutcard.solver.blackjack.values import ledger
from cutcard.solver.blackjack.values.distribution import independent_sums
from cutcard.solver.blackjack.values.ledger import PARTS, in_parts
from cutcard.solver.core.columns import Columns
from cutcard.solver.counting.dealing import Dealing
from cutcard.solver.counting.full_shoe import FullShoe
from cutcard.solver.counting.indices import Indices
from cutcard.solver.counting.payments import IS_NATURAL, Payments
from cutcard.solver.counting.play import SPLITS, Choices
from cutcard.solver.counting.rounds import ByCount, LoneRounds, sums_by_state
from cutcard.solver.counting.seating import Seating
from cutcard.solver.counting.setting import Setting

_MOST_STEPS = 100


class NetWins:
    def __init__(self, dealing: Dealing, indices: Indices, lone: LoneRounds) -> None:
        """With a side count, the chart's net wins are tilted to have the mean and square that the indices give."""
        self._dealing, self._lone, self._is_charted = dealing, lone, dealing.bets is not dealing.plays
        self._indices = () if self._is_charted else indices
        self._nets, self._unsplit = unsplit_chances(dealing.bets, self._indices)

    def at(self, table: Seating, cards_dealt: int, by_count: ByCount, labels: np.ndarray) -> np.ndarray:
        """[count, label]"""
        dealing, counts = self._dealing, range(by_count.counts[0], by_count.counts[-1] + 1)
        values = np.concatenate([(dealing.by_chart if self._is_charted else self._lone).values[:2], self._unsplit])
        means = dealing.rounds(table, self._lone).means(cards_dealt, counts, dealing.over_hands(table, values))
        shapes = split_shapes(dealing.bets, self._indices, dealing.full_shoe, by_count.counts, labels)
        one_hand = by_count._replace(mean=means[0], square=means[1])
        chances = with_splits(gathered(self._nets, means[2:].T, labels), shapes, one_hand, labels)
        if table.hands == 1 and not self._is_charted:
            return chances
        return of_several_hands(
            chances, np.where(by_count.counts >= table.hands_from, table.hands, 1), by_count, labels
        )


def possible_net_wins(cases: Columns) -> np.ndarray:
    """Blackjack's, each with or without what insurance adds; and the sums of those over the counter's hands."""
    insurance = FirstDecision(distinct_rules(cases)[0]).insurance
    added = in_parts(np.unique([0, *np.ravel(insurance.unbeaten), *np.ravel(insurance.natural)]))
    found = of_one_hand = np.unique(np.unique(in_parts(ledger.possible_net_wins(cases)))[:, None] + added)
    for _ in range(1, cases["hands"].max()):
        found = np.unique(found[:, None] + of_one_hand)
    return found / PARTS


def gathered(nets: np.ndarray, chances: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """From chances [..., net] to [..., label]. The nets are in PARTS."""
    return chances @ (nets[:, None] == in_parts(labels))


def unsplit_chances(setting: Setting, indices: Indices) -> tuple[np.ndarray, np.ndarray]:
    """The net wins of unsplit rounds, in PARTS; and their chances [net, depth, column]."""
    player = setting.player(indices)
    first = player.first_decisions()
    hands = list(player.finished(first[first["move"] != SPLITS]))
    paid = setting.cashier.payments_of(np.concatenate(hands))
    nets = np.unique(in_parts(paid.wins + paid.insurance_wins)[paid.ways != 0])

    def amounts_of(paid: Payments) -> np.ndarray:
        return paid.as_round[..., None] * (in_parts(paid.wins + paid.insurance_wins)[..., None] == nets)

    return nets, sums_by_state(setting, hands, player.regions, amounts_of, len(nets)) * setting.states.per_shoe


def with_splits(unsplit: np.ndarray, shapes: np.ndarray, rounds: ByCount, labels: np.ndarray) -> np.ndarray:
    """[count, label], from the chances of the unsplit rounds and the shapes of the others, which are laid out alike."""
    found, powers = unsplit.clip(min=0), labels ** np.arange(3)[:, None]
    for place in np.flatnonzero(rounds.frequency):
        left = np.array([1, rounds.mean[place], rounds.square[place]]) - powers @ found[place]
        if left[0] > 1e-12 and shapes[place].any():
            found[place] += left[0] * _tilted(shapes[place], powers, left / left[0])
    return found / np.where(rounds.frequency[:, None] > 0, found.sum(axis=1, keepdims=True), np.nan)


def of_several_hands(one_hand: np.ndarray, hands: np.ndarray, rounds: ByCount, labels: np.ndarray) -> np.ndarray:
    """[count, label] for the sum of the counter's hands, with the mean and the square of `rounds`.

    `hands` is their number at each count. Their shape is that of hands which win alike or else are independent, mixed
    so as to have about the right variance.
    """
    found, nets, powers = one_hand.copy(), in_parts(labels), labels ** np.arange(3)[:, None]
    for place in np.flatnonzero(rounds.frequency):
        chances, count, own = one_hand[place], hands[place], one_hand[place] > 0
        if count > 1:
            sums, independent = independent_sums([chances[None, None, own]] * count, nets[own])
            ratio = (rounds.square[place] - rounds.mean[place] ** 2) / (powers[2] @ chances - (labels @ chances) ** 2)
            share = np.clip((ratio / count - 1) / (count - 1), 0, 1)
            alike = gathered(count * nets, chances, labels)
            chances = share * alike + (1 - share) * gathered(sums, independent[0], labels)
        found[place] = _tilted(chances, powers, np.array([1, rounds.mean[place], rounds.square[place]]))
    return found


def split_shapes(
    setting: Setting, indices: Indices, full_shoe: FullShoe, counts: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """[count, label]. A decision's count is not quite the bet's, so every possible play keeps a little weight."""
    play, shapes, card = setting.player(indices).play, np.zeros((len(counts), len(labels))), np.eye(10, dtype=int)
    (dealt,) = deal_chance(tables_of_shoes(setting.shoe[None]), 2 * card[:, None] + card)
    insurance = in_parts(np.where(IS_NATURAL, setting.decision.insurance.natural, setting.decision.insurance.unbeaten))

    def share(choices: Choices, move: int, pair: int, upcard: int) -> np.ndarray:
        _, index, (above, below) = choices.at(PAIRS[pair], np.array(upcard))
        reached = 1 / (1 + np.exp(np.nan_to_num(index - counts - 0.5).clip(-50, 50)))
        return reached * (above == move) + (1 - reached) * (below == move)

    for pair, upcard in np.argwhere((play.first.moves[:, PAIRS] == SPLITS).any(axis=0)).tolist():
        weight = dealt[pair, upcard] * share(play.first, SPLITS, pair, upcard) * share(play.surrender, 0, pair, upcard)
        (nets, chances), insured = full_shoe.split_wins(pair, upcard), share(play.insurance, 1, pair, upcard)
        for outcome_chance, own, added in zip(full_shoe.outcomes[upcard], chances, insurance, strict=True):
            shapes += np.outer(outcome_chance * weight * (1 - insured), gathered(nets, own, labels))
            shapes += np.outer(outcome_chance * weight * insured, gathered(nets + added, own, labels))
    return shapes


def _tilted(shape: np.ndarray, powers: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """By Newton's method, in steps that are held short."""
    chances = shape / shape.sum()
    for _ in range(_MOST_STEPS):
        if np.abs(miss := wanted - powers @ chances).max() < 1e-13:
            break
        exponents = np.linalg.lstsq((powers * chances) @ powers.T, miss)[0] @ powers
        chances = chances * np.exp(exponents / max(np.abs(exponents[shape > 0]).max() / 2, 1) * (shape > 0))
    return chances / chances.sum()
