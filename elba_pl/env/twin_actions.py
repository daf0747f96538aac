"""`Twin-v0`'s actions: their space, and the moves that they stand for."""

import reprlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium import spaces

from elba_pl.contracts.agent import Move
from elba_pl.env.asking import LONGEST_LINE
from elba_pl.env.checks import checked_integer, checked_text
from elba_pl.env.slots import Fields
from elba_pl.env.text_space import UnicodeText
from elba_pl.sim.backend import Backend, Point
from elba_pl.sim.selection import select
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.actions import ACTIONS, INTERACTIONS, Action
from elba_pl.teach.lexicon import CLASS_INDEX, OBJECT_CLASSES, base_type

ASK = len(ACTIONS)  # the action that puts a question, where there is an answerer
_NO_POINT = (0.0, 0.0)  # what a batch holds for an action that needs none


def action_space(can_ask: bool) -> spaces.Dict:
    parts: dict[str, Any] = {
        "action": spaces.Discrete(len(ACTIONS) + can_ask),
        "object": spaces.Discrete(len(OBJECT_CLASSES)),
        "point": spaces.Box(0, 1, (2,), np.float32),
    }
    if can_ask:
        parts["question"] = UnicodeText(LONGEST_LINE)
    return spaces.Dict(**parts)


def read_action(action: Any, can_ask: bool) -> Move | str:
    """Return the move that an action stands for, or its question."""
    if not (isinstance(action, Mapping) and "action" in action):
        raise ElbaError(f"The action is {reprlib.repr(action)}. Give such as {{'action': 1}}.")
    index = checked_integer("action", action["action"], 0, len(ACTIONS) - 1 + can_ask)
    if index == ASK:
        return checked_text("question", action.get("question"))
    target = checked_integer("object", action.get("object") or 0, 0, len(OBJECT_CLASSES) - 1)
    if ACTIONS[index] not in INTERACTIONS:
        return Move(ACTIONS[index])
    point = _checked_point(action["point"]) if "point" in action else None
    return Move(ACTIONS[index], OBJECT_CLASSES[target] if target else None, point)


def aimed(move: Move, room: Backend) -> Move:
    """Drop a move's point if it names a class, unless the point picks out one of that class."""
    if not (move.object_class and move.point):
        return move
    clicked = None if move.point == _NO_POINT else select(room, Action(move.action), move.point)
    is_of_class = clicked and base_type(clicked["objectId"]) == move.object_class
    return move if is_of_class else replace(move, point=None)


def action_of(move: Move, can_ask: bool) -> Fields:
    """Return the member of the action space that stands for a move."""
    return {
        "action": ACTIONS.index(Action(move.action)),
        "object": CLASS_INDEX.get(move.object_class or "", 0),
        "point": np.array(move.point or _NO_POINT, np.float32),
    } | ({"question": ""} if can_ask else {})


def _checked_point(point: Any) -> Point:
    try:
        x, y = map(float, point)
    except (TypeError, ValueError):
        x = y = -1.0
    if not (0 <= x <= 1 and 0 <= y <= 1):
        raise ElbaError(f"point is {reprlib.repr(point)}. Give an x and a y from 0 to 1.")
    return x, y
