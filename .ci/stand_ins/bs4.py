"""For .ci/gpu, where Beautiful Soup is missing. The files that it reads are its own, in UTF-8."""

from types import SimpleNamespace


def UnicodeDammit(data: bytes, user_encodings: list[str]) -> SimpleNamespace:
    return SimpleNamespace(
        unicode_markup=data.decode(), original_encoding="utf-8", contains_replacement_characters=False
    )
