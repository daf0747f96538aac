"""The settings of the belief over goals."""

from dataclasses import dataclass, field

from elba_pl.learning.config import Schedule
from elba_pl.storage.settings import LARGEST_SIZE, SHARE, Settings, setting


@dataclass(frozen=True)
class BeliefShape(Settings):
    """The shape of the two heads.

    Args:
        width: Width of the condition head's hidden state.
        word_buckets: Rows of its table of hashed words.
        members: Networks in its ensemble.
        dropout: Its dropout.
        cue_buckets: Rows of the task head's table of hashed cues.
        cue_dropout: Share of the cues that the task head is not shown in training.
    """

    width: int = setting(128, least=4, most=LARGEST_SIZE)
    word_buckets: int = setting(2048, least=1, most=2**24)
    members: int = setting(3, least=1, most=1000)
    dropout: float = setting(0.4, **SHARE)
    cue_buckets: int = setting(16384, least=1, most=2**24)
    cue_dropout: float = setting(0.3, **SHARE)


@dataclass(frozen=True)
class BeliefConfig(Settings):
    """The belief over goals.

    Args:
        samples: Sets of conditions that are drawn for a belief.
        cue_penalty: Weight of the squared weights of the task head in its loss.
    """

    model: BeliefShape = field(default_factory=BeliefShape)
    schedule: Schedule = field(default_factory=Schedule)
    samples: int = setting(384, least=1, most=100_000)
    cue_penalty: float = setting(2e-4, least=0)
