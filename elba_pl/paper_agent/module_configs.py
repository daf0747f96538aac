"""The settings of each module of the paper's agent: its shape, and how it is trained."""

from dataclasses import dataclass, field
from typing import Literal

from elba_pl.learning.config import Schedule, T5Config
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.settings import LARGEST_SIZE, SHARE, Need, Settings, setting


@dataclass(frozen=True)
class Quirks:
    """Faults of TEACh's E.T. that published numbers include. Imported weights have all of them.

    Args:
        pads_unknown_words: Each unknown word in the recorded dialogue becomes padding, which costs
            the dialogue a token at its end.
        cannot_stop: Choosing Stop is a failed action, and the next step ends the episode in error.
        may_choose_speech: Text and Navigation compete with the 17 actions, and fail if chosen.
        padded_loss: The action loss leaves Stop out, and is divided by the padded batch's size.
    """

    pads_unknown_words: bool = False
    cannot_stop: bool = False
    may_choose_speech: bool = False
    padded_loss: bool = False


RELEASED_QUIRKS = Quirks(True, True, True, True)


@dataclass(frozen=True)
class ImportedFeatures:
    """The visual features of an imported E.T., and the ResNet that is stored with it.

    Args:
        channels: Channels of the features, a quarter of the ResNet's.
        stem: Channels of the ResNet's first convolution.
        widths: Output channels of each of its stages. Empty if no ResNet was imported.
        depths: Bottleneck blocks in each stage.
    """

    channels: int
    stem: int = 0
    widths: tuple[int, ...] = ()
    depths: tuple[int, ...] = ()


@dataclass(frozen=True)
class ETConfig(Settings):
    """The Episodic Transformer's shape.

    Args:
        width: Width of the hidden state and of the feed-forward layers.
        heads: Attention heads.
        layers: Layers in each of the language and the joint encoder.
        visual_encoder: cnn is small and learned; resnet is a frozen pretrained ResNet-50.
        resnet_base: The ResNet's name on the Hugging Face hub, or a folder.
        frame_size: Side of a frame in pixels; a multiple of 32.
        cnn_channels: Output channels of the small encoder's three layers.
        stack_channels: Output channels of the two 1x1 convolutions on the visual features.
        dropout: Dropout in the transformer layers.
        attention_dropout: Dropout on attention weights; slow on a CPU.
        feature_dropout: Dropout on the visual features.
        dialogue_tokens: How much of the recorded dialogue's end is read.
        max_tokens: Room for that and kept pairs; the oldest pairs go when it is full.
        history_steps: How many steps of an instance's history are read.
        max_steps: Longest sequence of steps; when it is reached, only history_steps remain.
        positions: Size of the joint position table. Past it, the steps' positions slide down.
    """

    width: int = setting(128, least=1, most=LARGEST_SIZE)
    heads: int = setting(4, least=1)
    layers: int = setting(2, least=1, most=1000)
    visual_encoder: Literal["cnn", "resnet"] = "cnn"
    resnet_base: str = "microsoft/resnet-50"
    frame_size: int = setting(64, least=32, most=4096)
    cnn_channels: tuple[int, int, int] = setting((32, 48, 64), least=1, most=LARGEST_SIZE)
    stack_channels: tuple[int, int] = setting((64, 32), least=1, most=LARGEST_SIZE)
    dropout: float = setting(0.1, **SHARE)
    attention_dropout: float = setting(0.0, **SHARE)
    feature_dropout: float = setting(0.1, **SHARE)
    dialogue_tokens: int = setting(64, least=1)
    max_tokens: int = setting(128, least=1)
    history_steps: int = setting(16, least=1)
    max_steps: int = setting(80, least=1)
    positions: int = setting(1250, least=1, most=LARGEST_SIZE)
    quirks: Quirks = field(default_factory=Quirks)

    def __post_init__(self) -> None:
        super().__post_init__()
        rules = {
            "width is a multiple of 2 × heads": self.width % (2 * self.heads) == 0,
            "frame_size is a multiple of 32": self.frame_size % 32 == 0,
            "dialogue_tokens < max_tokens ≤ positions": (
                self.dialogue_tokens < self.max_tokens <= self.positions
            ),
            "history_steps < max_steps ≤ positions": (
                self.history_steps < self.max_steps <= self.positions
            ),
        }
        for rule, is_met in rules.items():
            if not is_met:
                raise ElbaError(f"Set actioner.model so that {rule}.")


