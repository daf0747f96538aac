"""What an asking policy is shown when a question could matter, and how it decides."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.goals import Condition
from elba_pl.contracts.questions import Candidate
from elba_pl.contracts.timeline import Utterance

Vector = NDArray[np.float32]
Goals = list[tuple[tuple[Condition, ...], float]]

# Act on, or ask the best question of a kind. `ELBA/Ask-v0`'s actions are places in this list.
# With no work left, `what_next` is worded as "Is anything missing?".
ASK_ACTIONS = (None, "what_next", "about", "confirm", "choose", "how_many", "location")
ASK_FEATURES = (
    *("confusion", "confidence", "questions_left", "has_work", "step"),
    *(f"{part}_{kind}" for kind in ASK_ACTIONS[1:] for part in ("has", "score")),
)


class Proposal(NamedTuple):
    """A question, and its worth by the agent's own `--choice`. Above 0, the agent would ask it."""

    text: str
    score: float


@dataclass(frozen=True)
class AskContext:
    """A moment before the first action, after an answer, with no work left, or in a long search.

    Attributes:
        episode_id: Names the episode.
        step: How many actions it has taken.
        confusion: By name, such as `goal_entropy`.
        doubt: The probability that the belief's likeliest goal is not the wanted one.
        questions_left: Of the budget; None if there is no budget.
        has_work: False if to act on is to stop.
        proposals: The best question of each kind that has one, by its name in `ASK_ACTIONS`.
        candidates: Every question that the agent would consider, the best first.
        dialogue: What was said before the episode, each with its `speaker` and `text`.
        answers: The episode's questions so far, each with its `question` and any `answer`.
        price: Of one unit of an answer's cost; 0 if answers are free.
    """

    episode_id: str
    step: int
    confusion: Mapping[str, float]
    doubt: float
    questions_left: int | None
    has_work: bool
    proposals: Mapping[str, Proposal]
    candidates: Sequence[Proposal]
    dialogue: Sequence[Utterance]
    answers: Sequence[Candidate]
    price: float
    _read_goals: Callable[[], Goals] = field(repr=False, compare=False)
    _read_hidden: Callable[[], Vector] = field(repr=False, compare=False)

    @cached_property
    def goals(self) -> Goals:
        """The belief after those answers: each goal's conditions and weight, likeliest first."""
        return self._read_goals()

    @cached_property
    def hidden(self) -> Vector:
        """The hidden state of the belief's network, (width,). It is computed when first read."""
        return self._read_hidden()

    def features(self) -> Vector:
        """Return `ELBA/Ask-v0`'s observation: what `ASK_FEATURES` names, each from -1 to 1."""
        left = 1.0 if self.questions_left is None else _squashed(self.questions_left, 2)
        confusion = _squashed(max(self.confusion.values()), 2)
        numbers = [confusion, 1 - self.doubt, left, self.has_work, _squashed(self.step, 50)]
        for kind in ASK_ACTIONS[1:]:
            best = self.proposals.get(kind or "")
            numbers += [1, best.score] if best else [0, 0]
        return np.array(numbers, np.float32).clip(-1, 1)


class ContextPolicy(Protocol):
    """An asking policy that decides both when to ask and what."""

    def choose(self, contexts: Sequence[AskContext]) -> Sequence[Proposal | str | None]:
        """Return for each a candidate, a question that ends with `?`, or one of `ASK_ACTIONS`.

        For None, or a kind with no proposal, the agent acts on.
        """
        ...


def _squashed(value: float, half: float) -> float:
    """Map 0 and above into 0 to 1, with `half` at 0.5."""
    return value / (value + half)
