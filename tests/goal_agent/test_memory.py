"""The pose, the floor and the objects that the agent remembers."""

import numpy as np
import pytest
from remembered import Remembered

from elba_pl.contracts.observation import NO_INSTANCE, Percept, VisibleObject
from elba_pl.goal_agent.memory.floor import MIDDLE, WALKED, FloorMap, index_of
from elba_pl.goal_agent.memory.geometry import EYE_HEIGHT, Detections, has_moved, points_of
from elba_pl.goal_agent.memory.objects import ObjectMemory
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.pose import Pose

compiles = pytest.mark.slow
LEVEL, SIZE = Pose((0, 0), 0, 0), 32


def facing_a_wall(metres):
    """The level view of a wall, with the floor before it."""
    down = (2 * np.arange(SIZE) + 1) / SIZE - 1
    depth = np.minimum(metres, EYE_HEIGHT / np.maximum(down, 1e-6)).astype(np.float32)
    nothing = np.full((SIZE, SIZE), NO_INSTANCE, np.int16)
    return Percept(nothing, np.repeat(depth[:, None], SIZE, 1), ())


def see(objects, *things):
    """Show cubes of 0.1 m, each a type and an x. Return their instances' numbers."""
    feet = np.array([(x, 1, 1) for _, x in things], np.float32)
    boxes, ones = np.stack([feet, feet + np.float32(0.1)], 1), np.ones(len(things), np.float32)
    percept = Percept(None, None, tuple(VisibleObject(kind) for kind, _ in things))
    objects.update(percept, Detections(ones.astype(np.int32), boxes, feet, ones), feet[0] * 0)
    return [each.number for each in objects.in_view]


def test_the_past_gives_the_pose_the_floor_and_where_things_were_handled():
    memory = Remembered("Forward", ("Pickup", "Mug"), "Turn Right", "Forward", ("Place", "Sink"))
    assert memory.pose == Pose((1, 1), 90, 30)
    assert memory.floor.trodden[index_of((0, 1))] == WALKED
    assert [pose.cell for pose in memory.handled["Mug"]] == [(1, 1), (0, 1)]


def test_a_walk_off_the_map_is_refused():
    with pytest.raises(ElbaError, match="no room allows"):
        FloorMap().tread((MIDDLE, 0), True)


def test_a_thing_lies_in_the_smallest_receptacle_under_it():
    memory = Remembered()
    table, plate = memory.met("DiningTable", y=0, size=1), memory.met("Plate", size=0.02)
    memory.objects.box(plate)[:, ::2] += [[-0.1], [0.1]]
    apple, beside = memory.met("Apple", y=1.02), memory.met("Apple", z=1.4)
    assert [memory.objects.support(each) for each in (apple, beside)] == [plate, table]
    memory.objects.lift(apple)
    assert memory.objects.contents(plate) == []


def test_instances_are_found_by_class_until_they_are_forgotten():
    memory = Remembered()
    fork, spoon = memory.met("Fork"), memory.met("Spoon")
    spoon.was_put = True
    assert memory.objects.of("Silverware") == [fork, spoon]
    memory.forget_unseen()
    assert memory.objects.of("Silverware") == [spoon]


@compiles
def test_an_object_is_known_again_by_its_type_and_place():
    objects = ObjectMemory()
    assert see(objects, ("Mug", 0), ("Mug", 0.5)) == [0, 1]
    assert see(objects, ("Mug", 0.53), ("Cup", 0), ("Mug", 1.5)) == [1, 2, 3]
    assert [each.is_confirmed for each in objects.of("Mug")] == [False, True, False]


@compiles
def test_slices_are_told_apart_more_finely_than_whole_things():
    objects = ObjectMemory()
    see(objects, ("Tomato", 0), ("BreadSliced", 0))
    assert see(objects, ("Tomato", 0.2), ("BreadSliced", 0.2)) == [0, 2]


@compiles
def test_what_was_set_down_is_known_again_near_the_click():
    objects = ObjectMemory()
    see(objects, ("Mug", 0))
    (mug,) = objects.of("Mug")
    objects.set_down(mug, np.array((3, 1, 1), np.float32), np.zeros(3, np.float32))
    assert see(objects, ("Mug", 0), ("Mug", 3.6)) == [1, 0]
    assert objects.middle(mug)[0] == pytest.approx(3.65)


@compiles
def test_a_step_is_told_from_a_blocked_one():
    ahead, blurred = LEVEL._replace(cell=(0, 1)), facing_a_wall(2.02)
    assert has_moved(facing_a_wall(2), facing_a_wall(1.75), LEVEL, ahead)
    assert not has_moved(facing_a_wall(2), blurred, LEVEL, ahead)


@compiles
def test_floor_that_was_seen_is_free_until_a_step_fails_and_a_wall_never_is():
    floor, view = FloorMap(), facing_a_wall(2.5)
    floor.update(view, points_of(view, LEVEL), LEVEL)
    free, beside, wall = map(index_of, [(0, 7), (1, 7), (0, 10)])
    before = floor.step_costs()
    assert 1 < before[free] < 2 and before[wall] == np.inf
    floor.tread((0, 7), is_free=False)
    after = floor.step_costs()
    assert after[free] == np.inf and before[beside] < after[beside] < np.inf
