import json

from paths import TESTS

GOLDEN = TESTS / "golden"


def golden(name):
    return json.loads((GOLDEN / name).read_text())


def case_name(case):
    return case["name"]
