"""Reading someone's table of values: what each block of it may mean."""

import re
from collections import Counter
from decimal import Decimal
from itertools import chain, islice, product
from typing import NamedTuple

import numpy as np

from cutcard.jobs.tabular.sheets import Sheet
from cutcard.solver.blackjack.cards import NATURAL, OPENING_OF, RANKS
from cutcard.solver.blackjack.inputs.blocks import Block, Cell, blocks_in, header_score, listed, spread
from cutcard.solver.blackjack.inputs.hand_labels import rows_of
from cutcard.solver.blackjack.inputs.named_columns import action_in
from cutcard.solver.blackjack.inputs.vocabulary import KINDS, PLAYS, kind_in, marked, ranks_in, upcard_in, words_in
from cutcard.solver.blackjack.plan.first_decision import ACTIONS
from cutcard.solver.blackjack.strategy.charts import OPENING_TOTAL_ROW
from cutcard.solver.core.errors import InputError, show

# What a value may be of. The last is for a total, which is not split even where its cards are a pair.
MEANINGS = (*ACTIONS, "best", "best")
SPLIT, BEST, BEST_UNSPLIT = ACTIONS.index("split"), len(ACTIONS), len(ACTIONS) + 1
_MEANING_OF = {word: "shdpr".index(play) for word, play in PLAYS.items() if play in "shdpr"}
_MEANING_OF |= dict.fromkeys(("best", "optimal", "max"), BEST)
# A title with any other word is prose, and what it says of doubling or standing may be about the rules.
_TITLE_WORDS = {*_MEANING_OF, *KINDS, "ev", "evs", "value", "values", "expected", "expectation", "return", "of", "by"}
_TITLE_WORDS |= {"player", "total", "totals", "table", "down", "play", "hand", "hands"}
MISSING = ("", "-", "--", "n/a", "na", "nan", "x", "?")
_NUMBER = re.compile(r"[+-]?(\d{1,4}\.?\d*|\.\d+)(e[+-]?0*\d\d?)?", re.IGNORECASE | re.ASCII)
FINEST = 1e-12


class Reading(NamedTuple):
    """One way to understand a block. Arrays have an entry for each cell."""

    # What was assumed, in words.
    assumed: tuple[str, ...]
    # Among the MEANINGS.
    actions: np.ndarray
    hands: np.ndarray
    upcards: np.ndarray
    # The label is a total, for which the hand stands.
    by_total: np.ndarray
    values: np.ndarray
    # One unit of the last printed digit.
    precision: np.ndarray


class _Entry(NamedTuple):
    action: int
    hand: int
    upcard: int
    by_total: bool
    cell: Cell


def readings(sheet: Sheet) -> list[list[Reading]]:
    """For each block. It has several where it does not say which way round it is, what it is of, or in what unit."""
    found, action, kind = [], None, ""
    for block, assumed in _blocks(sheet):
        words = [word for title in block.titles if set(words_in(title)) <= _TITLE_WORDS for word in words_in(title)]
        kinds, actions = [word for word in words if word in ("hard", "soft")], _actions_in(words)
        # A block that says only `soft` goes on from the one before.
        action, kind = actions.pop() if len(actions) == 1 else action if kinds else None, [*kinds, ""][0]
        if any(cell.text.lower() not in MISSING for cell in block.cells):
            assumed += tuple(f"leaving out the column {show(heading)}" for heading in block.unread)
            meanings = _meanings(sheet, block, action, kind).items()
            found.append([each for words, own in meanings for each in _scaled(sheet, (*assumed, *words), own)])
    if not (found := [each for each in found if each]):
        raise InputError(f"{sheet.source}: the table has no values. Fill in at least one.")
    if _is_bare(sheet):
        return [[each for block in found for each in block]]
    by_action = [block for block in found if any(each.actions.min() < BEST for each in block)]
    if 0 < len(by_action) < len(found):  # the best values only repeat the others
        note = "leaving out the block of best values"
        return [[each._replace(assumed=(*each.assumed, note)) for each in block] for block in by_action]
    return found


