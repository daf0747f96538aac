import numpy as np
import pytest
from scenes import LEFT, MIDDLE, RIGHT, do, find, kitchen, microwave, potato, thing, use

from elba_pl.corpus.synthetic.rooms import make_object
from elba_pl.language.questions import APPEARANCE, DIRECTION, LOCATION
from elba_pl.oracle.answerers.scene import SceneAnswerer, colour_name, way_to
from elba_pl.oracle.pointer import point_at_class
from elba_pl.sim.twin.box import Box
from elba_pl.teach.actions import Action
from elba_pl.teach.pose import Pose


def test_motions_follow_the_grid_and_stop_at_furniture_and_limits():
    driver = kitchen()
    assert [driver.step(Action.FORWARD) for _ in range(2)] == [True, False]
    assert [driver.step(Action.LOOK_DOWN) for _ in range(2)] == [True, False]
    for motion in (Action.PAN_LEFT, Action.TURN_RIGHT, Action.BACKWARD):
        assert driver.step(motion)
    assert driver.backend.pose == Pose((-2, 1), 90, 60)


def test_the_camera_projects_as_ai2thors_does():
    # 0.675 m above the agent, pitched 30° down: this spot lies on the optical axis.
    centre = (0, 1.575 - 0.5, 0.5 * 3**0.5)
    driver = kitchen(make_object("Tomato", Box.around(centre, (0.04,) * 3)), thing("Mug", RIGHT))
    assert point_at_class(driver.backend, "Tomato") == pytest.approx((0.5, 0.5), abs=0.01)
    assert point_at_class(driver.backend, "Mug")[0] > 0.65


@pytest.mark.parametrize(
    ("kind", "state"),
    [
        ("Cabinet", "isOpen"),
        ("Laptop", "isOpen"),
        ("Faucet", "isToggled"),
        ("Plate", "isDirty"),
        ("Mug", "isFilledWithLiquid"),
        ("HousePlant", "isFilledWithLiquid"),
        ("Potato", "isCooked"),
    ],
)
def test_a_state_shows_in_the_frame(kind, state):
    off, on = (kitchen(thing(kind, MIDDLE, **{state: v})).backend.render(64) for v in (False, True))
    assert np.abs(off.frame.astype(int) - on.frame).max() > 40


def test_the_held_object_stays_in_view():
    driver = kitchen(thing("Mug", LEFT))
    do(driver, "Pickup Mug")
    driver.step(Action.TURN_LEFT)
    rows, _ = np.nonzero(driver.backend.render(64).mask == 2)
    assert rows.size and rows.min() > 40


def test_clicks_need_reach_and_an_eligible_object_nearby():
    driver = kitchen(thing("Tomato", MIDDLE))
    for _ in range(4):
        driver.step(Action.BACKWARD)
    assert not use(driver, Action.PICKUP, "Tomato")
    driver.backend.teleport(Pose((0, 0), 0, 30))
    assert not use(driver, Action.OPEN, "Tomato")
    rows, columns = np.nonzero(driver.backend.render(900).mask == 2)
    y, edge = rows[columns.argmax()] / 900, columns.max()
    assert not driver.step(Action.PICKUP, ((edge + 12) / 900, y))
    assert driver.step(Action.PICKUP, ((edge + 5) / 900, y))


def test_the_hand_decides_what_is_possible():
    driver = kitchen(thing("Tomato", LEFT), thing("Mug", MIDDLE), thing("Bowl", RIGHT))
    assert not use(driver, Action.PLACE, "CounterTop")
    do(driver, "Pickup Mug")
    assert not use(driver, Action.PICKUP, "Tomato")
    assert not use(driver, Action.SLICE, "Tomato")
    assert not use(driver, Action.POUR, "Bowl")


def test_a_shut_door_hides_what_is_behind_it():
    cabinet = thing("Cabinet", MIDDLE, 0.5, z=0.9)
    driver = kitchen(cabinet, thing("Tomato", MIDDLE, parent=cabinet))
    assert point_at_class(driver.backend, "Tomato") is None
    do(driver, "Open Cabinet, Pickup Tomato")


