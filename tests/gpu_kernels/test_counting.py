import numpy as np

from tests.solver.counting.test_properties import SINGLE, SMALL, assert_same
from tests.support.solving import solve_cases


def test_counting_agrees_on_every_back_end(cuda):
    cases = [SMALL | {"shoe": [2, 0, 0, 0, 0, 9, 0, 0, 0, 7], "cards_dealt": 5, "indices": "best", "top_indices": 7}]
    outputs = [*SINGLE, "index_worth", "net_win_prob"]
    expected = solve_cases(cases, "numpy", outputs, "counting")
    assert np.isfinite(expected["index"]).sum() == 7
    for backend in ("cpu", cuda):
        assert_same(expected, solve_cases(cases, backend, outputs, "counting"))
