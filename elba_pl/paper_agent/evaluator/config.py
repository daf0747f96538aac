"""The QA Evaluator's settings."""

from dataclasses import dataclass, field
from typing import Literal

from elba_pl.learning.config import Schedule
from elba_pl.storage.settings import LARGEST_SIZE, SHARE, Settings, setting


@dataclass(frozen=True)
class ScorerConfig(Settings):
    """The QA Evaluator's network.

    Args:
        base: A DistilBERT on the Hugging Face hub, a folder, or "random".
        representation: cls embeds a pair by [CLS] (§4.4); markers by <q> and <a> (Appendix B.2).
        trained_layers: How many top layers to fine-tune; null for the whole model.
        lora_rank: If not 0, those layers get adapters of this rank, and are themselves frozen.
        head_width: If not 0, state and pair are both projected to this width. With
            trained_layers 0, that leaves DistilBERT as it is and keeps the weights small.
        dropout: Dropout in DistilBERT.
        max_tokens: Longest question, and longest answer.
    """

    base: str = "distilbert/distilbert-base-uncased"
    representation: Literal["cls", "markers"] = "cls"
    trained_layers: int | None = setting(2, least=0)
    head_width: int = setting(0, least=0, most=LARGEST_SIZE)
    dropout: float = setting(0.0, **SHARE)
    max_tokens: int = setting(20, least=1, most=LARGEST_SIZE)
    lora_rank: int = setting(0, least=0, most=LARGEST_SIZE)


@dataclass(frozen=True)
class EvaluatorConfig(Settings):
    """The QA Evaluator.

    Args:
        objective: pairs is the paper's contrastive N-pair loss. gain predicts how much each
            pair helps the Actioner, which must be a listening one.
        head_learning_rate: Peak learning rate of what is not pretrained.
        question_weight: Weight of the same loss on questions without their answers.
        moments: Steps of each training instance at which the paper's E.T. gets oracle pairs.
        episodes: Episodes that a listening Actioner plays, to find examples in.
    """

    objective: Literal["pairs", "gain"] = "pairs"
    model: ScorerConfig = field(default_factory=ScorerConfig)
    schedule: Schedule = field(default_factory=Schedule)
    head_learning_rate: float = setting(2e-3, least=0)
    question_weight: float = setting(0.5, least=0)
    moments: int = setting(3, least=0)
    episodes: int = setting(600, least=1)
