"""One self-contained HTML page about what a knowledge base has learned."""

from nesy.report.page import write_report

__all__ = ["write_report"]
