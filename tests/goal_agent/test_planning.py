"""From targets and a memory to sub-goals, with no room."""

import pytest
from remembered import Remembered

from elba_pl.contracts.goals import ALL, Target
from elba_pl.goal_agent.planning.planner import Planning

MUG_IN_SINK = Target("Mug", place="Sink")


@pytest.fixture
def memory():
    return Remembered()


def plan(memory, *targets, is_fresh=False, **limits):
    return [each.text for each in Planning(memory, is_fresh, **limits).subgoals(targets)]


def test_what_is_unknown_is_sought_unless_it_is_missing(memory):
    assert plan(memory, MUG_IN_SINK) == ["find sink", "find mug"]
    assert plan(memory, MUG_IN_SINK, missing={"Mug", "Sink"}) == []


def test_states_come_before_the_place_and_those_that_hold_are_skipped(memory):
    mug, _ = memory.met("Mug", is_dirty=True), memory.met("DiningTable", z=3)
    coffee = Target("Mug", ("clean", "coffee"), "DiningTable")
    assert plan(memory, coffee) == ["rinse mug 0", "brew mug 0", "put mug 0 on dining table 1"]
    mug.state = mug.state._replace(is_dirty=False, liquid="coffee")
    assert plan(memory, coffee) == ["put mug 0 on dining table 1"]


def test_the_item_that_takes_least_work_is_chosen(memory):
    memory.met("Mug", z=1, is_dirty=True)
    second, third = memory.met("Mug", z=3), memory.met("Mug", z=4)
    wanted = Target("Mug", ("clean", "held"))
    assert plan(memory, wanted) == ["take mug 1"]
    second.failures = 1
    assert plan(memory, wanted) == ["take mug 2"]
    assert plan(memory, wanted, shunned=[second, third]) == ["rinse mug 0", "take mug 0"]


def test_a_receptacle_that_had_no_room_is_the_last_choice(memory):
    _, near, _ = memory.met("Mug"), memory.met("Cabinet", z=2), memory.met("Cabinet", z=5)
    near.refuses.add("Mug")
    assert plan(memory, Target("Mug", place="Cabinet")) == ["put mug 0 in cabinet 2"]


def test_things_that_must_be_together_join_those_that_are_there(memory):
    memory.met("Sofa", z=1, y=0, size=1), memory.met("Sofa", z=4, y=0, size=1)
    memory.met("Pillow", z=4), memory.met("Pillow", z=2.5)
    pillows = Target("Pillow", place="Sofa", number=ALL, is_together=True)
    assert plan(memory, pillows) == ["put pillow 3 on sofa 1", "find more pillow"]
    anywhere = pillows._replace(is_together=False)
    assert plan(memory, anywhere, swept={"Pillow"}) == ["put pillow 3 on sofa 0"]


def test_a_change_counts_only_if_the_agent_made_it(memory):
    sink, mug = memory.met("Sink", y=0.5, size=0.6), memory.met("Mug")
    assert plan(memory, MUG_IN_SINK) == []
    assert plan(memory, MUG_IN_SINK, is_fresh=True) == ["put mug 1 in sink 0"]
    mug.holder, mug.was_put = sink, True
    assert plan(memory, MUG_IN_SINK, is_fresh=True) == []


def test_all_cutting_is_done_together_and_a_potato_is_cooked_whole(memory):
    memory.met("Tomato"), memory.met("Potato", z=2), memory.met("Plate", z=3, is_dirty=True)
    parts = Target("TomatoSliced"), Target("PotatoSliced", ("cooked",))
    salad = plan(memory, Target("Plate", ("clean",), holds=parts))
    assert salad == ["cook potato 1", "slice potato 1", "slice tomato 0", "rinse plate 2"]


def test_slices_that_the_past_cut_are_sought_and_not_cut_again():
    memory = Remembered(("Slice", "Tomato"))
    memory.met("Tomato")
    assert plan(memory, Target("TomatoSliced", ("held",))) == ["find tomato sliced"]


def test_a_dish_is_taken_out_before_it_is_loaded(memory):
    plate, _ = memory.met("Plate"), memory.met("BreadSliced", z=3)
    plate.holder = memory.met("Fridge")
    assert plan(memory, Target("Plate", holds=(Target("BreadSliced"),))) == [
        "set aside plate 0",
        "put bread sliced 1 on plate 0",
    ]


def test_what_is_in_the_hand_is_dealt_with_first(memory):
    memory.met("Sink", z=3), memory.met("Tomato", z=2)
    memory.held = memory.met("Mug")
    assert plan(memory, Target("Tomato", ("sliced",)), MUG_IN_SINK) == [
        "put mug 2 in sink 0",
        "slice tomato 1",
    ]
