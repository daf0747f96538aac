"""The public import path of the scene that an answerer with `knows_goal` is shown."""

from elba_pl.oracle.answerers.commander import GoalScene

__all__ = ["GoalScene"]
