"""Seeded poker spots, with ranges of single hands."""

import itertools

import numpy as np

from cutcard.gpu_kernels.poker.layout import EVALUATE, FOLLOW, RESPOND, TRAIN
from cutcard.jobs.spec.job_file import job_from_dict
from cutcard.solver.poker.cfr import training_steps
from cutcard.solver.poker.kernels.cuda import CudaTables
from cutcard.solver.poker.kernels.numpy import NumpyTables
from cutcard.solver.poker.model.spot import Plan, spots_of
from tests.support.poker_oracle import DECK, Game, Place, cards_in
from tests.support.solving import solve_cases

EVERYTHING = ["ev_oop", "ev_ip", "equity_oop", "exploitability", "iterations", "converged", "poker_strategy"]
BARREL = {
    **{"board": "AsAhKs", "oop_range": "AcAd,3c2c", "ip_range": "KcKh", "pot": 100, "stack": 154.8},
    **{
        "bets": [0.3, "allin"],
        "raises": [],
        **{f"ip_{street}_bets": ["allin"] for street in ("flop", "turn", "river")},
    },
}


SMALL_TREE = {"bets": [0.7], "raises": [], "stack": 20, "pot": 10}
_WIDE = {"oop_range": "random", "ip_range": "22+,A2+,K9s+:0.37", "pot": 10, "stack": 31}
_PREDICTING = {"accuracy": 0.001}
SPOTS = {
    "rivers": [
        _WIDE | {"board": "Ks9h5h2cJd"},
        _WIDE
        | {"board": "7s7h4s4h2c", "bets": [0.3, 0.8, 1.1, 2], "oop_range": "KK+", "ip_range": "random"}
        | _PREDICTING,
        _WIDE | {"board": "Ks9h5h2cJd", "stack": 0},
    ],
    "turn": [_WIDE | SMALL_TREE | {"board": "Ks9s5s2h", "oop_range": "JJ+,AQ,87s"} | _PREDICTING],
    "flop": [
        _WIDE | {"board": "Ks9s5s", "oop_range": "AQs", "ip_range": "JJ,QTs", "bets": [], "ip_turn_bets": ["allin"]}
    ],
}


def random_spot(seed, board=5, hands=7, alike="", **fixed):
    """`board` is a number of cards, or the cards. The ranges treat the suits in `alike` the same."""
    rng = np.random.default_rng(seed)
    # Few ranks, so that hands often block and tie each other.
    ranks = rng.choice(list("23456789TJQKA"), 6, replace=False)
    deck = [card for card in DECK if card[0] in ranks]
    board = board if isinstance(board, str) else "".join(rng.choice(deck, board, replace=False))
    pairs = list(itertools.combinations([card for card in deck if card not in cards_in(board)], 2))

    def some_range():
        weights = {}
        for index in rng.choice(len(pairs), hands, replace=False):
            weight = rng.choice([1, 1, 0.5, 0.13])
            for suits in itertools.permutations(alike):
                twin = "".join(pairs[index]).translate(str.maketrans(alike, "".join(suits)))
                weights["".join(sorted(cards_in(twin)))] = weight
        return ",".join(f"{hand}:{weight}" for hand, weight in weights.items())

    def pick(*values):
        return values[rng.integers(len(values))]

    case = {"board": board, "oop_range": some_range(), "ip_range": some_range(), "pot": pick(10, 37.5)}
    case |= {"stack": pick(8, 40, 90), "bets": pick([0.5], [0.3, 1.2], [0.75, "allin"], [0.2, 0.6, 2, "allin"])}
    case |= {"raises": pick([], [2.5], [1.1, "allin"], [3, 5]), "strategy_street": "river"}
    return case | pick({}, {"oop_river_bets": []}, {"ip_river_raises": ["allin"]}) | fixed


def random_locks(seed, case, count=3):
    """As the oracle takes them, at decisions of a random line; and as text."""
    rng, game, locks = np.random.default_rng(seed), Game(case), []
    while len(locks) < count:
        place = Place(game.board, game.pairs)
        while place.status == "open" or (
            place.status == "closed" and len(place.board) < 5 and place.spent[0] < case["stack"]
        ):
            if place.status == "closed":
                card = rng.choice([card for card in DECK if card not in place.board]).item()
                line = (*place.line, card if rng.random() < 0.5 else "any")
                place = place._replace(
                    board=(*place.board, card), line=line, player=0, before=place.spent[0], status="open", raises=0
                )
            names, places = zip(*game.options(place), strict=True)
            if rng.random() < 0.4:
                hands = ["".join(hand) for hand in game.hands[place.player]]
                chosen = rng.choice(hands, rng.integers(1, len(hands) + 1), replace=False).tolist()
                chances = rng.multinomial(4, rng.dirichlet(np.ones(len(names)))) / 4
                locks.append((place.line, chosen, chances, names))
            place = places[rng.integers(len(places))]
    texts = [
        f"{', '.join(line)} | {','.join(hands)} | {', '.join(map('{}:{}'.format, names, chances))}"
        for line, hands, chances, names in locks
    ]
    return [lock[:3] for lock in locks], texts


def solve_poker(cases, backend="cpu", outputs=EVERYTHING[:-1]):
    return solve_cases(cases, backend, outputs, game="poker")


def assert_passes_match_numpy(cases, backend):
    """Each pass starts from the same tables: a regret that rounds across zero sends two runs down different paths."""
    job = job_from_dict({"game": "poker", "case": cases})
    plans = map(Plan, spots_of(job.cases(np.arange(len(cases)))))
    for tables in job.game.solver(backend).kernels.load(plans):
        spots = range(len(tables.plans))
        tables.run(training_steps(0, 1), spots)
        for mode in (TRAIN, RESPOND, FOLLOW, EVALUATE):
            steps = training_steps(2, 3)
            steps["mode"] = mode
            for step in steps[:, None]:
                references = [NumpyTables(plan) for plan in tables.plans]
                for spot, reference in enumerate(references):
                    for ours, theirs in zip(_tables(tables, spot), _tables(reference, 0), strict=True):
                        theirs[:] = ours
                player, roots = step["player"][0], tables.run(step, spots)
                for spot, reference in enumerate(references):
                    expected = reference.run(step, [0])[0][player]
                    tolerance = 1e-5 * np.abs(expected).max()
                    np.testing.assert_allclose(roots[spot][player], expected, 0, tolerance)
                    _assert_same_cells(tables.plans[spot], _tables(tables, spot), _tables(reference, 0), tolerance)


def _tables(tables, spot):
    """The regrets, the sums, and the scores that the current play follows."""
    cells, predicts = tables.plans[spot].table_starts[-1], tables.plans[spot].predicts
    if isinstance(tables, CudaTables):
        scores = tables.download(spot, (1 + predicts) * cells)[0][predicts * cells :]
    else:
        scores = tables.scores
    return *tables.download(spot, cells), scores


def _assert_same_cells(plan, got, expected, tolerance):
    """Hands that use a dealt card hold nothing of meaning."""
    for depth, player, which in itertools.product(range(len(plan.streets)), (0, 1), range(3)):
        ours, theirs = (
            plan.table(each[which], depth, player) * plan.live(depth, player)[:, None] for each in (got, expected)
        )
        np.testing.assert_allclose(ours, theirs, 1e-5, 1e-6 if which == 1 else tolerance)
