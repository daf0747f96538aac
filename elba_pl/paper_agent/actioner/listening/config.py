"""The listening E.T.'s settings."""

from dataclasses import dataclass

from elba_pl.storage.errors import ElbaError
from elba_pl.storage.settings import LARGEST_SIZE, SHARE, Settings, setting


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
