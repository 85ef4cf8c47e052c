"""The tables that `cutcard show` and the one-question commands print."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas
import xarray
from rich.text import Text

from cutcard._games.bankroll.results import bankroll_distribution
from cutcard._games.blackjack.counting import betting_correlation, count_table, rules_of_sample
from cutcard._games.blackjack.rules import format_rules
from cutcard._games.poker.results import poker_strategy
from cutcard._results import grids
from cutcard._results.frames import named
from cutcard._results.selection import as_text, column, find_number, job_of, listing, names_of, need, only_case, varied
from cutcard._results.terminal import Cell, number, print_table, say
from cutcard.solver.core.errors import InputError, show, suggest
from cutcard.storage.layout import CASE
from cutcard.storage.reader import group_names


@dataclass(frozen=True)
class Options:
    limit: int = 40
    line: str = ""
    wealth: float | None = None
    result: str | None = None


def print_summary(path: Path, tables: xarray.Dataset) -> None:
    facts = tables.attrs
    say(f"{path}: {tables.sizes[CASE]:,} {facts['game']} case{'s' * (tables.sizes[CASE] != 1)}")
    say(f"solved by cutcard {facts['cutcard_version']} with {facts['backend']} on {facts['device']}", "")
    if not tables.sizes[CASE]:
        return
    changing, rows = varied(tables), []
    rows += [("varied", name, listing(column(tables, name))) for name in changing]
    for name in names_of(tables, "parameter"):
        if name not in changing and len(pandas.unique(values := column(tables, name))) == 1 and as_text(values[0]):
            rows.append(("fixed", name, as_text(values[0])[:80] + "..." * (len(as_text(values[0])) > 80)))
    for name in names_of(tables, "result"):
        table = tables[name]
        axes = " and ".join(map(str, table.dims[1:]))
        rows.append(("result", name, f"by {axes}" if axes else listing(named(table), 3)))
    rows += [("result", name, "of varying size") for name in group_names(Path(tables.encoding["source"]))]
    print_table(["", "name", "values"], rows, left=3)


def print_counts(tables: xarray.Dataset, system: str) -> None:
    table, rules = count_table(tables, system), rules_of_sample(tables)
    say(f"{system}: betting correlation {betting_correlation(system, **rules):.4f}, under {format_rules(rules)}")
    rows = [
        [f"{count:+d}", f"{shoes:,}", *(number(100 * share, 4, "") for share in shares)]
        for count, shoes, *shares in table.itertuples()
    ]
    print_table(["true count", "shoes", "frequency %", "+-", "advantage %", "+-"], rows, left=0)


def print_view(tables: xarray.Dataset, name: str, options: Options) -> None:
    if name in _VIEWS:
        _VIEWS[name](tables, options)
    elif name in names_of(tables, "result") and tables[name].ndim > 1:
        _print_result(only_case(tables)[name])
    else:
        wide = [each for each in names_of(tables, "result") if tables[each].ndim > 1]
        raise InputError(f"there is no table {show(name)}. {suggest(name, [*_VIEWS, *wide])}")


def _cases(tables: xarray.Dataset, options: Options) -> None:
    keys, first = [CASE, *varied(tables)], tables.isel({CASE: slice(options.limit or None)})
    results = [name for name in names_of(tables, "result") if tables[name].ndim == 1]
    columns = [*(column(first, name) for name in keys), *(named(first[name]) for name in results)]
    print_table(keys + results, ([*map(as_text, row)] for row in zip(*columns, strict=True)), left=len(keys))
    _say_left_out(tables.sizes[CASE], options, "cases")


def _say_left_out(count: int, options: Options, what: str) -> None:
    if 0 < options.limit < count:
        say(f"The first {options.limit:,} of {count:,} {what}; --limit 0 shows all.")


def _print_result(table: xarray.DataArray) -> None:
    values = named(table).reshape(len(table), -1)
    header = [str(label) for label in table[table.dims[1]].values] if table.ndim > 1 else [str(table.name)]
    rows: list[list[Cell]] = [
        [str(label), *(number(cell) if isinstance(cell, float) else as_text(cell) for cell in row)]
        for label, row in zip(table[table.dims[0]].values, values, strict=True)
    ]
    print_table([str(table.dims[0]), *header], rows)


def _split(tables: xarray.Dataset, options: Options) -> None:
    values, best = grids.split_grid(only_case(tables))
    marked = np.zeros(values.shape, bool) if best is None else best
    rows: list[list[Cell]] = [
        [
            f"{rank},{rank}",
            *(Text(number(cell, 4) + " *"[int(mark)], "bold" * int(mark)) for cell, mark in zip(*both, strict=True)),
        ]
        for rank, *both in zip(grids.CARD_ORDER, values, marked, strict=True)
    ]
    print_table(["pair", *grids.CARD_ORDER], rows, left=11)
    if best is not None:
        say("* splitting is the best play")


def _chart(tables: xarray.Dataset, options: Options) -> None:
    chart = grids.strategy_chart(only_case(tables))
    for section, rows in chart.sections.items():
        cells: list[list[Cell]] = [
            [f"{label:<6}", *(Text(f" {code:<3}", f"black on {grids.COLOURS.get(code[0], 'white')}") for code in codes)]
            for label, codes in rows.items()
        ]
        print_table([section, *(f" {upcard}" for upcard in grids.CARD_ORDER)], cells, left=11, tight=True)
    say("; ".join(grids.legend(chart)))
    if chart.notes:
        say("* except " + "; ".join(chart.notes))


def _differences(tables: xarray.Dataset, options: Options) -> None:
    pair = only_case(tables, 2)
    one, other = (grids.first_decisions(pair.isel({CASE: index})) for index in (0, 1))
    keys = varied(pair) or [CASE]
    labels = [", ".join(f"{key}={as_text(column(pair, key)[index])}" for key in keys) for index in (0, 1)]
    rows = [
        (
            ",".join(one.hand.values[hand]),
            grids.CARD_ORDER[upcard],
            one.values[hand, upcard],
            other.values[hand, upcard],
        )
        for hand, upcard in np.argwhere(one.values.astype("U1") != other.values.astype("U1"))
    ]
    print_table(["hand", "upcard", *labels], rows, left=4)
    say(f"{len(rows)} of {one.size} first decisions differ.")


def _worth(tables: xarray.Dataset, options: Options) -> None:
    """Each value of a key against its first, over the cases that are otherwise the same."""
    result = find_number(tables, options.result)
    labels = {"name", *job_of(tables).get("keep", ())}
    keys, rows = [key for key in varied(tables) if key not in labels], []
    frame = pandas.DataFrame({key: [*map(as_text, column(tables, key))] for key in keys})
    frame[result] = need(tables, result).values.astype(float)
    for key in keys:
        others = [frame[other] for other in keys if other != key] or [np.zeros(len(frame))]
        base = frame[key].iloc[0]
        change = frame[result] - frame[result].where(frame[key] == base).groupby(others).transform("first")
        for value, changes in change[frame[key] != base].dropna().groupby(frame[key], sort=False):
            rows.append(
                [key, f"{base} -> {value}", *map(number, changes.agg(["mean", "min", "max"])), f"{len(changes):,}"]
            )
    if not rows:
        raise InputError(f"no two of these cases have a {result} and differ in just one parameter. Run a sweep.")
    print_table(["rule", "change", f"{result}: mean", "least", "most", "pairs"], rows[: options.limit or None], left=2)
    _say_left_out(len(rows), options, "changes")


def _policy(tables: xarray.Dataset, options: Options) -> None:
    grid, meaning = grids.policy_grid(only_case(tables), options.wealth)
    signs = "" if "quit" in meaning else "; R on red, B on black, . to pass"

    def cell(value: float) -> Text:
        if value != value or not signs:
            return Text(" " + as_text(value))
        size = f"{abs(value):.0f}" if abs(value) >= 0.5 else "<1"
        return Text(" ." if not value else f" {size}{'R' if value > 0 else 'B'}", "red" if value > 0 else "")

    say(f"Rows are red cards left, and columns black cards left: {meaning}{signs}.")
    header = ["", *(f" {black}" for black in range(grid.shape[1]))]
    print_table(header, ([str(red), *map(cell, row)] for red, row in enumerate(grid)), left=0, tight=True)


def _distribution(tables: xarray.Dataset, options: Options) -> None:
    chances = bankroll_distribution(only_case(tables))
    rows = zip(chances.wealth.values[: options.limit or None].tolist(), chances.values.tolist(), strict=False)
    print_table(["wealth", "probability"], ([*map(as_text, row)] for row in rows), left=0)
    _say_left_out(len(chances), options, "outcomes")


def _strategy(tables: xarray.Dataset, options: Options) -> None:
    decision = poker_strategy(only_case(tables)).at(options.line)
    classes = grids.by_hand_class(decision)
    say(f"{decision.player.upper()} to act on {decision.board}" + f", after {options.line}" * bool(options.line))
    if not classes:
        say("No hand plays this line.")
        return
    reach = decision.reach.values
    classes = {"all": (reach.sum(), reach @ decision.frequency.values / reach.sum(), np.nan)} | classes
    rows = [
        [name, f"{combos:.2f}", *(f"{share:.1%}" for share in shares), number(value, 2, "")]
        for name, (combos, shares, value) in classes.items()
    ]
    print_table(["hand", "combos", *decision.action.values.tolist(), "value"], rows)


_VIEWS = {
    "cases": _cases,
    "worth": _worth,
    "split": _split,
    "chart": _chart,
    "diff": _differences,
    "policy": _policy,
    "distribution": _distribution,
    "strategy": _strategy,
}
