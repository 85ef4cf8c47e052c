"""For .ci/gpu, where tomli-w is missing. Its jobs hold only tables, lists, numbers, booleans and plain text."""

import json
from typing import Any


def dumps(document: dict[str, Any]) -> str:
    return "".join(f"{key} = {_value(value)}\n" for key, value in document.items())


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(dumps(value).splitlines()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_value, value)) + "]"
    return str(value) if isinstance(value, float) else json.dumps(value)
