"""A job's TOML text, and its document."""

import re
import tomllib
from typing import Any

import tomli_w


def parse_toml(text: str) -> dict[str, Any]:
    """`True`, `FALSE` and `Inf` are not TOML, but people type them."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return tomllib.loads(_with_lower_case_values(text))


def _with_lower_case_values(text: str) -> str:
    from pygments.lexers.configs import TOMLLexer
    from pygments.token import Keyword, Number

    class AnyCaseLexer(TOMLLexer):
        flags = re.MULTILINE | re.IGNORECASE

    tokens = AnyCaseLexer().get_tokens_unprocessed(text)
    return "".join(word.lower() if kind in (Keyword.Constant, Number.Float) else word for _, kind, word in tokens)


def as_toml(document: dict[str, Any]) -> str:
    """tomli_w would move the sweep's ranges behind its other keys, and so change the order of the rows."""
    lines = [tomli_w.dumps({key: value for key, value in document.items() if key != "sweep"}), "\n[sweep]\n"]
    for key, value in document.get("sweep", {}).items():
        inline = isinstance(value, dict) and ", ".join(tomli_w.dumps(value).splitlines())
        lines.append(f"{key} = {{ {inline} }}\n" if inline else tomli_w.dumps({key: value}))
    return "".join(lines if "sweep" in document else lines[:1])
