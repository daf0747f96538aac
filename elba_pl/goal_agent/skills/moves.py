"""From a skill's attempt to the move that the simulator takes."""

from elba_pl.contracts.agent import Move
from elba_pl.goal_agent.memory.memory import Attempt, Memory
from elba_pl.teach.lexicon import uncut_type

_ROUNDING = 0.5 / 900  # TEACh rounds a click to a pixel's corner, and looks at that pixel's middle


def move_of(attempt: Attempt, memory: Memory) -> Move:
    """Return the move for an attempt that was made from the memory's present view."""
    if attempt.target is None or attempt.pixel is None:
        return Move(attempt.action)
    size, (row, column) = len(memory.percept.depth), attempt.pixel
    point = (column + 0.5) / size - _ROUNDING, (row + 0.5) / size - _ROUNDING
    name = uncut_type(attempt.target.kind).removesuffix("Basin")
    return Move(attempt.action, name, point)
