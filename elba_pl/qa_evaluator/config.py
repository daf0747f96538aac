"""The QA Evaluator's settings."""

from dataclasses import dataclass, field
from typing import Literal

from elba_pl.learning.config import Schedule


@dataclass(frozen=True)
class ScorerConfig:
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
    trained_layers: int | None = 2
    head_width: int = 0
    dropout: float = 0.0
    max_tokens: int = 20
    lora_rank: int = 0


@dataclass(frozen=True)
class EvaluatorConfig:
    """The QA Evaluator.

    Args:
        objective: pairs is the paper's N-pair loss, for E.T. gain prefers the question whose
            answer helps most, for the stream Actioner.
        head_learning_rate: Peak learning rate of what is not pretrained.
        question_weight: Weight of the same loss on questions without their answers.
        moments: Steps of each training instance at which oracle pairs are made.
        episodes: Episodes that the stream Actioner plays, to measure gains in.
    """

    objective: Literal["pairs", "gain"] = "pairs"
    model: ScorerConfig = field(default_factory=ScorerConfig)
    schedule: Schedule = field(default_factory=Schedule)
    head_learning_rate: float = 2e-3
    question_weight: float = 0.5
    moments: int = 3
    episodes: int = 600
