import pytest
from goldens import case_name, golden

from elba_pl.storage.errors import ElbaError
from elba_pl.teach.progress import check_progress
from elba_pl.teach.tasks import build_task, edh_task, state_changes, state_diff

CASES = golden("goal_cases.json")
FIELDS = ("success", "goal_conditions_total", "goal_conditions_satisfied")
FRIDGE, BREAD = "Fridge|0|0|0", "Bread|1|1|1"


@pytest.mark.parametrize("case", CASES["task_cases"], ids=case_name)
def test_task_verdict(case):
    progress = check_progress(build_task(case["task_name"], case["task_params"]), case["objects"])
    assert dict(zip(FIELDS, progress, strict=True)) == case["expected"]


@pytest.mark.parametrize("case", CASES["edh_cases"], ids=case_name)
def test_edh_verdict(case):
    progress = check_progress(edh_task(case["state_changes"]["objects"]), case["objects"])
    assert dict(zip(FIELDS, progress, strict=True)) == case["expected"]


@pytest.mark.parametrize(
    ("task", "params", "message"),
    [(999, [], "no task"), (103, [], "takes 1"), (302, ["many", "1"], "needs a count")],
)
def test_bad_task_is_named(task, params, message):
    with pytest.raises(ElbaError, match=message):
        build_task(task, params)


def test_undoing_the_history_is_no_goal():
    shut, opened = ([{"objectId": FRIDGE, "isOpen": value}] for value in (False, True))
    assert state_changes(state_diff(shut, opened), state_diff(shut, shut)) == {}
    assert state_changes({}, state_diff(shut, opened)) == {FRIDGE: {"isOpen": True}}


def test_a_piece_is_compared_with_its_source():
    loaf = {"objectId": BREAD, "objectType": "Bread", "isCooked": False}
    carried = loaf | {"simbotPickedUp": 1}
    piece = carried | {"objectId": f"{BREAD}|BreadSliced_1", "objectType": "BreadSliced"}
    changes = state_changes(state_diff([loaf], [carried]), state_diff([loaf], [loaf, piece]))
    assert changes == {piece["objectId"]: {"objectType": "BreadSliced"}}
