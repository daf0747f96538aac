"""The stream Actioner's settings."""

from dataclasses import dataclass

from elba_pl.storage.errors import ElbaError
from elba_pl.storage.settings import LARGEST_SIZE, SHARE, Settings, setting


@dataclass(frozen=True)
class StreamConfig(Settings):
    """The stream Actioner's shape.

    Args:
        width: Width of the hidden state.
        frame_size: Side of a frame in pixels; a multiple of 16.
        cnn_channels: Output channels of the frame encoder's three layers.
        word_buckets: Rows of the table of hashed letter triples.
        history_lines: How many of the last utterances and interactions open the stream.
    """

    width: int = setting(192, least=4, most=LARGEST_SIZE)
    frame_size: int = setting(64, least=16, most=4096)
    cnn_channels: tuple[int, int, int] = setting((16, 32, 48), least=1, most=LARGEST_SIZE)
    word_buckets: int = setting(2048, least=1, most=2**24)
    history_lines: int = setting(6, least=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.frame_size % 16 or self.width % 4:
            raise ElbaError(
                "Set actioner.stream so that frame_size is a multiple of 16, and width of 4."
            )


@dataclass(frozen=True)
class DaggerConfig(Settings):
    """The episodes that the stream Actioner learns from. Each epoch adds a round of them.

    Args:
        demonstrations: Episodes of the first round, in which the expert acts.
        episodes: Episodes of each later round, in which the learner acts and the expert labels.
            0 clones the demonstrations alone.
        synthetic_share: Share of episodes in the synthetic rooms, when training on real games.
        max_steps: Longest episode.
    """

    demonstrations: int = setting(2200, least=1)
    episodes: int = setting(900, least=0)
    synthetic_share: float = setting(0.08, **SHARE)
    max_steps: int = setting(80, least=1)
