"""The QA Generator's settings."""

from dataclasses import dataclass, field

from elba_pl.learning.config import Schedule, T5Config
from elba_pl.storage.settings import Settings, setting


@dataclass(frozen=True)
class GeneratorConfig(Settings):
    """The QA Generator.

    Args:
        max_repeats: Most training examples with the same question. Without a limit the model
            learns to ask "what next?" whatever the answer.
    """

    model: T5Config = field(default_factory=lambda: T5Config(base="google/flan-t5-small"))
    schedule: Schedule = field(default_factory=Schedule)
    max_repeats: int = setting(8, least=1)
