"""When to ask, and whether to keep the answer."""

from dataclasses import dataclass
from typing import Protocol

from elba_pl.storage.hashing import keyed_random


class AskingPolicy(Protocol):
    def should_ask(self, episode_id: str, step: int, is_confused: bool) -> bool:
        """Return whether to ask now. It is called only where the budget allows a question.

        Args:
            episode_id: Names the episode.
            step: How many actions it has taken.
            is_confused: Whether confusion is high, or the plan is in doubt.
        """
        ...

    def should_keep(self, confusion_fell: bool) -> bool: ...


@dataclass(frozen=True)
class NamedPolicy:
    """The policy that a value of `--ask` names. Only w/E and w/G ever drop an answer."""

    ask: str
    interval: int
    seed: int

    def should_ask(self, episode_id: str, step: int, is_confused: bool) -> bool:
        match self.ask:
            case "fixed":  # ELBA w/F
                return step > 0 and step % self.interval == 0
            case "random":  # once in `interval` steps on average
                draw = keyed_random(self.seed, episode_id, step, "timing").random()
                return draw * self.interval < 1
            case "start":
                return step == 0
            case "always":
                return True
        return is_confused  # under `subgoal`, the agent says so at each new one

    def should_keep(self, confusion_fell: bool) -> bool:
        return confusion_fell or self.ask in ("fixed", "random", "start", "subgoal", "always")
