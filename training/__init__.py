"""The recipe of the shipped judge: `python -m training --help`."""
