"""Where rounds start at a table of several hands.

Such a round takes too many cards to list. So it is followed a card at a time, each with its true chance in its state,
and it ends after n cards whose tags sum to t with a chance h(n, t). Any such rule is a fair way to see cards, and so
keeps the true count a martingale. The chances h are those of hands that follow the chart, dealt from the full shoe with
replacement. The hands are then independent given the upcard, and their generating functions multiply.

Indices shorten the counter's hands at high counts, and lengthen them at low ones. So a round is followed by one more
card, with a weight that is this mean change. Where the weight is negative, it moves the round's end forward.
"""

from functools import cache, cached_property

import numpy as np

from cutcard.solver.blackjack.cards import NATURAL_RANK, WIDE_CARD, unpack_wide
from cutcard.solver.blackjack.payoffs import DEALER_NATURAL
from cutcard.solver.core.cancel import check_stop
from cutcard.solver.counting.hands import NO_PAIR, cards_of
from cutcard.solver.counting.indices import Indices
from cutcard.solver.counting.play import CHECKED
from cutcard.solver.counting.seating import Seating
from cutcard.solver.counting.setting import Setting
from cutcard.solver.counting.states import States

# No round is followed for more cards than this, nor to a sum of tags that it reaches with less than this chance.
_MOST_CARDS, _LEAST_CHANCE = 64, 1e-7
# For each unit of the largest tag: a sum further from 0 than this is too rare to matter.
_REACH = 32


