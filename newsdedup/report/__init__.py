"""The HTML page that shows what a run did."""

from newsdedup.report.page import Report

__all__ = ["Report"]
