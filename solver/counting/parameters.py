"""What a case of counting consists of."""

import math
import re
from collections.abc import Callable, Iterator

import numpy as np

from cutcard.solver.blackjack import parameters as blackjack
from cutcard.solver.blackjack.cards import ACE, DECKS, ONE_DECK, decks_named
from cutcard.solver.blackjack.inputs.rule_notation import notes_in, read_rules
from cutcard.solver.blackjack.side_bets.bets import MOST_PAY
from cutcard.solver.blackjack.side_bets.parameters import BetName, PayTable, completed
from cutcard.solver.blackjack.systems import (
    DECK_ESTIMATE,
    RED_SEVEN,
    SYSTEMS,
    USUAL_ACE_ADJUSTMENTS,
    Count,
    system_named,
    tags_for_bets,
    tags_of,
    whole_tags,
    written_tags,
)
from cutcard.solver.core.columns import Columns, distinct, equals, for_each_row
from cutcard.solver.core.errors import CaseError, InputError, refuse_where, show
from cutcard.solver.core.given import Given
from cutcard.solver.core.parameters import (
    Choice,
    Number,
    OptionalWhole,
    Parameter,
    Share,
    TableFile,
    Text,
    Whole,
)
from cutcard.solver.core.tables import Table
from cutcard.solver.counting import indices
from cutcard.solver.counting.index_files import layouts
from cutcard.solver.counting.ramps import MOST_COUNT, MOST_SPREAD, Ramp, Spread, Steps
from cutcard.solver.counting.seating import MOST_HANDS, MOST_PLAYERS
from cutcard.solver.counting.setting import count_of
from cutcard.solver.counting.trips import MOST_ROUNDS

# With fewer, too many rounds would use the shoe up. Each further hand at the table needs some more.
_FEWEST_LEFT, _LEFT_FOR_A_HAND = 13, 4
USUAL_PENETRATION = 0.75
_MOST_MONEY, _MOST_LEVEL, _MOST_TAG = 10**12, 4, 20
# No ramp in units starts as high as this.
_LEAST_STAKE = 5


class Money(Number):
    def accepts(self, number: float) -> bool:
        return number == self.default or super().accepts(number)

    def parse_text(self, text: str) -> float:
        return super().parse_text(text.lstrip("$€£ "))


class CountingSystem(Text):
    is_list = True

    @property
    def allowed(self) -> str:
        return f"{', '.join(SYSTEMS)}, ten tags from A to T, or tags with their ranks, as in 2-6:+1, T:-1, A:-1"

    def lists_text(self, given: list) -> bool:
        return all(isinstance(item, str) for item in given)

    def parse(self, value: object) -> str:
        if not isinstance(value, str | list):
            raise self.refuse(value)
        tags = tags_of(value)
        if np.abs(whole_tags(tags)[0]).max() > _MOST_LEVEL:
            raise self.refuse(value, f"Its tags must be in the proportions of whole numbers up to {_MOST_LEVEL}.")
        if np.abs(tags).max() > _MOST_TAG:
            raise self.refuse(value, f"No tag may pass {_MOST_TAG}. Divide them all by one number.")
        return (system_named(value) if isinstance(value, str) else None) or written_tags(tags)


class Chart(blackjack.Strategy):
    @property
    def allowed(self) -> str:
        return "total, or the name of a .csv or .xlsx chart"

    def parse(self, value: object) -> str:
        if (text := super().parse(value)) != "total" and not self.names_file(text):
            raise self.refuse(value, "Indices change the cells of a chart.")
        return text


class IndexFile(TableFile):
    @property
    def allowed(self) -> str:
        return f"none, {', '.join(indices.SEARCHED)}, or the name of a file"

    def parse(self, value: object) -> str:
        if self.names_file(text := super().parse(value)):
            return text
        word = re.sub(r"[\s_+&,-]|and", "", text.lower()).replace("illustrious", "i")
        if not (found := [name for name in ("none", *indices.SEARCHED) if name.lower().replace("+", "") == word]):
            raise self.refuse(value)
        return found[0]

    def header_score(self, cells: list[str]) -> int:
        return layouts.header_score(cells)

    def reads_column(self, heading: str) -> bool:
        return bool(layouts.columns_in([heading])) and "_" not in heading

    def with_table(self, name: str, table: Table) -> str:
        """`complete` parts the two again."""
        return f"{name}\0{indices.packed(layouts.read_indices(table))}"


