"""What the stream Actioner is told at a step besides its view. All of it is the agent's own."""

from typing import NamedTuple

from elba_pl.teach.actions import ACTIONS
from elba_pl.teach.lexicon import OBJECT_CLASSES

ACTION_INDEX = {action: index for index, action in enumerate(ACTIONS)}
COUNTS = 6  # counts are cut off below this
BLOCKED = 4  # as `ahead`
SECTORS, DISTANCES = 8, 5


class StepFeatures(NamedTuple):
    """Indices into `ACTIONS` and `OBJECT_CLASSES`, where 0 is none, and small counts.

    Stored weights and trajectories depend on the order of the fields.
    """

    last_action: int = 0
    failed: int = 0  # whether that left the view unchanged
    verb: int = 0  # the current sub-goal
    target: int = 0
    next_verb: int = 0
    next_target: int = 0
    previous_verb: int = 0
    previous_target: int = 0
    held: int = 0
    focus: int = 0  # the class that the object head last chose, if not the target
    visits: int = 0  # to this view, during this sub-goal
    search: int = 0  # the bit length of the steps spent on this sub-goal
    ahead: int = 0  # how often the agent has stood on the next cell, or BLOCKED
    holder: int = 0  # what an answer said the object is in or on
    sector: int = 0  # where answers put the object: 1 is straight on, and the rest go clockwise
    distance: int = 0  # and how far, in half metres from 1


_A, _O = len(ACTIONS), len(OBJECT_CLASSES)
FEATURE_SIZES = StepFeatures(
    _A,
    2,
    _A,
    _O,
    _A,
    _O,
    _A,
    _O,
    _O,
    _O,
    COUNTS,
    COUNTS + 2,
    BLOCKED + 1,
    _O,
    SECTORS + 1,
    DISTANCES + 1,
)
