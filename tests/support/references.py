"""Reference figures; tests/data/README.md gives their sources."""

import json
from pathlib import Path

import numpy as np

from tests.support.solving import solve_cases

DATA = Path(__file__).parents[1] / "data"


def check_references(name, backend, which=slice(None)):
    references = [json.loads(line) for line in (DATA / f"{name}.jsonl").read_text().splitlines()][which]
    results = solve_cases([reference["case"] for reference in references], backend, game=references[0]["game"])
    for index, reference in enumerate(references):
        for result, expected in reference["expect"].items():
            expected = np.array(expected, dtype=float)
            known = ~np.isnan(expected)
            got = np.asarray(results[result][index])
            message = f"{result} of {reference['case']}"
            np.testing.assert_allclose(got[known], expected[known], 0, reference["tolerance"], err_msg=message)