class AceAdjustment(Number):
    """NaN stands for the system's usual one."""

    @property
    def allowed(self) -> str:
        return f"{super().allowed}, or usual"

    def parse(self, value: object) -> float:
        is_usual = str(value).strip().lower() in ("usual", "nan")
        return math.nan if is_usual else super().parse(value)


class FiniteDecks(blackjack.Decks):
    def refuse(self, value: object, hint: str = "") -> InputError:
        return super().refuse(value, hint or "A count needs a finite shoe." * str(value).lower().startswith("inf"))


def count_parameter(name: str, description: str) -> Parameter:
    return OptionalWhole(name, None, description, -MOST_COUNT, MOST_COUNT)


# Those of blackjack that counting has no use for, since a chart plays every hand. They are given their defaults.
_UNUSED = [each for each in blackjack.PARAMETERS if each.name in ("remove", "split_strategy", "split_method")]
RULES = tuple(each for each in blackjack.PARAMETERS if each not in _UNUSED and each.name not in ("decks", "strategy"))
CARDS_DEALT = Number(
    "cards_dealt",
    None,
    "the place of the cut card: a round starts while fewer cards than this are gone",
    1,
    52 * blackjack.MAX_DECKS,
)
FINITE_DECKS = FiniteDecks("decks", blackjack.DECKS.default, "the number of decks in the shoe", 1, blackjack.MAX_DECKS)
PLAYERS = Whole("players", 0, "the number of other players, who follow the chart", 0, MOST_PLAYERS)
SEED = Whole("seed", 0, "the seed of the shoes that perfect samples", 0, 2**31 - 1)
PARAMETERS: tuple[Parameter, ...] = (
    FINITE_DECKS,
    *RULES,
    Chart("strategy", "total", "the chart for hands that have no index. The chart total is basic strategy"),
    CountingSystem("system", "Hi-Lo", "the counting system"),
    Choice.of(
        "count_by",
        "usual",
        "the count that bets and plays go by",
        {
            "usual": "the true count if the system is balanced, and otherwise the running count",
            "true": "the running count for each deck unseen",
            "running": "the sum of the tags",
        },
    ),
    CARDS_DEALT,
    blackjack.PENETRATION,
    DECK_ESTIMATE,
    Number(
        "start_count",
        None,
        "the running count of a fresh shoe. By default it is the usual one, such as 4 - 4 x decks for KO",
        -MOST_COUNT,
        MOST_COUNT,
    ),
    AceAdjustment(
        "ace_adjustment",
        0,
        "a side count of aces: for bets, this is added to the running count for each surplus ace",
        -4,
        4,
    ),
    PLAYERS,
    OptionalWhole(
        "seat",
        None,
        "how many of the other players act before you. First base is 0, and by default all do",
        0,
        MOST_PLAYERS,
    ),
    Whole("hands", 1, "the number of hands that you play, with the same bet on each", 1, MOST_HANDS),
    count_parameter("hands_from", "the count from which you play that many hands. Below it you play one"),
    count_parameter("leave_count", "wonging out: at this count or below, you leave for a fresh shoe"),
    IndexFile(
        "indices",
        "none",
        "the index plays: I18 is the Illustrious 18, I18+Fab4 adds four surrenders, and best has every play that gains",
    ),
    Whole("top_indices", 0, "keep only this many of the most valuable indices. With 0, all are kept", 1, 1000, 0),
    Spread("spread", 12, "the bet spread: the greatest bet divided by the least", 1, MOST_SPREAD),
    Ramp("ramp", "", "your own bet ramp, in place of the best one. Each bet holds from its count up"),
    count_parameter("min_count", "back-counting (wonging in): bet only at this count or above"),
    Money("bankroll", None, "your whole bankroll, in money", 0.01, _MOST_MONEY),
    Number("kelly_fraction", 1, "bet this share of the Kelly bets, which make the bankroll grow fastest", 0.01, 10),
    Share(
        "max_risk",
        None,
        "bet as much as this risk of ruin allows, in place of kelly_fraction",
        1e-09,
        0.8,
    ),
    Money("base_bet", None, "the unit in money, in place of the one that the bankroll gives", 0.01, _MOST_MONEY),
    Money("min_bet", 0, "the table's minimum bet", 0, _MOST_MONEY),
    Money("max_bet", math.inf, "the table's maximum bet", 0.01, _MOST_MONEY),
    Money(
        "chip", 0, "bets above the table's minimum are multiples of this. With 0, any bet is allowed", 0, _MOST_MONEY
    ),
    Number(
        "rounds_per_hour", 100, "rounds dealt in an hour, including those that you watch without betting", 1, 100_000
    ),
    Share("risk", 0.05, "the risk of ruin for which the bankroll needed is reported", 1e-09, 0.99),
    Number("hours", None, "the length of a trip, whose chances are then worked out", 0.01, 10_000),
    Money(
        "trip_bankroll", None, "the money that you take on that trip. By default it is the bankroll", 0.01, _MOST_MONEY
    ),
    Whole("perfect", 0, "the number of shoes to sample, for the SCORE of perfect betting and play", 10, 10**7, 0),
    SEED,
    BetName("side_bet", "", "a side bet that is made whenever the same count gives it an edge"),
    PayTable(
        "side_bet_pays",
        [],
        "what each line of the side bet pays, to one. By default it has its usual table",
        -1,
        MOST_PAY,
    ),
)


