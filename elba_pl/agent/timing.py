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


class WhenConfused:
    """ELBA w/E and w/G."""

    def should_ask(self, episode_id: str, step: int, is_confused: bool) -> bool:
        return is_confused

    def should_keep(self, confusion_fell: bool) -> bool:
        return confusion_fell


class _KeepsAll:
    def should_keep(self, confusion_fell: bool) -> bool:
        return True


@dataclass(frozen=True)
class FixedInterval(_KeepsAll):
    """ELBA w/F: a question after every `interval` actions."""

    interval: int

    def should_ask(self, episode_id: str, step: int, is_confused: bool) -> bool:
        return step > 0 and step % self.interval == 0


@dataclass(frozen=True)
class AtRandom(_KeepsAll):
    """A question once in `interval` steps on average."""

    interval: int
    seed: int

    def should_ask(self, episode_id: str, step: int, is_confused: bool) -> bool:
        return keyed_random(self.seed, episode_id, step, "timing").random() * self.interval < 1


class WhenDue(_KeepsAll):
    """A question whenever the agent says that one is due, as at each new sub-goal."""

    def should_ask(self, episode_id: str, step: int, is_confused: bool) -> bool:
        return is_confused


class AtStart(_KeepsAll):
    """One question, before the first action."""

    def should_ask(self, episode_id: str, step: int, is_confused: bool) -> bool:
        return step == 0


class Always(_KeepsAll):
    """A question at every step, for as long as the budget lasts."""

    def should_ask(self, episode_id: str, step: int, is_confused: bool) -> bool:
        return True


def policy_for(timing: str, interval: int, seed: int) -> AskingPolicy:
    """Return the policy that a value of `--ask` names."""
    policies: dict[str, AskingPolicy] = {
        "fixed": FixedInterval(interval),
        "random": AtRandom(interval, seed),
        "start": AtStart(),
        "subgoal": WhenDue(),
        "always": Always(),
    }
    return policies.get(timing, WhenConfused())
