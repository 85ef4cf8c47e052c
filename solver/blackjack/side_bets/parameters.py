"""The keys that name a side bet and its pay table. The games side_bet and counting both have them."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from cutcard.solver.blackjack.side_bets.bets import PAY, Bet, bet_of, built_in, built_in_name
from cutcard.solver.blackjack.side_bets.deals import lines_never_met
from cutcard.solver.core.columns import distinct
from cutcard.solver.core.errors import CaseError, InputError, naming, show
from cutcard.solver.core.parameters import DocumentFile, NumberList


class BetName(DocumentFile):
    @property
    def allowed(self) -> str:
        return f"{', '.join(built_in())}, or the name of a .toml file that describes a bet"

    def parse(self, value: object) -> str:
        if not (text := super().parse(value).strip()) or self.names_file(text):
            return text
        if not (name := built_in_name(text)):
            raise self.refuse(value)
        return name

    def with_document(self, name: str, document: Mapping[str, Any], place: Callable[[str, int | None], str]) -> str:
        """`completed` parts the two again."""
        bet = Bet.read(document, lambda line: place("line", line))
        with naming(place("line", None)):
            never_met = lines_never_met(bet)
        for line in never_met:
            raise InputError(
                f"{place('line', line)}: the line {show(bet.lines[line].name)} can never be met. Either no cards pass "
                "its tests, or an earlier line takes all that do. Change it, move it up, or take it out."
            )
        return f"{name}\0{json.dumps(document)}"


class PayTable(NumberList):
    def lists_text(self, given: list) -> bool:
        return all(isinstance(item, str) and "," in item for item in given)

    def entry(self, value: object) -> str:
        return repr(PAY.parse(value)).removesuffix(".0")


def completed(bets: np.ndarray, pays: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each case's name of the bet, its document as JSON, and its pay table. Where it has no bet, all are empty."""
    (sample, bet_of_case), found = distinct(bets), np.full((3, len(bets)), "", object)
    for place, row in enumerate(sample):
        rows, (name, _, document) = np.flatnonzero(bet_of_case == place), bets[row].partition("\0")
        if not name:
            continue
        document = document or built_in()[name]
        lines = bet_of(document).lines
        usual = ",".join(repr(line.pays).removesuffix(".0") for line in lines)
        found[0, rows], found[1, rows], found[2, rows] = name, document, [each or usual for each in pays[rows]]
        for case in rows.tolist():
            if (count := found[2, case].count(",") + 1) != len(lines):
                problem = f"the pay table has {count} number{'s' * (count > 1)}, and {name} has {len(lines)} lines"
                raise CaseError(case, f"{problem}. Give one for each of: {'; '.join(line.name for line in lines)}.")
    return found[0], found[1], found[2]


def pay_tables(pays: np.ndarray) -> np.ndarray:
    """[case, line], for complete cases of one bet."""
    return np.array([each.split(",") for each in pays], float)
