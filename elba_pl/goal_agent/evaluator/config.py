"""The settings of the Evaluator of questions about the goal."""

from dataclasses import dataclass, field

from elba_pl.learning.config import Schedule
from elba_pl.storage.settings import LARGEST_SIZE, Settings, setting


@dataclass(frozen=True)
class GoalEvaluatorConfig(Settings):
    """The Evaluator of questions about the goal.

    Args:
        width: Width of its two hidden layers.
        conversations: Most simulated conversations to learn from.
        tried: Candidates that are put to the Commander at each moment of one.
    """

    width: int = setting(32, least=1, most=LARGEST_SIZE)
    conversations: int = setting(500, least=1)
    tried: int = setting(4, least=2)
    schedule: Schedule = field(default_factory=Schedule)
