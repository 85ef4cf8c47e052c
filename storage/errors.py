"""Kept apart so that the command can name it before NumPy is loaded."""


class ResultFileError(Exception):
    """A file is not a result file that this version can read."""
