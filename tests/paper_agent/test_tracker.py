"""Ticking sub-goals off, giving them up, and when a new plan is due."""

import pytest

from elba_pl.contracts.plans import Interaction
from elba_pl.contracts.timeline import NO_FRAMES, Briefing
from elba_pl.language.plans import read_interactions, typed_plan
from elba_pl.paper_agent.tracker import Tracker
from elba_pl.teach.actions import Action

START = Briefing("test", (), (), NO_FRAMES)
WASH = read_interactions(
    "pickup mug; place mug in sink; toggle on faucet; toggle off faucet; pickup mug"
)


def following(plan, patience=50, past=START):
    tracker = Tracker(past, patience)
    assert tracker.is_due(most_replans=0)
    tracker.adopt(typed_plan(plan, None), 0)
    return tracker


def test_only_what_worked_is_ticked_off_and_all_of_that_joins_the_past():
    tracker, door = following(WASH), Interaction(Action.OPEN, "Fridge")
    turn = tracker.turn
    tracker.note(WASH[0], worked=False)
    tracker.note(door, worked=True)
    assert (tracker.current, tracker.held, tracker.turn) == (WASH[0], None, turn)
    tracker.note(WASH[0], worked=True)
    assert (tracker.current, tracker.following, tracker.held) == (*WASH[1:3], "Mug")
    assert (tracker.turn, tracker.steps, tracker.is_due(9)) == (turn + 1, 0, False)
    assert tracker.past == START.after([door, WASH[0]])


def test_an_object_that_is_not_found_is_dropped_from_this_plan_and_the_next():
    tracker = following(WASH, patience=3)
    for _ in range(3):
        tracker.note(None, worked=True)
    assert (tracker.remaining, tracker.past.missing) == (WASH[2:4], {"Mug"})
    assert tracker.given_up == [("Mug", "not_found")] and tracker.is_due(1)
    tracker.adopt(typed_plan(WASH, None), 3)
    assert tracker.remaining == WASH[2:4]


@pytest.mark.parametrize(("subgoal", "tries"), [(WASH[2], 3), (WASH[0], 8)])
def test_a_subgoal_that_keeps_failing_is_skipped(subgoal, tries):
    tracker = following([subgoal, WASH[3]])
    for _ in range(tries):
        assert tracker.current == subgoal
        tracker.note(subgoal, worked=False)
    assert tracker.current == WASH[3] and not tracker.past.missing
    assert tracker.given_up == [(subgoal.target, "interaction_failed")]


def test_what_the_hand_makes_pointless_is_skipped():
    assert following(WASH, past=START.after(WASH[:1])).current == WASH[1]
    assert following(WASH[1:]).current == WASH[2]
    cutting = read_interactions("slice bread")
    assert following(cutting).current is None
    assert following(cutting, past=START.after([("Pickup", "ButterKnife")])).current == cutting[0]


def test_a_door_is_opened_for_the_object_behind_it():
    assert following(read_interactions("open fridge; pickup egg")).sought == "Egg"


def test_a_plan_that_runs_out_is_made_again_only_so_often():
    tracker = following(WASH[2:3])
    for step, is_due in enumerate([True, True, False], 1):
        tracker.note(WASH[2], worked=True)
        assert tracker.is_due(most_replans=2) == is_due
        tracker.adopt(typed_plan(WASH[2:3], None), step)
    assert [step for step, _ in tracker.plans] == [0, 1, 2, 3]


@pytest.mark.parametrize("plan", [[], WASH])
def test_an_answer_joins_the_dialogue_and_always_gets_a_new_plan(plan):
    tracker = following([])
    assert not tracker.is_end_confirmed
    tracker.tell("What next?", "Something.")
    assert tracker.past == START.told("What next?", "Something.") and tracker.is_due(0)
    tracker.adopt(typed_plan(plan, None), 0)
    assert not tracker.is_due(0) and tracker.is_end_confirmed == (not plan)
