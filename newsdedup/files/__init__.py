"""Reads and writes files of articles, and keeps state in a folder."""

from newsdedup.files.batch import Row
from newsdedup.files.output import write_table
from newsdedup.files.read import read_records

__all__ = ["Row", "read_records", "write_table"]
