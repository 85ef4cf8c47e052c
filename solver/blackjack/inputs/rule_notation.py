"""Rules as players write them: `6D S17 DOA DAS SPL3 LS`."""

import difflib
import math
import re
from collections.abc import Collection, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from cutcard.solver.blackjack.cards import DECKS
from cutcard.solver.blackjack.parameters import PARAMETERS, RULE_NAMES
from cutcard.solver.blackjack.rules import BONUS_TOKENS, NAMED_GAMES, TOKENS
from cutcard.solver.core.columns import Columns, equals, for_each_row
from cutcard.solver.core.errors import CaseError, InputError, naming, show
from cutcard.solver.core.parameters import Choice, number_or_text

STYLE = Choice.of(
    "rules_style",
    "usual",
    "how rule text is meant",
    {"usual": "as players write it", "survey": "as a casino survey does, where no DS means NDAS"},
)
_BY_NAME = {parameter.name: parameter for parameter in PARAMETERS if parameter.name in ("decks", "shoe", *RULE_NAMES)}
# The first token of a value is the one that is printed.
_TOKENS: dict[str, dict[Any, str]] = {
    "decks": {math.inf: "INFD INF"},
    "hit_soft_17": {False: "S17", True: "H17"},
    "hole_card": {"peek": "PEEK", "enhc": "ENHC", "peek_ace": "PEEKA"},
    "double": {"any": "DOA DA2", "9-11": "D9 D9-11", "10-11": "D10 D10-11", "none": "NODOUBLE"},
    "double_after_split": {True: "DAS DS", False: "NDAS NODAS NDS"},
    "max_hands": {2: "NRS NORS", 3: "RS3", 4: "RS4"},
    "resplit_aces": {True: "RSA", False: "NRSA NORSA"},
    "split_aces": {"one_card": "NHSA NOHSA", "hit": "HSA", "double": "DSA"},
    "surrender": {"none": "NS NLS NSR NOLS", "late": "LS", "early": "ES", "early_ten": "ES10"},
    "charlie": {0: "NCC"},
    "split_strategy": {"cdz-": "CDZ-", "cdp1": "CDP1", "cdp": "CDP"},
    "split_method": {"exact": "EXACT", "griffin": "GRIFFIN", "refined": "REFINED"},
    "deck": {"standard": "STANDARD", "spanish": "SPANISH"},
    **TOKENS,
}
_MEANINGS = {
    token: (key, value)
    for key, values in _TOKENS.items()
    for value, tokens in values.items()
    for token in tokens.split()
}
_PHRASES = {
    "FREE[ -]BET": "FREEBET",
    "SPANISH[ -]?21": "SP21",
    "NO[ -]MID[ -]?(SHOE|DECK|GAME)( ENTRY)?": "NMSE",
    "LATE SURRENDER": "LS",
    "EARLY SURRENDER": "ES",
    "NO SURRENDER": "NS",
    "NO (PEEK|HOLE CARD)": "NHC",
    "DOUBLE[ -]?EXPOSURE|DBLEXP": "DE",
    r"BB ?(\+|PLUS) ?1": "BB+1",
    "(BLACKJACK |BJ )?SWITCH": "SWITCH",
}
# What casino surveys note beside the rules: entry, penetration and how the cards are shuffled and dealt. None
# of them changes the value of a round from a given shoe. Counting looks for those that bear on it.
_NOTES = frozenset(("NM", "NMSE", "PV", "SC", "CSM", "SHOE", "PITCH", "FU"))
_TWO_SENSES = {
    "DD": "double deck (write 2D) or double down (write DOA, D9 or D10)",
    "SD": "single deck (write 1D) or soft doubling (write DOA)",
    "D2": "two decks (write 2D) or doubling on any two cards (write DOA)",
    "D8": "eight decks (write 8D) or doubling on 8 to 11, which cutcard does not solve",
    "NHC": "no hole card, where a natural takes every stake (write ENHC) or only the first (write OBO)",
    "FD": "face down (leave it out) or free doubles (write FREEDOUBLE)",
    "RD": "one redouble (write RD1) or two (write RD2)",
    "RS": "resplitting (write SPL3) or resplitting aces (write RSA)",
    "SUR": "late surrender (write LS) or early surrender (write ES or ES10)",
}
_NOT_BUILT = {
    "DE": "Double Exposure, where both of the dealer's cards are face up,",
    "BB+1": "BB+1, where a dealer's natural takes the busted bets and one more,",
    "OBBO": "OBBO, where a dealer's natural takes the original and the busted bets,",
}
_ALWAYS_PRINTED = (
    "hit_soft_17",
    "double",
    "double_after_split",
    "max_hands",
    "resplit_aces",
    "surrender",
    "blackjack_pays",
)
_KNOWN = (
    "6D, INFD, S17, H17, DOA, D9, D10, DAS, NDAS, SPL3, RSA, NRSA, HSA, DSA, LS, ES, ES10, NS, ENHC, OBO, 3:2, 6:5, "
    "6CC, SP21, FREEBET"
)


