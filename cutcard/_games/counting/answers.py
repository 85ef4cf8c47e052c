"""The answer to `cutcard counting`: a page for the table, or JSON."""

import warnings
from pathlib import Path
from typing import Any

import xarray

from cutcard._games.blackjack.report import chart_section
from cutcard._games.blackjack.rule_words import rule_sentences
from cutcard._games.counting import index_lists, page, views
from cutcard._games.counting.commands import CountingQuestion
from cutcard._games.counting.rebets import rebet
from cutcard._games.counting.words import count_name, describe
from cutcard._results.export import check_target
from cutcard._results.json_answers import as_dict, print_json
from cutcard._results.selection import chosen_cases, only_case, with_case_axis
from cutcard._results.sheet import Bars, Section, write_sheet
from cutcard._results.terminal import say
from cutcard.solver.core.errors import InputError
from cutcard.solver.counting.game import COUNTING
from cutcard.storage.writer import write_dataset

_OUTPUTS = [*COUNTING.default_outputs, "index_worth", "betting_correlation", "playing_efficiency"]
# Rarer counts are left out of the picture.
_LEAST_FREQUENCY = 2e-3
_TERMS = (
    "A unit is the least bet. SCORE is the win of 100 rounds with a bankroll of 10,000 that is bet for the fastest "
    "growth. N0 is the number of rounds after which the mean win is one standard deviation. The Kelly bankroll is the "
    "one for which these bets grow it fastest. The risk of ruin assumes that the unit is never changed."
)


def answer(case: dict[str, Any], asked: CountingQuestion) -> None:
    check_target(asked.report, asked.force, ".html", ".htm")
    check_target(asked.save_indices, asked.force, ".csv")
    case |= {"rules": asked.rules} if asked.rules or not asked.saved else {}
    result = _from_saved(asked.saved, case, asked) if asked.saved else _solved(case, asked)
    if asked.save_indices:
        index_lists.save_indices(result, asked.save_indices, force=asked.force)
    if asked.report:
        write_sheet(asked.report, "Card counting", describe(with_case_axis(result)), _sections(result))
    if not asked.as_json:
        _print_page(result)
        return
    indices = index_lists.index_columns(with_case_axis(result)) if "index" in result else {}
    rows = [dict(zip(indices, row, strict=True)) for row in zip(*indices.values(), strict=True)]
    print_json(as_dict(result.drop_dims("index_row", errors="ignore"), {"indices": rows}))


def _solved(case: dict[str, Any], asked: CountingQuestion) -> xarray.Dataset:
    if asked.where:
        raise InputError("--where chooses a case of a saved result. Name that with --from.")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* cases (have no edge|must bet more)")  # the answer says so
        # A saved answer has the net wins, so that it can serve for a trip later.
        return asked.solve("counting", case, _OUTPUTS + ["net_win_prob"] * bool(asked.output))


def _from_saved(path: Path, changes: dict[str, Any], asked: CountingQuestion) -> xarray.Dataset:
    check_target(asked.output, asked.force)
    if asked.output and asked.output.exists() and path.exists() and asked.output.samefile(path):
        raise InputError(f"{asked.output}: this is the result that --from reads. Give the new one another name.")
    result = rebet(only_case(chosen_cases(path, False, asked.where)), **changes)
    if asked.output:
        write_dataset(asked.output, with_case_axis(result))
    return result


def _has_chart(case: xarray.Dataset) -> bool:
    return "chart" in case and "index" in case


def _print_page(case: xarray.Dataset) -> None:
    tables = with_case_axis(case)
    say(describe(tables), "", *page.count_sentences(case), "", *page.outlook_sentences(case), "")
    views.print_bets(tables)
    if not _has_chart(case):
        return
    say()
    views.print_chart(tables)
    say()
    if case.indices.item() == "none":
        say("No indices are played, and no insurance. For the usual ones, add --indices I18+Fab4.")
    else:
        views.print_indices(tables, limit=0)


def _sections(case: xarray.Dataset) -> list[Section]:
    def for_print(sentences: list[str]) -> list[str]:
        return [each for each in sentences if not isinstance(each, page.Hint)]

    shares = case.frequency[case.frequency >= _LEAST_FREQUENCY]
    bars = Bars.of(f"The share of rounds at each {count_name(case)}.", shares)
    sections = [
        Section("The rules", [" ".join(rule_sentences(case))]),
        Section("The count", for_print(page.count_sentences(case))),
        Section("Win and risk", for_print(page.outlook_sentences(case)), notes=[_TERMS]),
        Section("The bets", grids=[views.bet_grid(case)], bars=bars),
    ]
    if _has_chart(case):
        sections.append(chart_section(index_lists.marked_chart(case)))
        sections += [Section("The indices", grids=[views.index_grid(case)])] * (case.indices.item() != "none")
    return sections