def test_a_rinsed_mug_makes_coffee_only_once_emptied():
    basin = make_object("SinkBasin", Box((-0.65, 0.8, 0.55), (-0.25, 0.9, 1.0)))
    sink = [basin, thing("Faucet", LEFT, 0.3, z=1.1)]
    driver = kitchen(
        *sink, thing("Mug", MIDDLE, 0.1, isDirty=True), thing("CoffeeMachine", RIGHT, 0.3)
    )
    mug = find(driver, "Mug")
    do(driver, "Pickup Mug, Place SinkBasin")
    assert mug["isDirty"]
    do(driver, "ToggleOn Faucet, Pickup Mug, Place CoffeeMachine, ToggleOn CoffeeMachine")
    assert (mug["isDirty"], mug["simbotIsFilledWithWater"]) == (False, 1)
    assert "simbotIsFilledWithCoffee" not in mug
    do(driver, "Pickup Mug, Pour SinkBasin, Place CoffeeMachine")
    assert mug["simbotIsFilledWithCoffee"] is True


def test_slices_get_teachs_ids_and_toast():
    bread = thing("Bread", MIDDLE)
    things = (thing("Knife", LEFT), bread, thing("Toaster", RIGHT))
    driver = kitchen(*things, piece_counts={"Bread": 3})
    do(driver, "Pickup Knife, Slice Bread")
    assert not use(driver, Action.PLACE, "Toaster")
    ids = [obj["objectId"].removeprefix(bread["objectId"]) for obj in driver.backend.objects[-3:]]
    assert ids == ["|Bread_0", "|BreadSliced_1", "|BreadSliced_2"]
    assert driver.step(Action.PLACE, (0.2, 0.65))
    do(driver, "Pickup Bread, Place Toaster, ToggleOn Toaster")
    assert [o["objectType"] for o in driver.backend.objects if o["isCooked"]] == ["BreadSliced"]


def test_a_microwave_runs_only_when_shut():
    driver = kitchen(potato(LEFT), microwave(MIDDLE))
    do(driver, "Pickup Potato, Open Microwave, Place Microwave")
    assert not use(driver, Action.TOGGLE_ON, "Microwave")
    do(driver, "Close Microwave, ToggleOn Microwave")
    assert not use(driver, Action.OPEN, "Microwave")
    assert find(driver, "Potato")["simbotIsCooked"]
    assert "simbotIsBoiled" not in find(driver, "Potato")


def test_a_potato_travels_in_its_pot_and_boils():
    vessel = {"pickupable": True, "receptacle": True, "canFillWithLiquid": True}
    pot = thing("Pot", MIDDLE, 0.25, isFilledWithLiquid=True, **vessel)
    burner = thing("StoveBurner", RIGHT, 0.2, receptacle=True)
    knob = thing("StoveKnob", 0.7, 0.06, z=0.6, toggleable=True)
    driver = kitchen(
        potato(LEFT), pot, burner, knob, burner_of_knob={knob["objectId"]: burner["objectId"]}
    )
    do(driver, "Pickup Potato, Place Pot, Pickup Pot, Place StoveBurner")
    assert Box.of(find(driver, "Potato")).centre[0] == pytest.approx(RIGHT, abs=0.1)
    assert not find(driver, "Potato")["isCooked"]
    do(driver, "ToggleOn StoveKnob")
    assert find(driver, "Potato")["simbotIsBoiled"]


def test_the_scene_answers_about_the_nearest_object():
    plate = thing("Plate", RIGHT)
    driver = kitchen(thing("Tomato", -0.9, z=1.1), plate, thing("Tomato", RIGHT, parent=plate))

    def ask(template, name):
        answer = SceneAnswerer().answer(template(name), driver.backend)
        return answer and answer.text

    driver.step(Action.TURN_LEFT)
    assert ask(LOCATION.question, "Tomato") == "The tomato is to your right on the plate."
    assert ask(APPEARANCE.question, "Tomato") == "The tomato is red and made of food."
    assert ask(DIRECTION.question, "Tomato") == "You should turn right."
    assert ask(LOCATION.question, "Sofa") is None
    driver.step(Action.TURN_RIGHT)
    assert ask(DIRECTION.question, "Tomato") == "You don't need to move."


def test_directions_follow_the_floor_not_the_line_of_sight():
    corridor = frozenset({(0, 0), (1, 0), (2, 0), *((2, z) for z in range(9)), (1, 8), (0, 8)})
    ahead = Box.around((0, 1, 2), (0.1,) * 3)
    assert way_to(ahead, Pose((0, 0), 0, 30), corridor) == "right"


@pytest.mark.parametrize(
    ("rgb", "name"),
    [((9, 9, 9), "black"), ((240,) * 3, "white"), ((110, 70, 30), "brown"), ((220, 9, 30), "red")],
)
def test_the_colour_is_the_range_with_most_pixels(rgb, name):
    assert colour_name(np.array([rgb, rgb, (0, 0, 255)], np.uint8)) == name