def _actions_in(words: list[str]) -> set[int]:
    named = {_MEANING_OF[word] for word in words if len(word) > 1 and word in _MEANING_OF}
    return named or {SPLIT for word in words if KINDS.get(word) == "pair"}


def _is_bare(sheet: Sheet) -> bool:
    """Ten rows of ten numbers, with no labels."""
    widths = [len(spread(cells)) for _, cells in islice(sheet.all_rows(), 11)]
    return widths == [10] * 10 and not header_score(sheet.header[1])


def _bare_block(sheet: Sheet, ranks: tuple[str, ...]) -> Block:
    """Splits, with the pairs and the upcards in the order of `ranks`."""
    block = Block(["split"], is_grid=True)
    for side, (line, cells) in zip(ranks, sheet.all_rows(), strict=True):
        block.cells += [Cell(line, "", side, top, "", text) for top, text in zip(ranks, spread(cells), strict=True)]
    return block


def _blocks(sheet: Sheet) -> list[tuple[Block, tuple[str, ...]]]:
    if _is_bare(sheet):
        orders = {"aces first": RANKS, "aces last": (*RANKS[1:], RANKS[0])}
        return [(_bare_block(sheet, ranks), (words,)) for words, ranks in orders.items()]
    first = spread(sheet.header[1])
    if len(first) == 4 and first[2].lower().removesuffix("_ev") in _MEANING_OF and ranks_in(first[1]):
        rows = [(line, spread(cells)) for line, cells in (sheet.header, *sheet.rows())]
        return [(listed(sheet, ["hand", "upcard", "action", "value"], rows, is_number), ())]
    if not (blocks := blocks_in(sheet, is_number)):
        raise InputError(
            f"{sheet.source}: no table is found. Give a grid with upcards along the top and pairs or totals down the "
            "side, or the columns hand, upcard, action and value."
        )
    return [(block, ()) for block in blocks]


def _meanings(sheet: Sheet, block: Block, action: int | None, kind: str) -> dict[tuple[str, ...], list[_Entry]]:
    """By what each assumes."""
    sides = [ranks_in(side) for side in {cell.side for cell in block.cells}]
    # No total is as low as 2 or 3.
    are_pairs = all(len(set(side)) == 1 for side in sides) and not all(len(side) == 1 for side in sides)
    are_pairs |= all(sides) and not {(1,), (2,)}.isdisjoint(sides)
    actions: list[int | None]
    if action is not None or block.cells[0].action:
        actions = [action]
    elif are_pairs:
        actions = [SPLIT]
    else:
        actions = [SPLIT, *range(SPLIT), BEST]
    found: dict[tuple[int | None, bool, str], list[list[_Entry]]] = {}
    faults = []
    # In prose, the word may be about the rules.
    may_be_soft = any("soft" in words_in(title) for title in block.titles)
    for each, is_turned in product(actions, (False, True) if block.is_grid else (False,)):
        cells = [cell._replace(side=cell.top, top=cell.side) for cell in block.cells] if is_turned else block.cells
        for own in [kind] if kind else ["hard", "soft"] if may_be_soft else ["hard"]:
            try:
                entries = [_entries(sheet, cell, each, own) for cell in cells]
            except InputError as error:
                faults.append(error)
                continue
            if entries != found.get((each, is_turned, "hard")):
                found[each, is_turned, own] = entries
    if not found:
        raise faults[0]

    def assumed(action: int | None, is_turned: bool, kind: str) -> tuple[str, ...]:
        is_guess = len({key[0] for key in found}) > 1 and action is not None
        words = {
            f"values of the {MEANINGS[action or 0]} play": is_guess,
            f"{'upcards' if is_turned else 'pairs'} down the side": (action, not is_turned, kind) in found,
            f"{kind} totals": all((action, is_turned, each) in found for each in ("hard", "soft")),
            "leaving out totals of 21 or under 4": not all(found[action, is_turned, kind]),
        }
        return tuple(each for each, applies in words.items() if applies)

    return {assumed(*key): list(chain(*entries)) for key, entries in found.items()}


