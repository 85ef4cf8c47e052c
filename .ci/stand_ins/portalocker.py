"""For .ci/gpu, where portalocker is missing. No two of its runs share an output, so nothing need be locked."""

LOCK_EX = LOCK_NB = 0


def lock(file: object, flags: int) -> None:
    pass