class RoundLengths:
    def __init__(self, setting: Setting, states: States) -> None:
        """The hands are those of the setting. Without indices, the states may be those of any count."""
        self._setting, self._states = setting, states
        self._reach = _REACH * int(np.abs(self._states.class_tags).max())
        self.endings, self._cards_held = cache(self._endings), cache(self._mean_cards_held)

    @cached_property
    def _card(self) -> np.ndarray:
        """[rank, frequency]: the chance of each rank, times the Fourier transform of its tag."""
        turns = np.outer(self._states.class_tags, np.fft.fftfreq(2 * self._reach + 1))
        return self._states.members / self._states.shoe.sum() @ np.exp(-2j * np.pi * turns)

    def _transform(self, cards: np.ndarray, ways: np.ndarray) -> np.ndarray:
        """[frequency of the number of cards, frequency of their tags], for these multisets [hand, rank]."""
        powers = self._card[:, None] ** np.arange(cards.max(initial=0) + 1)[:, None]
        product = np.ones((1, 1))
        # Far fewer halves of a multiset are distinct than whole ones.
        for ranks in (np.arange(4), np.arange(4, 10)):
            _, sample, which = np.unique(cards[:, ranks] @ WIDE_CARD[ranks], return_index=True, return_inverse=True)
            product = product * powers[ranks, cards[sample][:, ranks]].prod(axis=1)[which]
        by_length = (ways * (cards.sum(axis=1) == np.arange(_MOST_CARDS)[:, None]) @ product.view(float)).view(complex)
        return np.fft.fft(by_length, axis=0)

    @cached_property
    def _hands(self) -> np.ndarray:
        """[upcard, all or only those that leave the dealer nothing to draw for, ...]. A split counts as two hands."""
        player, found = self._setting.player(), np.zeros((10, 2, _MOST_CARDS, self._card.shape[1]), complex)
        for upcard, hands in enumerate(player.finished(player.first_decisions())):
            hands = hands[(hands["move"] != CHECKED) & ~hands["is_free"]]
            cards, is_settled = unpack_wide(hands["cards"]).astype(np.intp), ~self._setting.cashier.dealer_draws(hands)
            for own, kept in zip(found[upcard], (True, is_settled), strict=True):
                for pair in np.unique(hands["pair"]):
                    chosen = (hands["pair"] == pair) & kept
                    own += self._transform(cards[chosen], hands["ways"][chosen]) ** (1 if pair == NO_PAIR else 2)
        return found

    @cached_property
    def cards_drawn(self) -> float:
        """The mean of a hand's cards beyond its first two."""
        by_length = np.fft.ifft(np.tensordot(self._card[:, 0], self._hands[:, 0, :, 0], 1)).real
        return float(by_length @ np.arange(_MOST_CARDS) / by_length.sum()) - 2

    def _endings(self, hands: int) -> np.ndarray:
        """[cards, sum of tags from -reach]: h, for a round of so many hands."""
        one, ended = np.eye(10, dtype=np.intp), np.zeros((_MOST_CARDS, self._card.shape[1]), complex)
        two_each = self._transform(one, np.ones(10)) ** (2 * hands)
        for upcard, (played, settled) in enumerate(self._hands**hands):
            dealer = self._setting.dealer_hands(upcard, draws=True)
            drawing = self._transform(
                unpack_wide(dealer.cards).astype(np.intp), dealer.orderings * (dealer.outcomes != DEALER_NATURAL)
            )
            is_natural = np.arange(10) == NATURAL_RANK[upcard]
            natural, other = (self._transform(one[upcard] + one, 1.0 * each) for each in (is_natural, ~is_natural))
            ended += (played - settled) * drawing + settled * other
            ended += natural * (two_each if self._setting.decision.checked[0, 0, upcard] else played)
        ending = np.fft.fftshift(np.fft.ifft2(ended).real, axes=1)
        going, found = 1.0 * (np.arange(ending.shape[1]) == self._reach), np.ones_like(ending)
        shares = self._states.class_sizes / self._states.shoe.sum()
        for cards, own in enumerate(ending):
            np.divide(own.clip(0, going), going, out=found[cards], where=going > _LEAST_CHANCE)
            going = shares @ [np.roll(going * (1 - found[cards]), tag) for tag in self._states.class_tags]
        found[-1] = 1
        return found

    def _mean_cards_held(self, indices: Indices) -> np.ndarray:
        """[depth, column]: by one player, if the cards were dealt from the full shoe with replacement."""
        player, shares = self._setting.player(indices), self._states.shoe / self._states.shoe.sum()
        hands = np.concatenate([*player.finished(player.first_decisions())])
        hands = hands[(hands["move"] != CHECKED) & ~hands["is_free"]]
        cards, other_hand = cards_of(hands), np.where(hands["pair"] == NO_PAIR, 1, 2 * shares[hands["pair"]])
        held = hands["ways"] * shares[hands["upcard"]] * (shares**cards).prod(axis=1) * cards.sum(axis=1) * other_hand
        first_columns, (depths, width) = player.regions.first_columns, self._states.shape
        steps = np.zeros((depths, width + 1))
        np.add.at(
            steps, (np.arange(depths), first_columns), np.bincount(hands["region"], held, len(first_columns))[:, None]
        )
        return steps.cumsum(axis=1)[:, :width]

    def visits(self, table: Seating, indices: Indices) -> np.ndarray:
        """[depth, column]: how many rounds of a shoe start there, if the cut card comes later."""
        states, (depths, width) = self._states, self._states.shape
        played, stays = table.hands_in(states), table.stays_in(states)
        visits, ended = np.zeros((depths + 1, width)), np.zeros(width)
        one_more = played * (self._cards_held(indices) - self._cards_held(())) if indices else np.zeros(states.shape)
        visits[0, states.running.index(0)] = 1
        under_way = {hands: _Rounds(self.endings(table.players + hands), width) for hands in np.unique(played).tolist()}
        for depth in range(depths):
            check_stop()
            visits[depth] = visits[depth].clip(min=0) * stays[depth]
            for tag, chance in zip(states.class_tags, states.next_card[:, depth], strict=True):
                visits[depth + 1] += np.roll(ended * one_more[depth] * chance, tag)
            ended = np.zeros(width)
            for hands, rounds in under_way.items():
                starting = visits[depth] * (played[depth] == hands)
                ended += rounds.deal(starting, states.class_tags, states.next_card[:, depth])
            visits[depth + 1] += ended * (1 - one_more[min(depth + 1, depths - 1)])
        return visits[:depths]


class _Rounds:
    """Those that are under way at one depth, by cards so far and the sum of their tags, and then by column."""

    def __init__(self, endings: np.ndarray, width: int) -> None:
        self._places = np.argwhere(endings < 1)
        self._numbers = np.full(endings.shape, len(self._places))
        self._numbers[*self._places.T] = np.arange(len(self._places))
        self._endings = np.append(endings[*self._places.T], 1)[:, None]
        self._rounds = np.zeros((len(self._places), width))

    def deal(self, starting: np.ndarray, tags: np.ndarray, chances: np.ndarray) -> np.ndarray:
        """One more card for each. Returns those that end with it, by column."""
        self._rounds[0] = starting
        (cards, sums), after = self._places.T, np.zeros((len(self._endings), len(starting)))
        for tag, chance in zip(tags, chances, strict=True):
            moved = np.roll(self._rounds * chance, tag, axis=1)
            numbers = self._numbers[cards + 1, (sums + tag) % len(self._numbers.T)]
            goes_on = numbers < len(self._places)
            after[numbers[goes_on]] += moved[goes_on]
            after[-1] += moved[~goes_on].sum(axis=0)
        self._rounds = (after * (1 - self._endings))[:-1]
        return self._endings[:, 0] @ after
