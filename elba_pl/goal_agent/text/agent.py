"""The base class of an agent that plays in words."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # it brings in numba, which `import elba_pl` should not
    from elba_pl.goal_agent.text.episode import TextEpisode


class TextAgent(ABC):
    """An agent that is one coroutine an episode. See docs/text-agents.md.

    One object plays all the episodes, at once and on one event loop. So keep an episode's state
    in local variables, and await what is slow.

    Attributes:
        frame_size: The side of `look().frame`, in pixels. None renders no frames, which is faster.
        idle_seconds: An episode ends with an error if `run` takes this long to do or ask anything.
        turn_limit: After this many commands and questions, an episode ends as `max_turns`.
    """

    frame_size: int | None = 64
    idle_seconds: float = 1800.0
    turn_limit: int | None = None

    @abstractmethod
    async def run(self, episode: "TextEpisode") -> None:
        """Play one episode. Returning is TEACh's Stop. It is cancelled if a limit is reached."""
