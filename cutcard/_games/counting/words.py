"""Cases of counting, in words."""

import xarray

from cutcard._games.blackjack import rules
from cutcard._results.selection import as_text, shared_values
from cutcard._results.terminal import signed


def count_name(case: xarray.Dataset) -> str:
    if "count_by" in case:
        return f"{case.count_by.item()} count"
    # A file from before `count_by`.
    is_unbalanced = "tags" in case and abs(case.tags.values @ case.shoe.values) > 1e-9
    return "running count" if is_unbalanced or case.start_count.item() else "true count"


def money(amount: float) -> str:
    return f"{amount:,.2f}".removesuffix(".00")


def describe(tables: xarray.Dataset) -> str:
    """What these cases share."""
    names = "system", "cards_dealt", "indices", "top_indices", "spread", "ramp", "min_count"
    of_table = "players", "seat", "hands", "hands_from", "leave_count", "ace_adjustment"
    shared = {name: as_text(value) for name, value in shared_values(tables, (*names, *of_table)).items()}
    words = [shared.get("system"), f"{shared['cards_dealt']} cards dealt" if "cards_dealt" in shared else None]
    if "indices" in shared and "top_indices" in shared:
        best = (
            "the best indices" if shared["top_indices"] == "0" else f"the {shared['top_indices']} most valuable indices"
        )
        named = {
            "none": "no indices",
            "best": best,
            "I18": "the Illustrious 18",
            "I18+Fab4": "the Illustrious 18 and the Fab 4",
        }
        words.append(named.get(shared["indices"], f"the indices of {shared['indices']}"))
    if shared.get("ramp"):
        words.append(f"the ramp {shared['ramp']}")
    elif "ramp" in shared and "spread" in shared:
        words.append(f"a spread of {shared['spread']}")
    if shared.get("min_count", "") not in ("", "" if "count_by" in tables else "-20"):
        words.append(f"no bet below {shared['min_count']}")
    return f"{rules.describe(tables)}; {', '.join(filter(None, [*words, *_table_words(shared)]))}".removesuffix("; ")


def _table_words(shared: dict[str, str]) -> list[str]:
    """From the parameters that some cases share, as text."""
    players, hands, words = shared.get("players", "0"), shared.get("hands", "1"), []
    if players != "0":
        seat = f", {shared['seat']} of them acting first" if shared.get("seat", players) != players else ""
        words.append(f"{players} other player{'s' * (players != '1')}{seat}")
    if hands != "1":
        words.append(
            f"{hands} hands" + (f" from {signed(float(shared['hands_from']))}" if shared.get("hands_from") else "")
        )
    if shared.get("leave_count"):
        words.append(f"leaving at {signed(float(shared['leave_count']))} or less")
    return words + ["a side count of aces"] * (shared.get("ace_adjustment", "0") != "0")
