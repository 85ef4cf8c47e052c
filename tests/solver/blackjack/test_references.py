import pytest

from tests.support.references import check_references


@pytest.mark.parametrize("backend", ["cpu", "numpy"])
@pytest.mark.parametrize("name", ["grids", "more_rules", "forum_table", "round_ev", "variants"])
def test_reference_figures(name, backend):
    check_references(f"blackjack_{name}", backend)
