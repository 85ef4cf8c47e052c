"""A policy, as it is stored and as it is looked up."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cutcard.solver.bankroll.lattice import Lattice
from cutcard.solver.bankroll.results import COLOURS, POLICY
from cutcard.solver.core.errors import InputError, show
from cutcard.solver.core.parameters import as_number


class Bet(NamedTuple):
    """What to do before the next card."""

    # "red", "black", or "none" for a pass.
    colour: str
    # None if the money is divisible and no wealth was given.
    stake: float | None
    # Of the wealth.
    fraction: float


@dataclass(frozen=True, eq=False, repr=False)
class Policy:
    """How to play one bankroll case. The arrays are those of the result file's `policy` group."""

    red_left: np.ndarray
    black_left: np.ndarray
    fraction: np.ndarray
    quits: np.ndarray
    first_wealth: np.ndarray
    last_wealth: np.ndarray
    passes_above: np.ndarray
    first_entry: np.ndarray
    stake: np.ndarray

    def bet(self, red: int, black: int, wealth: float | None = None) -> Bet:
        """The bet with so many cards of each colour left. With chips, `wealth` is needed."""
        runs, amount = self._runs(red, black), as_number(wealth)
        if wealth is not None and (amount is None or not 0 <= amount < np.inf):
            raise InputError(f"wealth must be a number, 0 or more, not {show(wealth)}.")
        if not len(self.stake):
            if np.isnan(share := self.fraction[runs[0]].item()):
                raise InputError("the objective stop has no bets. Ask should_quit(red, black) instead.")
            return Bet(_colour(share), None if amount is None else abs(share) * amount, abs(share))
        if wealth is None or wealth % 1:
            raise InputError(f"with chips, the bet depends on the wealth. Give a whole number, not {show(wealth)}.")
        move = self._move(runs, int(wealth), f"{red} red and {black} black")
        return Bet(_colour(move), abs(move), abs(move) / max(int(wealth), 1))

    def should_quit(self, red: int, black: int) -> bool:
        """For the objective `stop`: whether to quit with so many cards of each colour left."""
        run = self._runs(red, black)[0]
        if len(self.stake) or not np.isnan(self.fraction[run]):
            raise InputError("only the objective stop may quit. Ask bet(red, black, wealth) instead.")
        return bool(self.quits[run])

    def moves(self, cards: int, red: np.ndarray, wealth: np.ndarray) -> np.ndarray:
        """Signed stakes in one layer, for a policy with one run for each state and for wealths that it covers."""
        run = self._run_of(cards, red)
        if not len(self.stake):
            return self.fraction[run] * wealth
        return self.stake[self.first_entry[run] + wealth - self.first_wealth[run]]

    def covers(self, cards: int, red: np.ndarray, wealth: np.ndarray) -> np.ndarray:
        """Which of these states of one layer are not past the end of the table."""
        return wealth <= (self.last_wealth[self._run_of(cards, red)] if len(self.stake) else np.inf)

    def with_colours_swapped(self) -> "Policy":
        """The same play, for a deck whose red cards are black and whose black ones are red."""
        swapped = {"red_left": self.black_left, "black_left": self.red_left}
        return replace(self, **swapped, fraction=0 - self.fraction, stake=-self.stake)

    def columns(self) -> dict[str, np.ndarray]:
        """A row for each state. What does not apply is NaN or false."""
        lengths = self.last_wealth - self.first_wealth + 1
        run, unused = np.repeat(np.arange(len(lengths)), lengths), np.full(lengths.sum(), np.nan)
        wealth = (self.first_wealth - self.first_entry)[run] + np.arange(len(run), dtype=float)
        chips = (
            {"wealth": wealth, "stake": self.stake.astype(float)}
            if len(self.stake)
            else {"wealth": unused, "stake": unused}
        )
        states = {"red_left": self.red_left[run], "black_left": self.black_left[run]}
        signs = np.sign(np.nan_to_num(self.stake if len(self.stake) else self.fraction[run])).astype(int)
        colour = np.array([_colour(sign) for sign in (-1, 0, 1)], object)[signs + 1]
        return states | chips | {"fraction": self.fraction[run], "quits": self.quits[run], "colour": colour}

    def __repr__(self) -> str:
        return f"<Policy: {len(self.red_left):,} runs, {len(self.stake):,} stakes>"

    def _run_of(self, cards: int, red: np.ndarray) -> np.ndarray:
        in_layer = np.flatnonzero(self.red_left + self.black_left == cards)
        return in_layer[red - self.red_left[in_layer[0]]]

    def _runs(self, red: int, black: int) -> np.ndarray:
        if not len(runs := np.flatnonzero((self.red_left == red) & (self.black_left == black))):
            raise InputError(
                f"no card is dealt with {show(red)} red and {show(black)} black left. "
                "Give the cards that are left, within the deck and before the cut."
            )
        return runs

    def _move(self, runs: np.ndarray, wealth: int, state: str) -> int:
        first, last = self.first_wealth[runs], self.last_wealth[runs]
        for run in runs[(first <= wealth) & (wealth <= last)]:
            return int(self.stake[self.first_entry[run] + wealth - self.first_wealth[run]])
        if wealth > last[-1] and self.passes_above[runs[-1]]:
            return 0
        gaps = ", leaving out those that the play never reaches" if len(runs) > 1 else ""
        raise InputError(
            f"with {state} left, the table has wealths from {first[0]:,} to {last[-1]:,}{gaps}; not {wealth:,}. "
            "Solve that state as a case of its own."
        )


