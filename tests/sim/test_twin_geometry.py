"""Placing, doors, walls, and what the atlas learns of them."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import LEFT, MIDDLE, RIGHT, do, find, kitchen, thing, use

from elba_pl.corpus.atlas import facts_of, grids_of, survey_rooms
from elba_pl.corpus.synthetic.rooms import make_object
from elba_pl.oracle.pointer import point_at_class
from elba_pl.sim.twin.body import Body, angles_of, turn_of
from elba_pl.sim.twin.box import Box
from elba_pl.sim.twin.floor import Piece, outline
from elba_pl.sim.twin.shapes import room_colour
from elba_pl.teach.actions import Action
from elba_pl.teach.objects import xyz
from elba_pl.teach.pose import Pose


def click_on(driver, place):
    return tuple(driver.backend.camera.project(np.array([place]))[0])


@given(st.tuples(*[st.sampled_from([0, 30, 90, 135, 270])] * 3))
def test_angles_survive_the_matrix(angles):
    assert turn_of(angles_of(turn_of(angles))) == pytest.approx(turn_of(angles), abs=1e-6)


def test_yaw_turns_the_front_to_the_right_as_in_unity():
    assert turn_of((0, 90, 0)) @ (0, 0, 1) == pytest.approx((1, 0, 0))


def test_an_object_lands_on_the_nearest_free_spot_of_the_grid():
    driver = kitchen(thing("Tomato", LEFT, 0.1), thing("Mug", RIGHT, 0.1))
    for name, expected in (("Tomato", (0.25, 0.675)), ("Mug", (0.25, 0.85))):
        do(driver, f"Pickup {name}")
        assert driver.step(
            Action.PLACE, click_on(driver, (0.21, 0.9, 0.71 + 0.07 * (name == "Mug")))
        )
        assert xyz(find(driver, name)["position"])[::2] == pytest.approx(expected)
        assert Box.of(find(driver, name)).low[1] == pytest.approx(0.9)


def test_what_does_not_fit_is_refused_and_stays_in_the_hand():
    driver = kitchen(thing("Bowl", LEFT, 0.35), thing("Cabinet", RIGHT, 0.25, isOpen=True))
    do(driver, "Pickup Bowl")
    assert not use(driver, Action.PLACE, "Cabinet")
    assert driver.backend.held is find(driver, "Bowl")


def test_pieces_lie_where_other_games_showed_them():
    layout = {
        f"Tomato_{n}": Piece((0, 0, -0.05 * n), (0.1, 0.1, 0.01), (0, 0, 0)) for n in range(2)
    }
    things = thing("Knife", LEFT), thing("Tomato", MIDDLE)
    driver = kitchen(*things, piece_counts={"Tomato": 2}, pieces=layout)
    do(driver, "Pickup Knife, Slice Tomato")
    assert [Box.of(piece).centre[2] for piece in driver.backend.objects[-2:]] == pytest.approx(
        [0.8, 0.75]
    )


def fridge_ahead(**facts):
    fridge = make_object("Fridge", Box((-0.3, 0, -1.9), (0.5, 1.8, -1.2)))
    driver = kitchen(fridge, open_boxes={fridge["objectId"]: facts.pop("open_box")}, **facts)
    driver.backend.teleport(Pose((0, 0), 180, 30))
    return driver


@pytest.mark.parametrize(("low", "high", "taken"), [(-0.43, 0.5, (-1, -3)), (-0.3, 0.63, (2, -3))])
def test_a_door_swings_as_games_showed_and_then_blocks_the_floor(low, high, taken):
    driver = fridge_ahead(open_box=Box((low, 0, -1.9), (high, 1.8, -0.5)))
    assert taken in driver.backend.walkable
    do(driver, "Open Fridge")
    assert {(-1, -3), (2, -3)} - driver.backend.walkable == {taken}
    do(driver, "Close Fridge")
    driver.backend.teleport(Pose(taken, 180, 30))
    assert point_at_class(driver.backend, "Fridge")
    assert not use(driver, Action.OPEN, "Fridge")


def test_a_drawer_takes_in_what_was_put_there():
    box = Box((-0.25, 0.65, 0.5), (0.25, 0.85, 1.0))
    drawer = make_object("Drawer", box) | {"openable": True, "receptacle": True}
    driver = kitchen(drawer, thing("Tomato", LEFT, 0.1))
    driver.backend.teleport(Pose((0, -1), 0, 60))
    do(driver, "Pickup Tomato, Open Drawer, Place Drawer, Close Drawer")
    assert point_at_class(driver.backend, "Tomato") is None
    assert box.contains(Box.of(find(driver, "Tomato")).centre)
    do(driver, "Open Drawer, Pickup Tomato")


def test_a_stopped_driver_reveals_a_wall_that_blocks_and_hides():
    tomato = make_object("Tomato", Box.around((0, 0.9, -1.3), (0.1,) * 3))
    steps = frozenset({(0, 0), (0, -1)})
    unwalled, walled = (
        kitchen(tomato, walked=steps, blocked=frozenset(stops)) for stops in ([], [(0, -2)])
    )
    for driver, is_open in ((unwalled, True), (walled, False)):
        driver.backend.teleport(Pose((0, 0), 180, 30))
        assert ((4, -4) in driver.backend.walkable) == is_open
        assert (point_at_class(driver.backend, "Tomato") is not None) == is_open
        assert (4, -1) in driver.backend.walkable  # walked cells are no rails


def test_an_l_shaped_counter_leaves_the_floor_inside_it():
    units = [Box((x, 0, 0), (x + 0.5, 0.8, 0.6)) for x in (0, 0.7, 1.4)]
    units += [Box((0, 0, z), (0.6, 0.8, z + 0.5)) for z in (0.7, 1.4)]
    pieces = outline(Box((0, 0, 0), (2, 0.9, 2)), units, [], [], np.array([[3.0, 3.0]]))
    covered = [
        any(piece.ground_distance(*spot) == 0 for piece in pieces)
        for spot in ((1.3, 0.3), (0.3, 1.3), (1.3, 1.3))
    ]
    assert covered == [True, True, False]


def test_two_grids_that_share_rows_are_told_apart_and_strays_ignored():
    def spots(x0):
        cells = [(i, j) for i, j in product(range(1, 8), repeat=2) if (i + j) % 3]
        return [(round(x0 + i * 0.1, 3), 0.9, round(j * 0.05, 3)) for i, j in cells]

    grids = grids_of((*spots(0), *spots(1.23), (0.437, 0.9, 0.111)))
    areas = sorted(np.round(grid.area, 3).tolist() for grid in grids)
    assert areas == [[[0, 0.9, 0], [0.8, 0.9, 0.4]], [[1.23, 0.9, 0], [2.03, 0.9, 0.4]]]
    assert {grid.lines for grid in grids} == {(9, 9)}


def test_leaving_a_game_out_equals_never_having_seen_it(corpus):
    files = corpus.folder.game_files()
    name, room = max(survey_rooms(files).items(), key=lambda item: len(item[1]))
    game_id = room[0].game_id
    without = facts_of(survey_rooms([p for p in files if game_id not in p.name])[name])
    for kind in "games walked blocked open_boxes spots grids slots".split():
        assert getattr(facts_of(room, game_id), kind) == getattr(without, kind)
    assert facts_of(room).spots != without.spots


def test_made_things_vary_between_rooms_and_food_keeps_its_colour():
    mugs, tomatoes = (
        np.array([room_colour(kind, f"room {n}") for n in range(20)]) for kind in ("Mug", "Tomato")
    )
    assert np.ptp(mugs, axis=0).min() > 100 > 30 > np.ptp(tomatoes, axis=0).max()
    assert room_colour("Drawer", "room 1") == room_colour("Cabinet", "room 1")


def test_a_turned_object_is_drawn_as_its_own_box_not_its_bounds():
    rod = Body(
        Box.around((0, 0, 0), (0.6, 0.04, 0.04)), np.array([0, 0.92, 0.85]), turn_of((0, 45, 0))
    )
    book = make_object("Pen", rod.bounds) | {
        "pickupable": True,
        "rotation": {"x": 0, "y": 45, "z": 0},
        "objectOrientedBoundingBox": {"cornerPoints": rod.corners.tolist()},
    }
    driver = kitchen(book)
    assert not driver.step(Action.PICKUP, click_on(driver, (0.15, 0.94, 1.0)))
    assert driver.step(Action.PICKUP, click_on(driver, (-0.15, 0.94, 1.0)))
