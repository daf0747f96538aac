import json
from pathlib import Path

GOLDEN = Path(__file__).parent / "golden"


def golden(name):
    return json.loads((GOLDEN / name).read_text())


def case_name(case):
    return case["name"]