def read_rules(text: str) -> Mapping[str, Any]:
    """The checked value of each parameter that the text sets."""
    return _read(text)[0]


def implied_keys(text: str) -> Collection[str]:
    """The parameters that only a game's name sets."""
    return _read(text)[1]


def notes_in(text: str) -> Collection[str]:
    """Those of a survey's notes that the text has."""
    return _NOTES.intersection(_tokens(text))


def double_after_split(cases: Columns, given: Columns) -> Columns:
    """Settle it for the cases whose text does not, and which have no key for it.

    A casino survey gives soft 17 for every table, and writes DS only where that is allowed. Elsewhere players take DAS
    for granted. So text with soft 17 and neither token could mean either, unless `rules_style` says which it is.
    """
    is_open = (cases["max_hands"] > 1) & ~equals(cases["double"], "none")
    is_open &= for_each_row(lambda texts: np.array([*map(_leaves_das_open, texts)]), cases["rules"])
    if "double_after_split" in given:
        is_open &= ~given["double_after_split"]
    if not is_open.any():
        return {}
    is_survey = equals(cases.get(STYLE.name, np.array([STYLE.default])), "survey")
    has_soft_17 = for_each_row(
        lambda texts: np.array(["hit_soft_17" in read_rules(text) for text in texts]), cases["rules"]
    )
    if (ambiguous := is_open & has_soft_17 & ~is_survey).any():
        case = int(ambiguous.argmax())
        raise CaseError(
            case,
            f"the rules {show(cases['rules'][case])} do not say whether split hands may double. Add DAS or NDAS. For a "
            'whole casino survey, where no DS means NDAS, put rules_style = "survey" under [sweep].',
        )
    return {"double_after_split": cases["double_after_split"] & ~(is_open & is_survey)}


def _leaves_das_open(text: str) -> bool:
    """A named game has DAS, and so has one where even split aces may double."""
    own = read_rules(text)
    is_settled = "double_after_split" in own or own.get("split_aces") == "double" or implied_keys(text)
    return bool(text.strip()) and not is_settled


def _tokens(text: str) -> list[str]:
    joined = re.sub(r"\s*(:|\bTO\b)\s*", ":", text.upper())
    for phrase, token in _PHRASES.items():
        joined = re.sub(rf"\b(?:{phrase})\b", token, joined)
    joined = re.sub(r"\bNO[ -]+", "NO", re.sub(r"(\d)[ -]*DECKS?\b", r"\1D", joined))
    return re.findall(r"[^\s,;/]+", joined)


@lru_cache(maxsize=4096)
def _read(text: str) -> tuple[Mapping[str, Any], Collection[str]]:
    tokens = [token for token in _tokens(text) if token not in _NOTES]
    if len(names := sorted(NAMED_GAMES.keys() & tokens)) > 1:
        raise InputError(f"{' and '.join(names)} are two games. Keep one, and add the other's rules by their tokens.")
    # Where a natural takes only the original bets, it is as if the dealer had checked for it.
    no_hole_card = ("OBO", "ENHC", "PEEKA", "NHC") if "OBO" in tokens else ()
    own = _values(["PEEK" if token in no_hole_card else token for token in tokens if token not in names])
    implied = {
        key: value for name in names for key, value in _values(NAMED_GAMES[name].split()).items() if key not in own
    }
    if no_hole_card and (implied | own).get("player_21_wins"):
        raise InputError(
            "OBO is not built for a game in which 21 always wins (player_21_wins, SP21). Write PEEK if the dealer's "
            "natural beats a drawn 21, or ENHC if it does not but takes every stake."
        )
    return implied | own, implied.keys()


