"""The settings of what is asked."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class QuestionerConfig:
    """Which questions may be asked, and which of them is. The defaults are the paper's way.

    Args:
        budget: Most questions that an episode may put to the answerer.
        ask_first: Rank questions alone, so that no answer is previewed.
        track: Ask only about the sub-goal that the tracker says is current.
        repeat: Allow a question whose answer cannot have changed since it was asked.
        gap: Fewest steps from one question about the room to the next.
        wait: Steps spent on a sub-goal before confusion counts.
        keep: fell keeps a pair only if confusion fell, where the timing has that rule; or all.
        choice: Who picks among the candidates: the evaluator, or a random draw.
        top_k: A question is drawn from this many best candidates.
        plan_doubt: The Planner's doubt above which the agent asks what to do, if the answerer
            knows the goal.
    """

    budget: int | None = None
    ask_first: bool = False
    track: bool = False
    repeat: bool = True
    gap: int = 1
    wait: int = 0
    keep: Literal["fell", "all"] = "fell"
    choice: Literal["evaluator", "random"] = "evaluator"
    top_k: int = 5
    plan_doubt: float = 0.1
