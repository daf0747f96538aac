"""Which object a click means, by TEACh's rule."""

from collections.abc import Callable

import numpy as np

from elba_pl.sim.backend import NO_OBJECT, SCREEN, Backend, Point
from elba_pl.sim.rules import is_basin
from elba_pl.teach.actions import Action
from elba_pl.teach.objects import SceneObject

REACH = 1.5  # metres
_WINDOW = 10  # pixels searched on each side of a click

ELIGIBLE: dict[Action, Callable[[SceneObject], bool]] = {
    Action.PICKUP: lambda obj: obj["pickupable"] and not obj["isPickedUp"],
    Action.PLACE: lambda obj: obj["receptacle"],
    Action.OPEN: lambda obj: obj["openable"] and not obj["isOpen"],
    Action.CLOSE: lambda obj: obj["openable"] and obj["isOpen"],
    Action.TOGGLE_ON: lambda obj: obj["toggleable"] and not obj["isToggled"],
    Action.TOGGLE_OFF: lambda obj: obj["toggleable"] and obj["isToggled"],
    Action.SLICE: lambda obj: obj["sliceable"] and not obj["isSliced"],
    Action.POUR: lambda obj: (
        is_basin(obj) or (obj["canFillWithLiquid"] and not obj["isFilledWithLiquid"])
    ),
}


def pixel_of(point: Point) -> tuple[int, int] | None:
    """The row and column of a point, if it is on the screen."""
    row, column = round(SCREEN * point[1]), round(SCREEN * point[0])
    return (row, column) if 0 <= row < SCREEN and 0 <= column < SCREEN else None


def select(backend: Backend, action: Action, point: Point) -> SceneObject | None:
    """The eligible object at or around a point, if the point is within reach."""
    chosen = _eligible_at(backend, action, *pixel) if (pixel := pixel_of(point)) else None
    return chosen if chosen and backend.distance_at(point) <= REACH else None


def _eligible_at(backend: Backend, action: Action, row: int, column: int) -> SceneObject | None:
    rows, columns = (range(max(0, c - _WINDOW), min(SCREEN, c + _WINDOW)) for c in (row, column))
    window = backend.segment(rows, columns)
    objects = backend.objects
    # Column by column, since a tie goes to the object met first.
    seen = dict.fromkeys(window.T.ravel().tolist())
    eligible = [i for i in seen if i != NO_OBJECT and ELIGIBLE[action](objects[i])]
    if (clicked := window[row - rows.start, column - columns.start]) in eligible:
        return objects[int(clicked)]
    if len(eligible) <= 1:
        return objects[eligible[0]] if eligible else None
    screen = backend.segment(range(SCREEN), range(SCREEN))
    return objects[max(eligible, key=lambda i: np.sum(window == i) / np.sum(screen == i))]
