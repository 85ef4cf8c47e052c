import json

import numpy as np
import pytest

import cutcard
from tests.cutcard.test_results import command
from tests.support import blackjack_oracle
from tests.support.references import DATA

RANKS = list("A23456789T")
FORUM = [json.loads(line) for line in (DATA / "blackjack_forum_table.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def right():
    return cutcard.solve("blackjack", decks=2)


def grid(values, side=RANKS, top=RANKS, form="{:.6f}", mark=","):
    rows = [
        [label, *("" if np.isnan(value) else form.format(value) for value in row)]
        for label, row in zip(side, values, strict=True)
    ]
    return "\n".join(mark.join(row) for row in [["", *top], *rows])


def compare(folder, text, **parameters):
    (folder / "theirs.csv").write_text(text)
    return cutcard.compare(folder / "theirs.csv", **parameters)


@pytest.mark.parametrize("block", FORUM, ids=range(6))
def test_the_conventions_of_a_published_table_are_found(block, tmp_path):
    case = block["case"]
    rules = f"2D S17 {'DAS' if case['double_after_split'] else 'NDAS'}"
    found = compare(tmp_path, grid(block["expect"]["split_ev"], form="{}"), rules=rules)
    assert not found.agrees
    assert all(case[key] in values for key, values in found.conventions.items() if key in case)
    assert (found.conventions["max_hands"], found.conventions["weighting"]) == ([case["max_hands"]], ["all"])
    assert "one_card" not in found.conventions["split_aces"]
    if case["max_hands"] > 2:
        assert (found.conventions["split_method"], found.conventions["split_strategy"]) == (["griffin"], ["cdp"])
    assert len(found.remaining) < 8
    assert all(abs(cell.theirs - cell.ours) < 2e-5 for cell in found.remaining)


def test_one_wrong_cell_is_pointed_at(right, tmp_path):
    values = right.split_ev.values.copy()
    values[7, 9] += 2e-5
    found = compare(tmp_path, grid(values), decks=2)
    assert [cell[:3] for cell in found.differences] == [cell[:3] for cell in found.remaining] == [("8,8", "T", "split")]
    assert "1 cell differs" in command("compare", tmp_path / "theirs.csv", "--rules", "2D", status=1)
    assert "All agree" in command("compare", tmp_path / "theirs.csv", "--rules", "2D", "--tolerance", 1e-4)


def test_tables_as_people_print_them(right, tmp_path):
    values, last = right.split_ev.values, [*RANKS[1:9], "10", "A"]
    rolled, holed = np.roll(values, (-1, -1), (0, 1)), np.where(np.eye(10), np.nan, values)
    rows = [
        f"{hand},{up},{action},{right[action + '_ev'].sel(hand=hand[::2], upcard=up).item():.5f}"
        for hand, up, action in (("6,T", "T", "hit"), ("A-7", "3", "double"), ("9 9", "A", "stand"))
    ]
    for text, cells in [
        (grid(values.T), 100),
        (grid(100 * values, form="{:.2f}", mark=";").replace(".", ","), 100),
        (grid(values).rpartition(",")[0], 99),
        (grid(rolled, [f"{rank}-{rank}" for rank in last], last, "{:.6g}"), 100),
        (grid(100 * rolled.T, last, [rank * 2 for rank in last], "{:.2f}", ";").replace(".", ","), 100),
        ("Splits, 2 decks\n" + grid(holed, [f"{rank},{rank}" for rank in RANKS], form="{:.3%}"), 90),
        (grid(values, [rank * 2 for rank in RANKS], mark="  "), 100),
        ("\n".join(",".join(map(str, row)) for row in rolled.T), 100),
        ("\n".join(["Hand,Dealer,Action,EV", *rows]), 3),
    ]:
        found = compare(tmp_path, text, decks=2, max_hands=4, split_method="exact", hole_card="peek")
        assert (found.cells, found.agrees) == (cells, True), text


def test_grids_by_total(tmp_path):
    """Rows 9, 10 and 11 could also be pairs of nines, tens and aces."""
    infinite = cutcard.solve("blackjack", decks="inf")
    hard, soft = (infinite.double_ev.sel(hand=hands).values for hands in (["27", "28", "29"], ["A6", "A7"]))
    by_total, none = grid(hard, ["9", "10", "11"]), np.full((1, 10), 0.5)
    for text, cells, assumed in [
        ("Double" + by_total, 30, ()),
        (by_total, 30, ("values of the double play",)),
        ("EV of doubling\n" + by_total + "\nSoft" + grid([*soft, *none], ["17", "18", "21"]), 50, None),
    ]:
        found = compare(tmp_path, text, rules="INFD DAS")
        assert (found.cells, found.agrees) == (cells, True), text
        assert assumed is None or found.assumed == assumed


def test_titles_and_named_columns(right, tmp_path):
    splits, cells = grid(right.split_ev.values, [rank * 2 for rank in RANKS]), [("6T", "T"), ("56", "6"), ("A7", "2")]
    values = [
        [right[f"{each}_ev"].sel(hand=hand, upcard=up).item() for each in ("stand", "hit", "double")]
        for hand, up in cells
    ]
    labels = [f'{up},"{hand[0]},{hand[1]}"' for hand, up in cells]
    for lines, count in [
        (["Value of each pair against each dealer upcard", splits], 100),
        ([",Notes: each dealer up card from 2 to A with the dealer standing on 17,,", splits], 100),
        (["Double deck", grid(right.split_ev.values[:, 7:9], top=["8.0", "9.0"])], 20),
        (
            [
                "Dealer,Player,Stand,Hit,Double",
                *(",".join([at, *map(str, row)]) for at, row in zip(labels, values, strict=True)),
            ],
            9,
        ),
        (["upcard,hand,ev", *(f"{at},{max(row)}" for at, row in zip(labels, values, strict=True))], 3),
        ([splits, "Stand", grid(right.stand_ev.sel(hand=["88", "99"]).values, ["88", "99"])], 120),
    ]:
        found = compare(tmp_path, "\n".join(lines), rules="2D DAS PEEK EXACT SPL3")
        assert (found.cells, found.agrees) == (count, True), lines


def test_soft_totals_are_not_taken_for_hard_ones(tmp_path):
    infinite = cutcard.solve("blackjack", decks="inf")
    hits = infinite.hit_ev.sel(hand=["A6", "A7"]).values
    for text in (
        "Hitting soft totals, infinite deck\n" + grid(hits, ["17", "18"]),
        f"total,soft,upcard,hit\n18,True,A,{hits[1, 0]}",
        f"type,total,upcard,hit\nSoft total,18,A,{hits[1, 0]}",
        "Stand\n" + grid(infinite.stand_ev.sel(hand=["6T"]).values, ["4-16"]),
    ):
        assert compare(tmp_path, text, rules="INFD DAS").agrees, text


def test_no_column_of_values_is_passed_over_in_silence(right, tmp_path):
    stand = right.stand_ev.sel(hand="88", upcard="2").item()
    found = compare(tmp_path, f"Hand,Upcard,S,Double (2x),EV(split),Odd\n88,2,{stand},-0.9000,0.3000,0.5", decks=2)
    assert sorted(cell.action for cell in found.differences) == ["double", "split"]
    assert found.assumed == ("leaving out the column 'Odd'",)


def test_a_table_of_zeros_does_not_agree(tmp_path):
    assert len(compare(tmp_path, grid(np.zeros((10, 10)), form="{:.0f}"), decks=2).differences) > 90


def test_values_that_are_not_conditional_on_the_peek(right, tmp_path):
    values = right.split_ev.values.copy()
    for upcard, rank, count in ((0, 9, 32), (9, 0, 8)):
        natural = (count - 2 * (np.arange(10) == rank)) / 101
        values[:, upcard] = (1 - natural) * values[:, upcard] - natural
    found = compare(tmp_path, grid(values), decks=2)
    assert (found.conventions["conditional"], found.remaining) == ([False], [])


def test_the_known_mistake(tmp_path):
    """Built from the oracle: each second card at its plain share of the shoe."""
    shoe, values = (4, 2, 2, 2, 2, 2, 2, 4, 2, 12), np.full((10, 10), np.nan)
    for upcard in (0, 9):
        table = blackjack_oracle.Table(shoe, upcard + 1, max_hands=2)
        formulas, left = blackjack_oracle.SplitFormulas(table, 8), blackjack_oracle.remove(table.pile, 8, 8)
        values[7, upcard] = 2 * sum(
            chance * formulas.two_cards(0, card) for chance, card, _ in blackjack_oracle.draws(left)
        )
    found = compare(tmp_path, grid(values, form="{:.9f}"), shoe=shoe)
    assert (found.conventions["weighting"], found.conventions["max_hands"], found.remaining) == (
        ["resplits", "none"],
        [2],
        [],
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no table"),
        ("pair,2,3,4\n88,0.1,oops,0.3", "line 2: 'oops' is not a value"),
        ("pair,2,3,4\n89,0.1,0.2,0.3", "line 2: '89' is not a pair"),
        ("pair,2,3\n88,0.1,0.2,0.3", "line 2: there are 3 values"),
        ("hand,upcard,action,value\n16,T,stand,-0.5404", "hard 16 depends on its cards"),
        ("hand,upcard,action,value\nxyz,T,stand,-0.54", "'xyz' is not a hand"),
        ("hand,upcard,action,value\n88,T,jump,1", "no action"),
    ],
)
def test_a_wrong_table(tmp_path, text, message):
    with pytest.raises(cutcard.InputError, match=message):
        compare(tmp_path, text)


@pytest.mark.parametrize(
    ("rules", "value"),
    [
        # Of the 49 unseen cards, 15 give the dealer a natural, which takes the whole bet.
        ("1D ENHC LS", -0.5 * 34 / 49 - 15 / 49),
        ("1D ENHC ES", -0.5),
        ("1D LS", -0.5),
    ],
)
def test_surrender_is_worth_what_the_rules_make_it(tmp_path, rules, value):
    assert compare(tmp_path, f"hand,upcard,action,value\nT6,A,surrender,{value:.9f}", rules=rules).agrees


def test_a_natural_that_always_wins_in_values_that_are_not_conditional(tmp_path):
    stand = cutcard.solve("blackjack", decks=1).stand_ev.sel(hand="6T", upcard="A").item()
    rows = f"AT,A,stand,1.500000000\nT6,A,stand,{stand * 34 / 49 - 15 / 49:.9f}"
    found = compare(tmp_path, f"hand,upcard,action,value\n{rows}", decks=1, natural_wins=True, hole_card="peek")
    assert (found.conventions["conditional"], found.remaining) == ([False], [])
