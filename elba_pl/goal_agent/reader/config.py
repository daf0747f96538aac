"""The reader's settings."""

from dataclasses import dataclass, field

from elba_pl.learning.config import Schedule
from elba_pl.storage.settings import LARGEST_SIZE, SHARE, Settings, setting

LONGEST_TEXT = 1000  # characters; a longer message is unclear


@dataclass(frozen=True)
class ReaderModelConfig(Settings):
    """The reader's shape.

    Args:
        buckets: Rows of the table of hashed words and letter triples.
        embedding: Width of that table.
        width: Width of each direction of the LSTM.
        dropout: Dropout.
    """

    buckets: int = setting(7040, least=1, most=2**24)
    embedding: int = setting(56, least=1, most=LARGEST_SIZE)
    width: int = setting(96, least=1, most=LARGEST_SIZE)
    dropout: float = setting(0.1, **SHARE)


@dataclass(frozen=True)
class ReaderConfig(Settings):
    """The reader.

    Args:
        sentences: The most sentences to draw from the grammar. A short training draws fewer.
    """

    sentences: int = setting(300_000, least=1)
    model: ReaderModelConfig = field(default_factory=ReaderModelConfig)
    schedule: Schedule = Schedule(
        steps=9000,
        sample_steps=9000,
        batch_size=64,
        learning_rate=6e-3,
        weight_decay=0.05,
        val_examples=1024,
    )
