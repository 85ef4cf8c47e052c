"""For .ci/gpu, where charset-normalizer is missing. The files that it reads are its own, in UTF-8."""


class Reading(str):
    encoding = "utf_8"


def from_bytes(data: bytes, **_: object) -> list[Reading]:
    return [Reading(data.decode())]
