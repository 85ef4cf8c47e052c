"""The manual says what the code does."""

import re

import pytest

from solver.games import GAMES
from tests.support.command import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def parameter_table(game):
    def default(value):
        if value is None:
            return ""
        return f"`{str(value).lower() if isinstance(value, bool) else value}`"

    rows = [
        f"| `{each.name}` | {default(each.default)} | {each.allowed} | {each.description} |" for each in game.parameters
    ]
    return "\n".join(["| key | default | values | meaning |", "|---|---|---|---|", *rows])


def result_table(game):
    rows = [
        f"| `{each.name}` | {', '.join(axis.name for axis in each.axes)} | {each.description} |"
        for each in game.results
    ]
    return "\n".join(["| result | axes after `case` | meaning |", "|---|---|---|", *rows])


@pytest.mark.parametrize("table", [parameter_table, result_table])
@pytest.mark.parametrize("name", GAMES)
def test_tables_follow_the_game(name, table):
    expected = table(GAMES[name])
    assert f"\n{expected}\n\n" in (ROOT / "docs" / f"{name}.md").read_text(), f"the table should be:\n{expected}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / (target or page.name)
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
