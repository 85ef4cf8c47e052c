"""A poker decision on the 13 by 13 grid of hands."""

from typing import Any

import numpy as np
import xarray

from cutcard._games.poker.results import poker_strategy
from cutcard._games.poker.views import by_hand_class
from cutcard._results.selection import only_case
from cutcard.solver.poker.model.cards import RANKS


def draw_range(figure: Any, tables: xarray.Dataset, line: str = "") -> None:
    from matplotlib import colormaps
    from matplotlib.patches import Patch, Rectangle

    decision = poker_strategy(only_case(tables)).at(line)
    classes, actions, axes = by_hand_class(decision), decision.action.values.tolist(), figure.subplots()
    passive = {"fold": "#BBBBBB", "check": "#56B4E9", "call": "#56B4E9"}
    wagers = iter(colormaps["YlOrBr"](np.linspace(0.3, 0.75, len(set(actions) - set(passive)))))
    colours = [passive[action] if action in passive else next(wagers) for action in actions]
    for row, across in np.ndindex(13, 13):
        high, low = (RANKS[12 - place] for place in sorted((row, across)))
        name, most = (
            (high + low, 6) if row == across else (high + low + "s", 4) if row < across else (high + low + "o", 12)
        )
        combos, shares, _ = classes.get(name, (0, np.zeros(len(actions)), 0))
        for start, share, colour in zip(np.cumsum(shares) - shares, shares, colours, strict=True):
            axes.add_patch(Rectangle((across + start, row + 1), share, -combos / most, color=colour, linewidth=0))
        axes.add_patch(Rectangle((across, row), 1, 1, fill=False, color="#888888", linewidth=0.5))
        axes.text(across + 0.5, row + 0.5, name, ha="center", va="center", fontsize=7, alpha=1 if combos else 0.3)
    title = f"{decision.player.upper()} on {decision.board}" + f", after {line}" * bool(line)
    axes.set(xlim=(0, 13), ylim=(13, 0), xticks=[], yticks=[], aspect=1, title=title)
    axes.set_xlabel("Widths are how often; heights are the share of combos that come here", fontsize=8)
    figure.legend([Patch(color=colour) for colour in colours], actions, loc="outside right center")
