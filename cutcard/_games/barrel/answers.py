"""The answer to `cutcard barrel`, in words or as JSON."""

from typing import Any

from cutcard._games.barrel.commands import BarrelQuestion
from cutcard._results.json_answers import as_dict, print_json
from cutcard._results.terminal import number, print_table, say


def answer(case: dict[str, Any], asked: BarrelQuestion) -> None:
    result = asked.solve("barrel", case)
    if asked.as_json:
        print_json(as_dict(result, {}))
        return
    say(f"The hero's value is {result.ev_hero.item():.12g}, of a pot of {result.pot.item():g}.")
    names = ["call_freq", "bluff_freq", "nuts_share"]
    rows = zip(result.street.values, *(result[name].values for name in names), strict=True)
    print_table(["street", *names], ([str(street), *(number(each, 6, "") for each in row)] for street, *row in rows))