def check_rules(text: str, rules: dict[str, object]) -> dict[str, object]:
    """Those of a text's rules that counting has; raises InputError for any other that is not at its default."""
    if others := [each.name for each in _UNUSED if rules.get(each.name, each.unset) != each.unset]:
        raise InputError(f"counting has no {' or '.join(others)}, which {show(text)} sets. Leave that out.")
    return {name: value for name, value in rules.items() if name not in (each.name for each in _UNUSED)}


def settle(cases: Columns, given: Given) -> Columns:
    """To ask for the most valuable indices is to ask for the best ones, and to spread to more hands is to play two."""
    has_risk = given["max_risk"]
    refuse_where(has_risk & given["kelly_fraction"], "max_risk and kelly_fraction each set the unit. Keep one of them.")
    unit_is_free = given["bankroll"] & ~given["base_bet"]
    refuse_where(has_risk & ~unit_is_free, "max_risk sets the unit from a bankroll. Give one, and no base_bet.")
    refuse_where(given.without("trip_bankroll", "hours"), "trip_bankroll is for a trip. Give its length as hours.")
    is_ranked = given.without("top_indices", "indices") & (cases["top_indices"] > 0)
    found = {"hands": np.where(given.without("hands_from", "hands"), 2, cases["hands"])}
    return found | ({"indices": np.where(is_ranked, "best", cases["indices"])} if is_ranked.any() else {})


def complete(cases: Columns) -> Columns:
    """Adds the columns of a complete case of blackjack, the `tags`, the `index_codes` of a user's file, and the
    `lowest_count` and `highest_count` that bets tell apart."""
    count = len(cases["system"])
    refuse_where(np.isinf(cases["decks"]), "a count needs a finite shoe. Give a number of decks.")
    unused: Columns = {each.name: np.broadcast_to(np.array(each.unset, each.dtype), count) for each in _UNUSED}
    cases = blackjack.complete(cases | unused)
    cases["indices"], _, cases["index_codes"] = for_each_row(
        lambda column: np.array([each.partition("\0") for each in column], object), cases["indices"]
    ).T
    for step in (_the_count, _the_side_count, _the_table, the_cut, the_money, _counts_told_apart, _the_side_bet):
        cases |= step(cases)
    return cases


def _the_count(cases: Columns) -> Columns:
    keys = [cases[name] for name in ("system", "shoe", "deck", "count_by")]
    sample, place = distinct(*keys)
    counts = [
        Count.usual(system, tags_of(system), shoe, DECKS[deck], DECK_ESTIMATE.default, by)
        for system, shoe, deck, by in zip(*(key[sample] for key in keys), strict=True)
    ]
    tags = np.array([count.tags for count in counts])[place]
    is_true, usual = np.array([(count.is_true, count.start) for count in counts])[place].T
    # The true count of tags that balance the shoe has no other start than 0.
    start = np.where(np.isnan(cases["start_count"]) | ((is_true > 0) & (usual == 0)), usual, cases["start_count"])
    return {"tags": tags, "count_by": np.where(is_true, "true", "running"), "start_count": start}


def _the_side_count(cases: Columns) -> Columns:
    usual = for_each_row(
        lambda systems: np.array([USUAL_ACE_ADJUSTMENTS.get(each, np.nan) for each in systems]), cases["system"]
    )
    adjustment = np.where(np.isnan(cases["ace_adjustment"]), usual, cases["ace_adjustment"])
    refuse_where(
        np.isnan(adjustment), f"only {', '.join(USUAL_ACE_ADJUSTMENTS)} have a usual ace_adjustment. Give a number."
    )
    refuse_where(
        (adjustment != 0) & equals(cases["system"], RED_SEVEN), "Red 7 counts aces itself. Leave ace_adjustment out."
    )
    for row in distinct(cases["system"], adjustment)[0].tolist():
        for_bets = tags_for_bets(cases["tags"][row], adjustment[row])
        if adjustment[row] and (not np.ptp(for_bets) or np.abs(whole_tags(for_bets)[0]).max() > _MOST_LEVEL):
            raise CaseError(
                row,
                "less ace_adjustment, the ace's tag must keep the tags in the proportions of whole numbers "
                f"up to {_MOST_LEVEL}. Round it.",
            )
    return {"ace_adjustment": adjustment}


