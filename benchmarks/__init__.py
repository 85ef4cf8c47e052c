"""Benchmarks. Run them from a checkout, as `python -m benchmarks.NAME`."""
