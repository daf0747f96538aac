"""The reader's settings."""

from dataclasses import dataclass

from elba_pl.learning.config import Schedule
from elba_pl.storage.settings import LARGEST_SIZE, SHARE, Settings, setting

LONGEST_TEXT = 1000  # characters; a longer message is unclear


@dataclass(frozen=True)
class ReaderModelConfig(Settings):
    """The reader's shape.

    Args:
        pretrained: Width to which the pretrained encoder's vectors are reduced. With 0 it does
            without them, and cannot tell what it leaves unread.
        buckets: Rows of the table of hashed words and letter triples.
        embedding: Width of that table.
        width: Width of each direction of the LSTM.
        dropout: Dropout.
    """

    pretrained: int = setting(0, least=0, most=LARGEST_SIZE)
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

    sentences: int = setting(170_000, least=1)
    model: ReaderModelConfig = ReaderModelConfig(pretrained=96)
    schedule: Schedule = Schedule(
        steps=14_000,
        sample_steps=14_000,
        batch_size=48,
        learning_rate=5e-3,
        weight_decay=0.05,
        val_examples=512,
    )
