"""The parameter `table`: states from a spreadsheet, or the counts of a counting result."""

import math
import re
import unicodedata
from collections.abc import Mapping

import numpy as np

from cutcard.solver.core.data_files import DataFile, Record
from cutcard.solver.core.errors import InputError, show
from cutcard.solver.core.parameters import Number, Text, as_number
from cutcard.solver.trip.wager import MAX_OUTCOME, ONLY_STATE, Money, State, check_total, packed

MAX_STATES = 1000
_RATIO = re.compile(r"([+-]?\d{1,15}) *(?:/|:|to) *([1-9]\d{0,14})", re.IGNORECASE | re.ASCII)


class Ratio(Number):
    """A number that may be written as 18/38 or -1:2."""

    def parse(self, value: object) -> float:
        match = _RATIO.fullmatch(value.strip()) if isinstance(value, str) else None
        return super().parse(int(match[1]) / int(match[2]) if match else value)

    def refuse(self, value: object, hint: str = "") -> InputError:
        is_percent = self.highest == 1 and 1 < (as_number(value) or 0) <= 100
        return super().refuse(value, f"For a percentage, write {value}%." if is_percent else hint)


class StatesFile(DataFile):
    columns = (
        Text("state", ONLY_STATE, "its name"),
        Ratio("frequency", 1, "the share of rounds in this state", 0, 1),
        Ratio("outcome", None, "a net win for a stake of 1", -MAX_OUTCOME, MAX_OUTCOME),
        Ratio("chance", None, "its chance in this state", 0, 1),
        Ratio("bet", math.nan, "the ramp, in units", 0, MAX_OUTCOME),
    )
    game = "counting"
    results = ("count", "net_win", "frequency", "bet", "net_win_prob", "unit", "base_bet", "min_bet", "bankroll")

    @property
    def allowed(self) -> str:
        return "the name of a .csv or .xlsx table, or of a counting result"

    def with_records(self, name: str, source: str, records: list[Record]) -> str:
        """An empty `state` continues the one above. A state's frequency and bet need be in only one of its rows."""
        by_state: dict[str, list[Record]] = {}
        state = ONLY_STATE
        for record in records:
            if not {"outcome", "chance"} <= record.values.keys():
                raise InputError(f"{record.place}: this row lacks an outcome or a chance. Fill it in, or remove it.")
            state = unicodedata.normalize("NFC", record.values.get("state", state))
            by_state.setdefault(state, []).append(record)
        if len(by_state) > MAX_STATES:
            raise InputError(f"{source}: has {len(by_state):,} states, and the limit is {MAX_STATES:,}. Join some.")
        states = {state: _state(state, rows, len(by_state) == 1) for state, rows in by_state.items()}
        return _value(name, source, states)

    def with_result(self, name: str, source: str, case: Mapping[str, np.ndarray]) -> str:
        for needed in ("net_win_prob", "frequency"):
            if needed not in case:
                raise InputError(
                    f"{source}: {needed} was not stored. "
                    'Run the counting job again with "frequency", "bet" and "net_win_prob" among its outputs.'
                )
        net_wins, bets = case["net_win"].tolist(), case.get("bet", np.full(len(case["count"]), math.nan))
        states = {
            str(count): State(float(frequency), dict(zip(net_wins, chances.tolist(), strict=True)), float(bet))
            for count, frequency, chances, bet in zip(
                case["count"].tolist(), case["frequency"], case["net_win_prob"], bets, strict=True
            )
            if frequency > 0
        }
        base_bet, min_bet, bankroll = (float(case[name]) for name in ("base_bet", "min_bet", "bankroll"))
        if math.isnan(unit := float(case.get("unit", base_bet))) and "unit" not in case:
            unit = math.inf if bankroll > 0 else min_bet or math.nan
        return _value(name, source, states, Money(unit, min_bet, bankroll))


def _value(name: str, source: str, states: Mapping[str, State], money: Money | None = None) -> str:
    """`complete` parts the wager and the name again."""
    named = f"{source}: the frequencies of the {len(states)} states {show(list(states))}"
    check_total((state.frequency for state in states.values()), named)
    for label, state in states.items():
        check_total(state.chances.values(), f"{source}: the chances of the state {show(label)}")
    return f"{packed(states, money)}\0{name}"


def _state(name: str, rows: list[Record], is_alone: bool) -> State:
    frequency = _agreed(name, rows, "frequency", 1.0 if is_alone else math.nan)
    if math.isnan(frequency):
        raise InputError(f"{rows[0].place}: the state {show(name)} has no frequency. Give it in the column frequency.")
    chances = {row.values["outcome"]: 0.0 for row in rows}
    for row in rows:
        chances[row.values["outcome"]] += row.values["chance"]
    return State(frequency, chances, _agreed(name, rows, "bet", math.nan))


def _agreed(name: str, rows: list[Record], column: str, default: float) -> float:
    given = [row for row in rows if column in row.values]
    for row in given:
        if row.values[column] != given[0].values[column]:
            raise InputError(
                f"{row.place}: the state {show(name)} has the {column} {row.values[column]:.12g} here, and "
                f"{given[0].values[column]:.12g} above. Give the same in each of its rows, or tell the states apart "
                "in the column state."
            )
    return given[0].values[column] if given else default
