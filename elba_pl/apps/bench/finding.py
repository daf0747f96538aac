"""What a benchmark reports."""

from typing import NamedTuple


class Finding(NamedTuple):
    key: str  # in the JSON
    label: str
    value: float
    unit: str = ""


class Report(NamedTuple):
    caption: str  # what was measured, and on what
    findings: list[Finding]
