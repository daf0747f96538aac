"""The executors' settings."""

from dataclasses import dataclass
from typing import Literal

from elba_pl.storage.settings import Settings, setting


@dataclass(frozen=True)
class ExecutorConfig(Settings):
    """How the agent moves.

    Args:
        follow: goals plans from a belief over goals, with memory and skills. plans has the stream
            Actioner follow the Planner's interactions. Default: goals, unless the weights or
            another setting need plans.
        search: Who leads a search under --follow goals: the map, or first the actioner.
        patience: E.T. stops once it has seen one frame more often than this; 0 for never.
        blind: A control: the stream Actioner is shown black frames and no masks.
        subgoal_steps: Steps after which the stream Actioner gives a sub-goal up.
        replans: How often it plans again without that object, if no sub-goal is done yet.
        repeat_penalty: Nats that a move loses each time that it is made from the same view.
        door_urge: Most nats that opening a door gains, as a search for an object drags on.
        search_steps: Steps after which the agent that follows goals gives a search up.
        memory: False is an ablation: before each sub-goal it forgets the objects that are out of
            view, unless it moved them, and where it has looked.
        replanning: False is an ablation: it plans again only after a search, and tries nothing
            twice.
    """

    patience: int = setting(10, least=0, commands=("calibrate", "serve"))
    blind: bool = False
    subgoal_steps: int = setting(200, least=1, commands=("calibrate",))
    replans: int = setting(2, least=0, commands=("calibrate",))
    repeat_penalty: float = setting(2.0, least=0, commands=("calibrate",))
    door_urge: float = setting(4.0, least=0, commands=("calibrate",))
    follow: Literal["goals", "plans"] | None = setting(None, commands=("calibrate", "chat"))
    search: Literal["map", "actioner"] = "map"
    search_steps: int = setting(300, least=1, commands=("calibrate", "chat"))
    memory: bool = True
    replanning: bool = True