def _colour(move: float) -> str:
    return dict(COLOURS)[int(np.sign(move))]


def policy_of_states(deck: Lattice, cut: int, **by_state: np.ndarray) -> Policy:
    """A policy that ignores wealth, from arrays by (red, black)."""
    states = [(red, cards - red) for cards in range(deck.cards, cut, -1) for red in deck.reds(cards)]
    red, black = np.array(states, np.intp).reshape(-1, 2).T
    return _filled({"red_left": red, "black_left": black} | {name: each[red, black] for name, each in by_state.items()})


def policy_of_runs(runs: Iterable[tuple[int, int, int, np.ndarray, bool]]) -> Policy:
    """From (red, black, first wealth, moves, passes above), with the layers in the order of the deal."""
    red, black, first_wealth, moves, passes_above = list(zip(*runs, strict=True)) or [()] * 5
    lengths = np.array([len(run) for run in moves], np.int64)
    stake = np.concatenate(moves, dtype=np.int64) if moves else np.empty(0)
    return _with_entries(red, black, np.array(first_wealth, np.int64), lengths, stake, passes_above=passes_above)


def policy_of_visits(red: np.ndarray, black: np.ndarray, wealth: np.ndarray, moves: np.ndarray) -> Policy:
    """From single states, in the order of the deal, then of red, then of wealth."""
    starts = np.flatnonzero(np.diff(red, prepend=-1) | np.diff(black, prepend=-1) | (np.diff(wealth, prepend=-2) - 1))
    return _with_entries(red[starts], black[starts], wealth[starts], np.diff(starts, append=len(red)), moves)


def _with_entries(
    red: object, black: object, first_wealth: np.ndarray, lengths: np.ndarray, stake: np.ndarray, **more: object
) -> Policy:
    ends = {"first_wealth": first_wealth, "last_wealth": first_wealth + lengths - 1}
    entries = {"first_entry": np.cumsum(lengths) - lengths, "stake": stake}
    return _filled({"red_left": red, "black_left": black} | ends | entries | more)


def _filled(given: Mapping[str, object]) -> Policy:
    runs = np.size(np.asarray(given["red_left"]))
    unused = {"fraction": np.nan, "first_wealth": -1, "last_wealth": -1, "first_entry": -1}
    arrays: dict[str, np.ndarray] = {}
    for field in POLICY.fields:
        absent: np.ndarray = np.full(runs * (field.dimension == "run"), unused.get(field.name, 0), field.dtype)
        arrays[field.name] = np.asarray(given.get(field.name, absent), field.dtype)
    return Policy(**arrays)