def _values(tokens: list[str]) -> dict[str, Any]:
    found: dict[str, tuple[str, Any]] = {}
    for token in tokens:
        key, value = _meaning(token)
        with naming(show(token)):
            value = _BY_NAME[key].parse(value)
        other, earlier = found.get(key, (token, value))
        if {earlier, value} == {"hit", "double"}:  # aces that may double may also hit
            value = "double"
        elif earlier != value:
            readings = f"{key} is {show(earlier)} by one and {show(value)} by the other"
            raise InputError(f"{other} and {token} contradict each other: {readings}. Keep one of them.")
        found[key] = token, value
    return {key: value for key, (_, value) in found.items()}


def _meaning(token: str) -> tuple[str, Any]:
    if token in _MEANINGS:
        return _MEANINGS[token]
    if match := re.fullmatch(r"(\d+)(D|CC)", token, re.ASCII):
        return "decks" if match[2] == "D" else "charlie", int(match[1][:9])
    if match := re.fullmatch(r"SPL(\d)", token, re.ASCII):
        return "max_hands", int(match[1]) + 1
    if match := re.fullmatch(r"(?:BJ)?(\d+:\d+)|BJ([\d.E-]+)", token):
        return "blackjack_pays", match[1] or number_or_text(match[2])
    for key, prefix in BONUS_TOKENS.items():
        if match := re.fullmatch(rf"{prefix}(?:=(.*))?", token):
            return key, (match[1] or "1.5-2-3").replace("-", ",")
    if match := re.fullmatch(r"SHOE=(.*)", token):
        return "shoe", [number_or_text(count) for count in match[1].split("-")]
    if token in _NOT_BUILT:
        raise InputError(
            f"{_NOT_BUILT[token]} is not built, and no other rule gives its values. Leave it out of the job."
        )
    if token == "SWITCH":
        raise InputError(
            'Blackjack Switch is a game of its own. Leave the word out, and use cutcard switch or game = "switch".'
        )
    senses = _TWO_SENSES.get(token)
    if match := re.fullmatch(r"R?SP([1-8])", token):
        count = int(match[1])
        senses = f"{count} hands (write SPL{count - 1}) or {count} splits (write SPL{count})"
    if senses:
        raise InputError(f"{token} may mean {senses}.")
    near = difflib.get_close_matches(token, [*_MEANINGS, *NAMED_GAMES, "OBO"], n=3, cutoff=0.6)
    offer = f" Did you mean {' or '.join(near)}?" if near else ""
    raise InputError(f"{show(token)} is no rule that cutcard knows.{offer} Some that it does: {_KNOWN}.")


def write_rules(case: Mapping[str, Any], without: Collection[str] = ()) -> str:
    """From a complete case. Rare rules are left out where they are the default, or part of a game that is named."""
    defaults: dict[str, Any] = {key: _BY_NAME[key].unset for key in RULE_NAMES}
    case = defaults | dict(case)
    decks, shoe = case["decks"], list(case["shoe"])
    is_full = "shoe" in without or not any(shoe) or shoe == (decks * DECKS[case["deck"]]).tolist()
    tokens = [] if is_full else ["SHOE=" + "-".join(map(str, shoe))]
    has_suits = len(set(case["bonus_777"].split(","))) > 1
    if (is_full or has_suits) and not math.isnan(decks) and "decks" not in without:
        tokens.append("INFD" if decks == math.inf else f"{decks:.0f}D")

    def beside(name: str) -> list[str]:
        usual, keys = defaults | dict(read_rules(name)), (key for key in RULE_NAMES if key not in without)
        own = [_token(key, case[key]) for key in keys if key in _ALWAYS_PRINTED or case[key] != usual[key]]
        return [*name.split(), *own]

    return " ".join(tokens + min(map(beside, ("", *NAMED_GAMES)), key=len))


def _token(key: str, value: Any) -> str:
    if key == "max_hands":
        return f"SPL{value - 1}"
    if key in BONUS_TOKENS:
        return f"{BONUS_TOKENS[key]}={value.replace(',', '-')}"
    if key == "charlie":
        return f"{value}CC"
    if key == "blackjack_pays":
        odds = Fraction(value).limit_denominator(20)
        return f"{odds.numerator}:{odds.denominator}" if float(odds) == value else f"BJ{value!r}"
    return _TOKENS[key][value].split()[0]
