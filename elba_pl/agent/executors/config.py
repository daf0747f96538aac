"""The executors' settings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ExecutorConfig:
    """How the Actioner's output becomes moves.

    Args:
        patience: E.T. stops once it has seen one frame more often than this; 0 for never.
        blind: A control: the stream Actioner is shown black frames and no masks.
        subgoal_steps: Steps after which the stream Actioner gives a sub-goal up.
        replans: How often it plans again without that object, if no sub-goal is done yet.
        repeat_penalty: Nats that a move loses each time that it is made from the same view.
        door_urge: Most nats that opening a door gains, as a search for an object drags on.
    """

    patience: int = 10
    blind: bool = False
    subgoal_steps: int = 200
    replans: int = 2
    repeat_penalty: float = 2.0
    door_urge: float = 4.0


# For DAgger and the validation rollouts, which are handed their plans and judge the network alone.
# The reference weights were trained with these values.
IN_TRAINING = ExecutorConfig(subgoal_steps=100, replans=0, door_urge=0.0)
