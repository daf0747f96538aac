"""Why an action failed, worked out from the state that it left."""

from typing import NamedTuple

from elba_pl.sim.backend import NO_OBJECT, Point
from elba_pl.sim.driver import Driver
from elba_pl.sim.selection import REACH, pixel_of, select
from elba_pl.teach.actions import ACTIONS, MOTIONS, Action
from elba_pl.teach.objects import SceneObject

_HAND = {
    Action.PLACE: "nothing is in hand",
    Action.SLICE: "no knife is in hand",
    Action.POUR: "nothing filled is in hand",
}
_UNSUITED = {
    Action.PICKUP: "it cannot be picked up",
    Action.PLACE: "it cannot hold things",
    Action.OPEN: "it is open already, or does not open",
    Action.CLOSE: "it is closed already, or does not close",
    Action.TOGGLE_ON: "it is on already, or has no switch",
    Action.TOGGLE_OFF: "it is off already, or has no switch",
    Action.SLICE: "it cannot be sliced",
    Action.POUR: "it is full, or holds no liquid",
}


class Failure(NamedTuple):
    target: str | None  # the id of the object that was clicked
    reason: str


def explain(driver: Driver, name: str, point: Point | None) -> Failure:
    """Explain an action that just failed, by the first of the Driver's checks that stops it."""
    if name not in ACTIONS:
        return Failure(None, "there is no such action")
    if name in MOTIONS:
        is_look = name in (Action.LOOK_UP, Action.LOOK_DOWN)
        return Failure(None, "it can look no further" if is_look else "the way is blocked")
    action, backend = Action(name), driver.backend
    chosen = select(backend, action, point) if point else None
    clicked = chosen or _object_at(driver, point)
    if not driver.hand_allows(action):
        reason = _HAND[action]
    elif point is None or clicked is None:
        reason = "it found no such object to click"
    elif backend.distance_at(point) > REACH:
        reason = "it is out of reach"
    elif chosen is None:
        reason = _UNSUITED[action]
    elif action == Action.PICKUP and backend.held:
        reason = "the hand is full"
    elif action == Action.PLACE:
        reason = "it is closed or full, or does not take what is held"
    else:
        reason = "the simulator refused"
    return Failure(clicked["objectId"] if clicked else None, reason)


def _object_at(driver: Driver, point: Point | None) -> SceneObject | None:
    if not (pixel := point and pixel_of(point)):
        return None
    row, column = pixel
    index = int(driver.backend.segment(range(row, row + 1), range(column, column + 1))[0, 0])
    return None if index == NO_OBJECT else driver.backend.objects[index]