@dataclass(frozen=True)
class ListeningConfig(Settings):
    """The listening E.T.'s shape.

    Args:
        width: Width of the hidden state.
        heads: Attention heads.
        layers: Transformer layers. Halfway up, it looks for the object that it needs.
        frame_size: Side of a frame in pixels; a multiple of 16.
        channels: Channels of the frame encoder.
        word_buckets: Rows of the table of hashed letter triples.
        history_events: How many utterances and interactions of the past it reads.
        window: How many of the episode's latest steps and answers it attends to.
        dropout: The share of the past's words and events that training hides.
    """

    width: int = setting(160, least=4, most=LARGEST_SIZE)
    heads: int = setting(4, least=1)
    layers: int = setting(4, least=2, most=1000)
    frame_size: int = setting(64, least=16, most=4096)
    channels: int = setting(48, least=2, most=LARGEST_SIZE)
    word_buckets: int = setting(4096, least=1, most=2**24)
    history_events: int = setting(16, least=1, most=LARGEST_SIZE)
    window: int = setting(64, least=1, most=LARGEST_SIZE)
    dropout: float = setting(0.15, **SHARE)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.frame_size % 16 or self.width % self.heads:
            raise ElbaError(
                "Set actioner.listening so that frame_size is a multiple of 16, and width of heads."
            )


@dataclass(frozen=True)
class DaggerConfig(Settings):
    """The episodes that the listening E.T. learns from. Each epoch adds a round of them.

    Args:
        demonstrations: Episodes of the first round, in which the expert acts.
        episodes: Episodes of each later round, in which the learner acts and the expert labels.
            0 clones the demonstrations alone.
        synthetic_share: Share of episodes in the synthetic rooms, when training on real games.
        max_steps: Longest episode.
        hears: False trains the silent rival, which hears no answer and follows only the humans'
            plans.
    """

    demonstrations: int = setting(4000, least=1)
    episodes: int = setting(1300, least=0)
    synthetic_share: float = setting(0.08, **SHARE)
    max_steps: int = setting(64, least=1)
    hears: bool = True


_ET = (Need(lambda c: c.architecture == "et", "--actioner.architecture et"),)
_LISTENING = (Need(lambda c: c.architecture == "listening", "--actioner.architecture listening"),)


@dataclass(frozen=True)
class ActionerConfig(Settings):
    """The Actioner.

    Args:
        architecture: et is the paper's, cloned from the humans and shaped by `model`. listening
            hears answers as it goes; `listening` shapes it and `dagger` trains it.
        next_object_weight: Weight of an object loss on motion steps too, whose label is the
            object used next. The paper's E.T. has none.
        val_max_steps: Step limit of the validation rollouts.
    """

    architecture: Literal["et", "listening"] = "et"
    model: ETConfig = setting(ETConfig(), needs=_ET)
    listening: ListeningConfig = setting(ListeningConfig(), needs=_LISTENING)
    dagger: DaggerConfig = setting(DaggerConfig(), needs=_LISTENING)
    schedule: Schedule = field(default_factory=Schedule)
    next_object_weight: float = setting(0.0, least=0, needs=_ET)
    val_max_steps: int = setting(1000, least=1)


_A_T5 = Need(lambda c: c.architecture in ("t5", "tracking"), "a T5 as --planner.architecture")
_PROGRESS = Need(lambda c: c.architecture == "progress", "--planner.architecture progress")


@dataclass(frozen=True)
class ProgressConfig(Settings):
    """The progress Planner's shape.

    Args:
        width: Width of the hidden state.
        word_buckets: Rows of the table of hashed letter triples.
        dropout: Dropout; half as much drops whole words.
        members: Networks in the ensemble.
    """

    width: int = setting(160, least=4, most=LARGEST_SIZE)
    word_buckets: int = setting(2048, least=1, most=2**24)
    dropout: float = setting(0.3, **SHARE)
    members: int = setting(3, least=1, most=1000)


@dataclass(frozen=True)
class PlannerConfig(Settings):
    """The Planner.

    Args:
        architecture: t5 is the paper's, which reads the dialogue alone. tracking is a T5 that
            also reads what has been done and answered. `model` shapes both. progress is an
            ensemble of small GRUs that reads the same, and `progress` shapes it.
    """

    architecture: Literal["t5", "tracking", "progress"] = "t5"
    model: T5Config = setting(T5Config(), needs=(_A_T5,))
    progress: ProgressConfig = setting(ProgressConfig(), needs=(_PROGRESS,))
    schedule: Schedule = field(default_factory=Schedule)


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


@dataclass(frozen=True)
class PointerConfig(Settings):
    """The learned pointer.

    Args:
        frame_size: Side of the frames that it is shown, in pixels; a multiple of 16.
        channels: Channels at half that size. Each further halving has as many more.
    """

    frame_size: int = setting(96, least=16, most=4096)
    channels: int = setting(24, least=1, most=LARGEST_SIZE)
    schedule: Schedule = field(default_factory=Schedule)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.frame_size % 16:
            raise ElbaError("Set pointer.frame_size to a multiple of 16.")
