"""One self-contained HTML page about what a knowledge base has learned."""

from nesy.report.page import write_page, write_report
from nesy.report.sample import pictured, scoring_seconds, take_sample

__all__ = ["pictured", "scoring_seconds", "take_sample", "write_page", "write_report"]
