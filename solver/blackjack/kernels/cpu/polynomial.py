"""A polynomial in Numba, for several vectors of shoes at once.

    value = sum over runs of (middle * high * divisor) * (sum over the run's terms of c * low)

Four vectors share the loading of each term, and give the processor sums that do not wait for one another.
"""

import numpy as np

from cutcard.solver.blackjack.plan.polynomial import Polynomial
from cutcard.solver.cpu.jit import kernel
from cutcard.solver.cpu.simd import load, multiply_add, splat, store

VECTORS = 4
# Runs are added in blocks, so that rounding does not build up over a hundred thousand of them.
_RUNS_PER_BLOCK = 256


@kernel
def evaluate(
    polynomial: Polynomial, ways: np.ndarray, factors: np.ndarray, sums: np.ndarray, values: np.ndarray
) -> None:
    """`ways` is [rank, cards, vector]. `factors[factor, vector]` and `sums[vector]` are room to work in."""
    for index in range(len(polynomial.factors)):
        factor = polynomial.factors[index]
        for vector in range(VECTORS):
            product = splat(1.0)
            for place in range(len(factor.ranks)):
                product = product * load(ways, (factor.ranks[place], factor.counts[place], vector))
            store(factors, (index, vector), product)

    for vector in range(VECTORS):
        store(values, vector, splat(0.0))
    for start in range(0, len(polynomial.runs), _RUNS_PER_BLOCK):
        for vector in range(VECTORS):
            store(sums, vector, splat(0.0))
        for run in polynomial.runs[start : start + _RUNS_PER_BLOCK]:
            # Four names rather than an array, so that the sums stay in registers.
            total0 = total1 = total2 = total3 = splat(0.0)
            for term in range(np.uintp(run.first_term), np.uintp(run.end_term)):
                coefficient, low = splat(polynomial.coefficients[term]), polynomial.low_factors[term]
                total0 = multiply_add(coefficient, load(factors, (low, 0)), total0)
                total1 = multiply_add(coefficient, load(factors, (low, 1)), total1)
                total2 = multiply_add(coefficient, load(factors, (low, 2)), total2)
                total3 = multiply_add(coefficient, load(factors, (low, 3)), total3)
            middle, high, divisor = run.factors[0], run.factors[1], run.factors[2]
            for vector, total in enumerate((total0, total1, total2, total3)):
                rest = (
                    load(factors, (middle, vector)) * load(factors, (high, vector)) * load(factors, (divisor, vector))
                )
                store(sums, vector, multiply_add(total, rest, load(sums, vector)))
        for vector in range(VECTORS):
            store(values, vector, load(values, vector) + load(sums, vector))
