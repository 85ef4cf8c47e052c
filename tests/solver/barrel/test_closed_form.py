import itertools
import math

import numpy as np
import pytest
from scipy.optimize import linprog

import cutcard
from tests.support.references import check_references


def lines_of_play(bets, blanks):
    """Each end as (the hero's moves, the villain's, chance, the hero's winnings with nuts and with air), in pots."""

    def after(street, hero, villain, chance, spent):
        bet = bets[street] * (1 + 2 * spent)
        yield hero + "b", villain + "f", chance, 1 + spent, 1 + spent
        for move, answer, total in (("b", "c", spent + bet), ("x", "x", spent)):
            hidden = blanks[street] if street < len(blanks) else 0
            yield hero + move, villain + answer, chance * (1 - hidden), 1 + total, -total
            if street < len(blanks):
                yield from after(street + 1, hero + move, villain + answer, chance * hidden, total)

    return list(after(0, "", "", 1, 0))


def linear_program(bets, blanks, nuts):
    """The hero mixes plans, which may check first and bet later, against each pure plan of the villain."""
    ends = lines_of_play(bets, blanks)
    plans = ["".join(moves) for moves in itertools.product("bx", repeat=len(bets))]
    facing = sorted({hero for hero, _, _, _, _ in ends if hero.endswith("b")})
    rows = []
    for folds in itertools.product((False, True), repeat=len(facing)):
        folds_to = set(itertools.compress(facing, folds))
        played = [
            end for end in ends if all((end[0][: k + 1] in folds_to) == (move == "f") for k, move in enumerate(end[1]))
        ]
        rows.append(
            [-sum(end[2] * end[hand] for end in played if plan.startswith(end[0])) for hand in (3, 4) for plan in plans]
        )
    count = len(plans)
    mixes = [[1] * count + [0] * count + [0], [0] * count + [1] * count + [0]]
    bounds = [(0, None)] * 2 * count + [(None, None)]
    return -linprog(
        [0] * 2 * count + [-1], [[*row, 1] for row in rows], [0] * len(rows), mixes, [nuts, 1 - nuts], bounds
    ).fun


@pytest.mark.parametrize("backend", ["cpu", "numpy"])
def test_references(backend):
    check_references("barrel", backend)


def test_street_bets_against_a_linear_program(tmp_path):
    rng, cases = np.random.default_rng(0), []
    for _ in range(90):
        streets = int(rng.choice([1, 2, 3, 3]))
        bets, blank = (
            rng.choice([0.02, 0.1, 0.3, 0.75, 2, 9], streets),
            rng.choice([1, 1, 0.95, 0.6, 0.2, 0], streets - 1),
        )
        cases.append(
            {"street_bets": bets, "blank": blank, "nuts": rng.choice([0, 0.1, 0.3, 0.5, 0.62, 0.8, 1]), "pot": 1}
        )
    with cutcard.load(cutcard.run({"game": "barrel", "case": cases}, tmp_path / "out.h5").path) as tables:
        expected = [linear_program(case["street_bets"], case["blank"], case["nuts"]) for case in cases]
        np.testing.assert_allclose(tables.ev_hero, expected, 0, 1e-9)
        indifferent = tables.call_freq.sel(street=1).notnull().values
        assert 5 < (~indifferent).sum() < 45
        for index in np.flatnonzero(indifferent):
            assert_no_one_gains_by_changing(cases[index], tables.isel(case=index), expected[index])


def assert_no_one_gains_by_changing(case, row, value):
    """Against the stated calls, no run of bets does better; against the stated bluffs, no run of calls does."""
    bets, nuts, calls, bluffs = case["street_bets"], case["nuts"], row.call_freq.values, row.bluff_freq.values
    ends = lines_of_play(bets, case["blank"])
    plans = ["b" * count + "x" * (len(bets) - count) for count in range(len(bets) + 1)]

    def winnings(plan, calls, hand):
        return sum(
            end[2]
            * end[hand]
            * math.prod({"c": call, "f": 1 - call, "x": 1}[move] for call, move in zip(calls, end[1], strict=False))
            for end in ends
            if plan.startswith(end[0])
        )

    best = [max(winnings(plan, calls, hand) for plan in plans) for hand in (3, 4)]
    assert nuts * best[0] + (1 - nuts) * best[1] == pytest.approx(value, abs=1e-9)
    mix = -np.diff([1, *np.cumprod(bluffs[: len(bets)]), 0])
    for pure in itertools.product((0, 1), repeat=len(bets)):
        assert (
            nuts * winnings(plans[-1], pure, 3) + (1 - nuts) * mix @ [winnings(plan, pure, 4) for plan in plans]
            > value - 1e-9
        )


def test_the_published_game():
    game = cutcard.solve("barrel", blank=[43 / 45, 42 / 44])
    assert game.bluff_freq.values == pytest.approx([0.821018, 0.611293, 0.459807], abs=1e-6)
    assert game.call_freq.values == pytest.approx([0.769231] * 3, abs=1e-6)
    assert game.nuts_share.sel(street=3) == pytest.approx(1.3 / 1.6)


def test_the_villain_can_never_call():
    game = cutcard.solve("barrel", bet=0.5)
    assert (game.ev_hero, game.call_freq[0], game.bluff_freq[0]) == (100, 0, 1)


def test_streets_are_padded_to_the_longest(tmp_path):
    job = {"game": "barrel", "sweep": {"streets": [1, 1000, 2], "bet": 1000, "nuts": 1e-305}}
    with cutcard.load(cutcard.run(job, tmp_path / "out.h5").path) as tables:
        assert tables.call_freq.count("street").values.tolist() == [1, 1000, 2]
        assert tables.ev_hero.values == pytest.approx(
            1e-303 * (2001 / 1001) ** tables.streets.values.astype(float), rel=1e-11
        )


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ({"bet": 0.5, "street_bets": [0.5]}, "both given"),
        ({"streets": 3, "street_bets": [0.5, 1]}, "2 bets for 3 streets"),
        ({"blank": [0.9]}, "1 chances for 3 streets"),
        ({"blank": [0.9, 1.1]}, "cannot hold 1.1"),
    ],
)
def test_conflicts_are_explained(case, message):
    with pytest.raises(cutcard.InputError, match=message):
        cutcard.solve("barrel", **case)
