"""TEACh's actions and the numbers that its files give them."""

from enum import StrEnum


class Action(StrEnum):
    """The 17 actions that an agent may take, in the official order."""

    STOP = "Stop"
    FORWARD = "Forward"
    BACKWARD = "Backward"
    TURN_LEFT = "Turn Left"
    TURN_RIGHT = "Turn Right"
    LOOK_UP = "Look Up"
    LOOK_DOWN = "Look Down"
    PAN_LEFT = "Pan Left"
    PAN_RIGHT = "Pan Right"
    PICKUP = "Pickup"
    PLACE = "Place"
    OPEN = "Open"
    CLOSE = "Close"
    TOGGLE_ON = "ToggleOn"
    TOGGLE_OFF = "ToggleOff"
    SLICE = "Slice"
    POUR = "Pour"


ACTIONS = tuple(Action)
MOTIONS = ACTIONS[1:9]
INTERACTIONS = ACTIONS[9:]

# Drivers log these too, and they appear in histories, but they change nothing.
TEXT = "Text"
NAVIGATION = "Navigation"
CHOICES: tuple[str, ...] = (*ACTIONS, NAVIGATION, TEXT)  # TEACh's E.T. can choose the last two

# Listed in `action_idx` order; the keys are `action_id`.
ACTION_NAMES = {
    0: "Stop", 1: "Move to", 2: "Forward", 3: "Backward", 4: "Turn Left", 5: "Turn Right",
    6: "Look Up", 7: "Look Down", 8: "Pan Left", 9: "Pan Right", 10: "Move Up", 11: "Move Down",
    12: "Double Forward", 13: "Double Backward", 300: NAVIGATION, 200: "Pickup", 201: "Place",
    202: "Open", 203: "Close", 204: "ToggleOn", 205: "ToggleOff", 206: "Slice", 207: "Dirty",
    208: "Clean", 209: "Fill", 210: "Empty", 211: "Pour", 212: "Break", 400: "BehindAboveOn",
    401: "BehindAboveOff", 500: "OpenProgressCheck", 501: "SelectOid", 502: "SearchObject",
    100: TEXT, 101: "Speech", 102: "Beep",
}  # fmt: skip
ACTION_IDS = {name: action_id for action_id, name in ACTION_NAMES.items()}
ACTION_INDICES = {action_id: index for index, action_id in enumerate(ACTION_NAMES)}

# (forward m, left m, up m, 0, pitch-down degrees, turn-left degrees)
POSE_DELTAS: dict[str, tuple[float, ...]] = {
    Action.FORWARD: (0.25, 0, 0, 0, 0, 0),
    Action.BACKWARD: (-0.25, 0, 0, 0, 0, 0),
    Action.TURN_LEFT: (0, 0, 0, 0, 0, 90),
    Action.TURN_RIGHT: (0, 0, 0, 0, 0, -90),
    Action.LOOK_UP: (0, 0, 0, 0, -30, 0),
    Action.LOOK_DOWN: (0, 0, 0, 0, 30, 0),
    Action.PAN_LEFT: (0, 0.25, 0, 0, 0, 0),
    Action.PAN_RIGHT: (0, -0.25, 0, 0, 0, 0),
}
