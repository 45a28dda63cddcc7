"""Measurements of speed: `python -m benchmarks --help`."""
