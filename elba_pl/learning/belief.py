"""What an Actioner makes of the present step, and the interface that yields it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from torch import Tensor

from elba_pl.contracts.timeline import Briefing

State = TypeVar("State")


@dataclass(frozen=True)
class Belief:
    """The hidden states of some episodes, one a row, and the heads that read them (Eq. 2-4)."""

    hidden: Tensor  # (episodes, width)
    context: Tensor  # whatever else the heads read, a row an episode
    heads: Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]

    def logits(self) -> tuple[Tensor, Tensor]:
        """Logits over `ACTIONS`, or all of `CHOICES` for TEACh's E.T., and `OBJECT_CLASSES`."""
        return self.heads(self.hidden, self.context)


class Actioner(Protocol[State]):
    """States are opaque and never changed in place: going on with a trial's state commits it.

    Its executor adds each step through `advance`, whose arguments are the architecture's own.
    """

    config: Any  # with its `width` and `frame_size`

    def start(self, briefings: Sequence[Briefing]) -> list[State]: ...

    def try_utterances(
        self, states: Sequence[State], utterances: Sequence[Sequence[str]]
    ) -> list[State]:
        """The same step, as if these had also been said."""
        ...

    def belief(self, states: Sequence[State]) -> Belief: ...