def _the_table(cases: Columns) -> Columns:
    seat = np.where(np.isnan(cases["seat"]), cases["players"], cases["seat"])
    refuse_where(seat > cases["players"], "seat is how many of the other players act first. Make it at most players.")
    for row in np.flatnonzero(~np.isnan(cases["leave_count"])).tolist():
        if (first := count_of(cases, row).of(np.array(0), cases["shoe"][row].sum())) <= cases["leave_count"][row]:
            raise CaseError(
                row, f"a fresh shoe has a count of {first}, so every shoe would be left. Give a lower leave_count."
            )
    return {"seat": seat}


def _has_note(cases: Columns, *notes: str) -> np.ndarray:
    texts = cases.get("rules", np.array([""]))
    return for_each_row(lambda some: np.array([any(each in notes for each in notes_in(text)) for text in some]), texts)


def the_cut(cases: Columns) -> Columns:
    dealt, share, size = cases["cards_dealt"], cases["penetration"], cases["shoe"].sum(axis=1)
    refuse_where(~np.isnan(dealt) & ~np.isnan(share), "cards_dealt and penetration are both given. Keep one of them.")
    refuse_where(dealt % 1 > 0, "cards_dealt is no whole number. Give a share as penetration.")
    by_share = blackjack.cards_dealt_at(np.nan_to_num(share, nan=USUAL_PENETRATION), size)
    # A continuous shuffler deals every round from the full shoe.
    is_shuffled = _has_note(cases, "CSM")
    dealt = np.select([is_shuffled, np.isnan(dealt)], [1, by_share], dealt)
    fewest = _FEWEST_LEFT + _LEFT_FOR_A_HAND * (cases["players"] + cases["hands"] - 1)
    if (too_deep := dealt > size - fewest).any():
        most = (size - fewest)[case := int(too_deep.argmax())]
        fix = f"Give cards_dealt up to {most}" if most > 0 else "Give more cards"
        fix += ", or fewer players or hands" * int(fewest[case] > _FEWEST_LEFT)
        problem = (
            f"{dealt[case]:.0f} of {size[case]} cards are dealt, and {fewest[case]} must be left for the last round"
        )
        raise CaseError(case, f"{problem}. {fix}.")
    return {"cards_dealt": dealt, "penetration": np.where(np.isnan(share) | is_shuffled, dealt / size, share)}


def _of_each_ramp(cases: Columns, measure: Callable[[Steps], float]) -> np.ndarray:
    """NaN where there is no ramp."""
    sample, place = distinct(cases["ramp"])
    return np.array([measure(Steps.of(ramp)) if ramp else np.nan for ramp in cases["ramp"][sample]])[place]


def the_money(cases: Columns) -> Columns:
    least, most, base, chip = cases["min_bet"], cases["max_bet"], cases["base_bet"], cases["chip"]
    lowest_step, is_money = _of_each_ramp(cases, lambda steps: steps.least), _of_each_ramp(cases, lambda s: s.is_money)
    has_money = ~np.isnan(base) | ~np.isnan(cases["bankroll"]) | (least > 0)
    looks_like_money = (lowest_step >= _LEAST_STAKE) | ((lowest_step > 1) & (np.fmax(base, least) == lowest_step))
    refuse_where(
        (is_money == 0) & has_money & looks_like_money,
        "the bets of this ramp could be money or units. Write money with its sign, as in 0:$10, 2:$40; or else start "
        "from 1 unit, as in 0:1, 2:4.",
    )
    highest_step = _of_each_ramp(cases, lambda steps: steps.bets.max())
    refuse_where(
        (is_money == 1) & ((lowest_step < least) | (highest_step > most)),
        "the ramp has a bet outside the table's limits. Keep its bets from min_bet to max_bet.",
    )
    base = np.where((is_money == 1) & np.isnan(base), lowest_step, base)
    refuse_where(np.maximum(least, chip) > most, "min_bet or chip is above max_bet. Lower it.")
    refuse_where(
        (base < least) | (base > most), "base_bet is outside the table's limits. Give one from min_bet to max_bet."
    )
    chips = base / np.where(chip > 0, chip, np.inf)
    is_odd = (np.abs(chips - chips.round()) > 1e-9) & (base != least)
    refuse_where(is_odd, "base_bet is neither min_bet nor a multiple of chip. Give a smaller chip.")
    is_trip = ~np.isnan(cases["hours"])
    trip_bankroll = np.where(np.isnan(cases["trip_bankroll"]), cases["bankroll"], cases["trip_bankroll"])
    refuse_where(is_trip & np.isnan(trip_bankroll), "a trip needs the money that is taken. Give trip_bankroll.")
    refuse_where(
        is_trip & ~has_money & np.isnan(base), "a trip needs bets in money. Give a bankroll, base_bet or min_bet."
    )
    refuse_where(
        cases["hours"] * cases["rounds_per_hour"] > MOST_ROUNDS,
        f"a trip may have {MOST_ROUNDS:,} rounds. Give fewer hours.",
    )
    sits_out = ~np.isnan(cases["min_count"]) | (_of_each_ramp(cases, lambda steps: steps.bets.min()) == 0)
    refuse_where(
        sits_out & _has_note(cases, "NM", "NMSE"),
        "this table allows no entry in mid-shoe (NM or NMSE), so rounds cannot be sat out. Leave out min_count and "
        "any bet of 0, or else that note.",
    )
    return {"base_bet": base, "trip_bankroll": np.where(is_trip, trip_bankroll, np.nan)}


