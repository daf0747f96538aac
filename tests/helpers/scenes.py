"""A small kitchen for tests of the twin."""

from elba_pl.corpus.synthetic.rooms import make_object
from elba_pl.oracle.pointer import point_at_class
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.backend import Twin
from elba_pl.sim.twin.box import Box, vector
from elba_pl.sim.twin.floor import RoomFacts
from elba_pl.teach.actions import Action
from elba_pl.teach.game import AgentState, State

LEFT, MIDDLE, RIGHT = -0.45, 0.0, 0.45


def thing(kind, x, size=0.16, z=0.8, parent=None, **state):
    """A cube on the counter that the agent faces."""
    box = Box.around((x, 0.9 + size / 2, z), (size, size, size))
    return make_object(kind, box, parent) | state


def kitchen(*things, **facts):
    floor = make_object("Floor", Box((-2, -0.1, -2), (2, 0, 2)))
    counter = make_object("CounterTop", Box((-1, 0.9, 0.5), (1, 1.0, 1.2)))
    agent = AgentState(vector((0, 0.9, 0)), vector((0, 0, 0)), 30)
    return Driver(
        Twin(
            State([agent, agent], [floor, counter, *things]),
            RoomFacts(**facts),
        )
    )


def use(driver, action, object_class):
    return driver.step(action, point_at_class(driver.backend, object_class))


def do(driver, script):
    for line in script.split(", "):
        assert use(driver, Action(line.split()[0]), line.split()[1]), line


def find(driver, kind):
    return next(obj for obj in driver.backend.objects if obj["objectType"] == kind)


def potato(x):
    return thing("Potato", x, 0.1, pickupable=True, cookable=True, sliceable=True)


def microwave(x):
    return thing("Microwave", x, 0.4, z=0.9, openable=True, toggleable=True, receptacle=True)
