"""One self-contained HTML page about what a knowledge base has learned."""

from nesy.report.page import write_page, write_report
from nesy.report.sample import BRIEF, pictured, take_sample

__all__ = ["BRIEF", "pictured", "take_sample", "write_page", "write_report"]