def _counts_told_apart(cases: Columns) -> Columns:
    """Those of the system, and any further ones at which the user's bets change."""
    sample, place = distinct(*cases["tags"].T, *cases["shoe"].T, cases["count_by"], cases["start_count"])
    spans = [count_of(cases, row).span(cases["shoe"][row]) for row in sample]
    lowest, highest = np.array([(span[0], span[-1]) for span in spans])[place].T
    second_step = _of_each_ramp(cases, lambda steps: steps.counts[1] if len(steps.counts) > 1 else np.nan)
    last_step = _of_each_ramp(cases, lambda steps: steps.counts[-1])
    for change in (cases["min_count"], second_step, last_step):
        # Next to no round lies beyond the ends of a true count, but many may lie below a running count's.
        lowest = np.where(change < lowest + (cases["count_by"] == "running"), change - 1, lowest)
        highest = np.fmax(highest, change)
    return {"lowest_count": lowest.astype(int), "highest_count": highest.astype(int)}


def _the_side_bet(cases: Columns) -> Columns:
    names, documents, pays = completed(cases["side_bet"], cases["side_bet_pays"])
    refuse_where(
        (names == "") & (cases["side_bet_pays"] != ""), "side_bet_pays is for a side bet. Name it as side_bet."
    )
    is_full = (cases["shoe"] == cases["shoe"][:, [ACE]] // 4 * decks_named(cases["deck"])).all(axis=1)
    refuse_where((names != "") & ~is_full, "a side bet needs the shoe's suits. Give decks in place of shoe.")
    return {"side_bet": names, "side_bet_document": documents, "side_bet_pays": pays}


def cautions(given: Columns) -> Iterator[str]:
    has_money = not {"bankroll", "base_bet", "min_bet"}.isdisjoint(given) or "$" in "".join(given.get("ramp", ()))
    unbalanced = [bool(tags_of(system) @ ONE_DECK) for system in set(given.get("system", ["Hi-Lo"]))]
    names_a_deck = any("deck" in read_rules(text) for text in given.get("rules", ()))
    if names_a_deck or not {"shoe", "deck", "count_by"}.isdisjoint(given):
        unbalanced = [True, False]
    searches = not set(indices.SEARCHED).isdisjoint(given.get("indices", ["best"]))
    needs = {
        "top_indices": (searches, "choose the indices best"),
        "spread": ("ramp" not in given or "" in given["ramp"], "leave ramp out"),
        "kelly_fraction": ("bankroll" in given and "base_bet" not in given, "give a bankroll and no base_bet"),
        **dict.fromkeys(("max_bet", "chip", "risk", "rounds_per_hour"), (has_money, "give a bankroll or a base_bet")),
        "hands_from": (max(given.get("hands", [2])) > 1, "give more hands"),
        "seed": ("perfect" in given, "give perfect"),
        "start_count": (any(unbalanced), "choose an unbalanced system"),
        "deck_estimate": (not all(unbalanced) or "ace_adjustment" in given, "choose a balanced system"),
    }
    for name, (is_used, fix) in needs.items():
        if name in given and not is_used:
            yield f"{name} is not used. Leave it out, or {fix}."
