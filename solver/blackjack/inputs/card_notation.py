"""Cards and hands as people write them."""

import re

from cutcard.solver.core.errors import InputError, show

_CARD = r"ace|ten|10|[2-9atjqk]"
_RANK_OF = {"a": 0, "ace": 0, "ten": 9} | dict.fromkeys("tjqk", 9) | {str(pips): pips - 1 for pips in range(2, 11)}


def cards_in(text: str) -> tuple[int, ...] | None:
    """The ranks in `8,8`, `A-7`, `TT`, `10 6` or `(A, A)`; None if it is no list of cards.

    1 and 11 are aces only where they stand alone, so that the total 16 is never read as an ace and a six.
    """
    bare = re.sub(r"\b11?\b", "a", text.strip(" ()[]'").lower())
    if not re.fullmatch(rf"(?>{_CARD})(?:[-,/;+ ]*(?>{_CARD}))*", bare):
        return None
    return tuple(_RANK_OF[card] for card in re.findall(_CARD, bare))


def parse_cards(text: str, name: str) -> tuple[int, ...]:
    if (cards := cards_in(text)) is None:
        raise InputError(f"{name} must be cards such as 8,8 or A,2,T, not {show(text)}.")
    return cards
