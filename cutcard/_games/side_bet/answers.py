"""The answer to `cutcard side-bet`."""

from typing import Any

from cutcard._games.side_bet import words
from cutcard._games.side_bet.commands import SideBetQuestion
from cutcard._results.export import check_target
from cutcard._results.json_answers import as_dict, print_json
from cutcard._results.selection import with_case_axis
from cutcard._results.sheet import Section, print_sections, write_sheet
from cutcard._results.terminal import say
from cutcard.solver.core.errors import InputError

_CONVENTIONS = Section(
    "Conventions",
    [
        "Figures are exact for a stake of 1 on the first round from this shoe. Pays are to one. The first line that is "
        "met pays, and no other. Where the bet looks at the dealer's hand, that is always played out. T is the pip ten."
    ],
)


def answer(case: dict[str, Any], asked: SideBetQuestion) -> None:
    if asked.bet and "bet" in case:
        raise InputError("the bet is named twice. Keep one name.")
    check_target(asked.report, asked.force, ".html", ".htm")
    result = asked.solve("side_bet", {"bet": asked.bet} | case)
    title, sections = words.describe(with_case_axis(result)), [words.pay_section(result), words.removal_section(result)]
    if result.system.item():
        sections += words.counting_sections(result)
    if asked.report:
        write_sheet(asked.report, "Side bet", title, [*sections, _CONVENTIONS])
    if asked.as_json:
        print_json(as_dict(result, {"house_edge": -result.ev.item()}))
        return
    say(title)
    print_sections(sections)
    if not result.system.item():
        say("", "To see how well it can be counted, add --system best.")
