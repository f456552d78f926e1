"""The violations of `trace` as CSV, one a row."""

import csv
import io
import re

from canary.reports.text import one_line
from canary.results.trace import TraceReport

COLUMNS = ("log", "trace", "step", "line", "rule", "finding", "severity", "message", "sentence", "because", "waiver")
MAX_CELL = 10_000

# Where the comma marks decimals, a spreadsheet also starts a cell after each semicolon.
_FORMULA = re.compile(r"""(?:^|(?<=;))(?=[\s"]*[-=+@－＝＋＠])""")


def render(report: TraceReport) -> str:
    table = io.StringIO()
    table.write("\ufeff")  # without a BOM, Excel assumes the system's legacy encoding
    writer = csv.writer(table)
    writer.writerow(COLUMNS)
    for trace in report.traces:
        for found in trace.violations:
            finding = "could not be checked" if found.is_unchecked else "broken"
            where = trace.source, trace.id, found.step, found.line
            what = found.rule, finding, found.severity, found.message, found.sentence, found.reason, found.waiver
            writer.writerow(_text(cell) if isinstance(cell, str) else cell for cell in (*where, *what))
    return table.getvalue()


def _text(text: str) -> str:
    """Inserts an apostrophe wherever a spreadsheet would start a formula."""
    return _FORMULA.sub("'", one_line(text, MAX_CELL))
