"""The program's version, kept in the lowest layer that records it."""

__version__ = "0.2.0"
