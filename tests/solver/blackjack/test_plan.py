"""The factored sums of the plan, against the plain sum over the dealer's hands."""

from dataclasses import replace

import numpy as np
import pytest

from cutcard.solver.blackjack.kernels.cpu.host import CpuKernels
from cutcard.solver.blackjack.kernels.numpy import NumpyKernels
from cutcard.solver.blackjack.plan.dealer import MOST_FOR_AN_UPCARD, dealer_plan
from tests.support.blackjack_kernels import request_with_payouts
from tests.support.solving import assert_agree


@pytest.mark.parametrize("hit_soft_17", [False, True])
def test_every_upcard_fits_its_room(hit_soft_17):
    for pair in range(10):
        upcards = dealer_plan(pair, hit_soft_17, True).upcards
        assert max(np.diff(upcards[name]).max() for name in upcards.dtype.names) <= MOST_FOR_AN_UPCARD


def test_any_payouts_are_alike_on_the_cpu_and_in_numpy():
    request = request_with_payouts((1.9, 0.4, 1.1))
    assert_agree({"tables": CpuKernels().hand_tables(request)}, {"tables": NumpyKernels().hand_tables(request)})


def test_what_a_dealers_22_pays():
    """With only tens and twos left, the chance of a 22 can be written down."""
    request = replace(request_with_payouts((0, 0, 1)), counts=np.array([[0, 1, 0, 0, 0, 0, 0, 0, 0, 19]]))
    tables = CpuKernels().hand_tables(request)
    # The player stands on two tens. The dealer has the two, up or in the hole, and two tens.
    assert tables[0, 0, 54, [1, 9]] == pytest.approx([1 / 20, 1 / 20], abs=1e-15)