def _entries(sheet: Sheet, cell: Cell, action: int | None, kind: str) -> list[_Entry]:
    """None for a total that no two cards play."""
    place = sheet.place(cell.line)
    if cell.action:
        action = _MEANING_OF.get(action_in(cell.action) or "".join(words_in(cell.action)))
    if action is None:
        raise InputError(f"{place}: {show(cell.action)} is no action. Write {', '.join(ACTIONS)}.")
    if (upcard := upcard_in(cell.top)) is None:
        raise InputError(f"{place}: {show(cell.top)} is not an upcard. Write A, 2 ... 9, or T.")
    if cell.action and cell.text.lower() in MISSING:
        return [_Entry(action, 0, upcard, False, cell)]
    stated, rest = marked(cell.side)
    kind = stated or kind_in(cell.kind) or ("pair" if action == SPLIT else kind)
    cards = ranks_in(rest) * (2 if kind == "pair" and len(ranks_in(rest)) == 1 else 1)
    if len(cards) == 2 and (action != SPLIT or cards[0] == cards[1]):
        return [_Entry(action, int(OPENING_OF[cards]), upcard, False, cell)]
    rows = rows_of(cell.side, kind)
    if action == SPLIT or rows is None:
        wanted = "a pair, such as 8,8 or AA" if action == SPLIT else "a hand of two cards such as T,6, or a total"
        raise InputError(f"{place}: {show(cell.side)} is not {wanted}. If it became a date, write it as 88.")
    # The first hand of each total stands for it.
    hands = [hand for row in rows for hand in np.flatnonzero(row == OPENING_TOTAL_ROW)[:1].tolist() if hand != NATURAL]
    return [_Entry(BEST_UNSPLIT if action == BEST else action, hand, upcard, True, cell) for hand in hands]


def _scaled(sheet: Sheet, assumed: tuple[str, ...], entries: list[_Entry]) -> list[Reading]:
    if not (entries := [entry for entry in entries if entry.cell.text.lower() not in MISSING]):
        return []
    numbers = [decimal_in(sheet.place(entry.cell.line), entry.cell.text) for entry in entries]
    actions, hands, upcards, by_total = np.array([entry[:4] for entry in entries]).T
    values, precision = np.array(numbers, float), precision_of(numbers)
    in_percent = np.array([entry.cell.text.endswith("%") for entry in entries])
    scales: dict[tuple[str, ...], np.ndarray] = {(): np.where(in_percent, 0.01, 1)}
    if not in_percent.any():
        scales["in percent",] = np.full(1, 0.01)
        if precision.min() >= 1:  # as fractions, whole numbers would agree with anything
            del scales[()]
    return [
        Reading(
            assumed + words,
            actions,
            hands,
            upcards,
            by_total > 0,
            values * scale,
            np.maximum(precision * scale, FINEST),
        )
        for words, scale in scales.items()
    ]


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(_plain(text)))


def _plain(text: str) -> str:
    return re.sub("[\u2212\u2013]", "-", text).replace(",", ".").removesuffix("%").strip()


def decimal_in(place: str, text: str) -> Decimal:
    if not is_number(text):
        raise InputError(f"{place}: {show(text)} is not a value. Write a number, or leave the cell empty.")
    return Decimal(_plain(text))


def precision_of(numbers: list[Decimal]) -> np.ndarray:
    """Zeros at the end may have been trimmed, so the table as a whole says how many decimals or digits it prints."""
    decimals = [-int(number.as_tuple().exponent) for number in numbers]
    usual, count = Counter(decimals).most_common(1)[0]
    digits = max(len(number.as_tuple().digits) for number in numbers)
    most = usual if count > 0.6 * len(numbers) else max(decimals)
    return np.array([10.0 ** -min(most, digits - 1 - number.adjusted() if number else most) for number in numbers])
