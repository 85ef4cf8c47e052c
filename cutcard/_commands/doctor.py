"""Which back ends work here, and whether they give NumPy's results."""

from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from cutcard._api import solve
from cutcard.solver.core.errors import BackendError

# For each game with kernels: a case, and how far a back end may be from NumPy on it.
_TRIALS: dict[str, tuple[dict[str, Any], list[str], float]] = {
    "blackjack": ({"decks": 2, "hit_soft_17": True}, ["round_ev", "split_ev", "hit_ev", "dealer_prob"], 1e-12),
    "bankroll": ({"red": 3, "black": 2, "bankroll": 9, "chips": True, "max_bet": 4}, ["value", "variance"], 1e-12),
    "poker": (
        {
            "board": "Ks9h5h2c",
            "oop_range": "99,AKs,87s",
            "ip_range": "KQs,JTs",
            "pot": 1,
            "stack": 1,
            "accuracy": 0.001,
        },
        ["ev_oop", "equity_oop"],
        0.004,
    ),
}
_EXTRAS = {"distributed": ("workers", "dask"), "matplotlib": ("plots", "plot"), "pyarrow": ("Parquet", "parquet")}


class Finding(NamedTuple):
    text: str
    # A back end that runs and is wrong.
    is_fault: bool = False


def findings() -> Iterator[Finding]:
    expected = {
        game: solve(game, outputs=outputs, backend="numpy", **case) for game, (case, outputs, _) in _TRIALS.items()
    }
    yield Finding(f"numpy: works, with NumPy {np.__version__}")
    for backend in ("cpu", "cuda"):
        for game, (case, outputs, tolerance) in _TRIALS.items():
            try:
                got = solve(game, outputs=outputs, backend=backend, **case)
            except BackendError as error:
                cause = str(error).partition("cannot run: ")[2].partition(". Or choose")[0]
                yield Finding(f"{backend}, {game}: not available: {cause}")
            except Exception as error:
                yield Finding(f"{backend}, {game}: FAILS with {type(error).__name__}: {error}", is_fault=True)
            else:
                gap = np.max([np.abs(got[name].values - expected[game][name].values).max() for name in outputs])
                verdict = "works" if gap <= tolerance else "IS WRONG"
                words = f"{verdict} on {got.attrs['device']}; differs from NumPy by {gap:.1e} (at most {tolerance:.0e})"
                yield Finding(f"{backend}, {game}: {words}", is_fault=not gap <= tolerance)
    for module, (use, extra) in _EXTRAS.items():
        yield Finding(
            f"{use}: " + ("installed" if find_spec(module) else f'not available: pip install "cutcard[{extra}]"')
        )
