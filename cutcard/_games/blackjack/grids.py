"""Blackjack's grids, which both the terminal and the plots show."""

from itertools import groupby
from typing import NamedTuple

import numpy as np
import xarray

from cutcard._games.blackjack.playable import playable_chart
from cutcard._results.selection import need
from cutcard.solver.blackjack.cards import RANKS
from cutcard.solver.blackjack.strategy.charts import CODES, ROWS, SECTIONS, Section, totals_in

# As strategy cards print them.
CARD_ORDER = [*RANKS[1:], RANKS[0]]
MEANINGS = {"H": "hit", "S": "stand", "D": "double", "P": "split", "R": "surrender"}
# From Okabe and Ito's palette for the colour-blind.
COLOURS = {"H": "#FFFFFF", "S": "#F0E442", "D": "#56B4E9", "P": "#009E73", "R": "#CC79A7"}
_CODES = {meaning: code for code, meaning in MEANINGS.items()} | {"none": "-"}


class Chart(NamedTuple):
    # By section, by row label: a code for each upcard of CARD_ORDER.
    sections: dict[str, dict[str, list[str]]]
    notes: list[str]

    @property
    def codes(self) -> set[str]:
        """A cell's code may be followed by a note of its own."""
        return {code for rows in self.sections.values() for row in rows.values() for code in row}


def first_decisions(case: xarray.Dataset) -> xarray.DataArray:
    """Codes by hand and upcard. A double says, where that is known, whether to hit or stand otherwise."""
    actions = need(case, "best_action")
    meanings = dict(zip(actions.attrs["flag_values"].tolist(), actions.attrs["flag_meanings"].split(), strict=True))
    codes = np.array([[_CODES[meanings[code]] for code in row] for row in actions.values.tolist()], "U2")
    if "hit_ev" in case and "stand_ev" in case:
        codes = np.where(codes == "D", np.where(case.hit_ev > case.stand_ev, "Dh", "Ds"), codes)
    return actions.copy(data=codes).sel(upcard=CARD_ORDER)


def strategy_chart(case: xarray.Dataset) -> Chart:
    playable = playable_chart(case)
    notes = [f"{playable.worth(case)}."]
    if playable.exceptions:
        notes.append(f"Knowing the very cards, it is better to {'; '.join(playable.exceptions)}.")
    return chart_of(playable.chart, notes)


def chart_of(codes: np.ndarray, notes: list[str]) -> Chart:
    chart = in_card_order(codes)
    return Chart(_first_sections(chart) | further_sections(chart, np.array(CODES)[chart]), notes)


def in_card_order(chart: np.ndarray) -> np.ndarray:
    return np.roll(chart, -1, axis=1)


def section_title(chart: np.ndarray, kind: str, section: Section) -> str:
    """A section by number of cards says so, and the last of them that it is for longer hands too."""
    alike = [each for each in SECTIONS if each._replace(cards=section.cards) == section]
    most_cards = max(each.cards for each in alike if totals_in(chart, each).max() >= 0)
    words = section.title.replace(",", " and")
    if most_cards > 2 and section.cards == 2 and kind != "pair":
        words = f"{words} and 2 cards" if words else "2 cards"
    # With no commas, a title can be typed into a CSV file as it is.
    return f"{kind} ({words}{' or more' * (section.cards == most_cards > 2)})" if words else kind


def further_sections(chart: np.ndarray, texts: np.ndarray) -> dict[str, dict[str, list[str]]]:
    """`texts` has what each cell of the chart shows. Equal rows that are neighbours are joined."""
    sections: dict[str, dict[str, list[str]]] = {}
    for section in SECTIONS[1:]:
        shown = np.where(totals_in(chart, section) >= 0, totals_in(texts, section), "")
        rows = zip(map(str.split, ROWS), shown.tolist(), strict=False)
        for (kind, cells), run in groupby(rows, lambda row: (row[0][0], row[1])):
            if all(cells):
                totals = [total for (_, total), _ in run]
                label = totals[0] if len(totals) == 1 else f"{totals[0]}-{totals[-1]}"
                sections.setdefault(section_title(chart, kind, section), {})[label] = cells
    return sections


def _first_sections(chart: np.ndarray) -> dict[str, dict[str, list[str]]]:
    """As strategy cards print it: equal rows at the ends of the hard totals are joined."""
    rows = dict(zip(ROWS, np.array(CODES)[chart].tolist(), strict=False))
    totals = [rows[f"hard {total}"] for total in range(5, 22)]
    low = next((index for index, row in enumerate(totals) if row != totals[0]), 1) + 4
    high = 22 - next((index for index, row in enumerate(totals[::-1]) if row != totals[-1]), 16)
    hard = {"5" if low == 5 else f"5-{low}": totals[0]} | {
        str(total): totals[total - 5] for total in range(low + 1, high)
    }
    soft = {f"A,{rank}": rows[f"soft {int(rank) + 11}"] for rank in RANKS[1:9]}
    pairs = {f"{rank},{rank}": rows[f"{rank},{rank}"] for rank in CARD_ORDER}
    # Rows that a chart may leave out are shown only where they are not the obvious ones.
    hard = ({"4": rows["hard 4"]} if rows["hard 4"] != totals[0] else {}) | hard | {f"{high}+": totals[-1]}
    soft = ({"12": rows["soft 12"]} if set(rows["soft 12"]) != {"H"} else {}) | soft
    soft |= {"21": rows["soft 21"]} if set(rows["soft 21"]) != {"S"} else {}
    return {
        section_title(chart, kind, Section()): own for kind, own in (("hard", hard), ("soft", soft), ("pair", pairs))
    }


def legend(chart: Chart) -> list[str]:
    used = {code.split()[0] for code in chart.codes} & {*CODES, "R"}
    after_double = ["once doubled, D is redouble and R is rescue"] * any("doubled" in title for title in chart.sections)
    return [
        f"{code} {MEANINGS[code[0]]}"
        + " with DAS" * (code[0] == "P" != code)
        + (f", else {MEANINGS[code[1].upper()]}" if code[1:] else "")
        for code in sorted(used, key=lambda code: (list(MEANINGS).index(code[0]), code))
    ] + after_double


def split_grid(case: xarray.Dataset) -> tuple[np.ndarray, np.ndarray | None]:
    """By pair and upcard in CARD_ORDER: the values, and if it is known, where splitting is best."""
    values = need(case, "split_ev").sel(pair=CARD_ORDER, upcard=CARD_ORDER).values
    if "best_action" not in case:
        return values, None
    return values, first_decisions(case).sel(hand=[rank * 2 for rank in CARD_ORDER]).values == "P"
