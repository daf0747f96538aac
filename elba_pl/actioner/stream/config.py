"""The stream Actioner's settings."""

from dataclasses import dataclass

from elba_pl.storage.errors import ElbaError


@dataclass(frozen=True)
class StreamConfig:
    """The stream Actioner's shape.

    Args:
        width: Width of the hidden state.
        frame_size: Side of a frame in pixels; a multiple of 16.
        cnn_channels: Output channels of the frame encoder's three layers.
        word_buckets: Rows of the table of hashed letter triples.
        history_lines: How many of the last utterances and interactions open the stream.
    """

    width: int = 192
    frame_size: int = 64
    cnn_channels: tuple[int, int, int] = (16, 32, 48)
    word_buckets: int = 2048
    history_lines: int = 6

    def __post_init__(self) -> None:
        if self.frame_size % 16 or self.width % 4 or self.history_lines < 1:
            raise ElbaError(
                "Set actioner.stream so that frame_size is a multiple of 16, width of 4, and "
                "history_lines is 1 or more."
            )


@dataclass(frozen=True)
class DaggerConfig:
    """The episodes that the stream Actioner learns from. Each epoch adds a round of them.

    Args:
        demonstrations: Episodes of the first round, in which the expert acts.
        episodes: Episodes of each later round, in which the learner acts and the expert labels.
            0 clones the demonstrations alone.
        synthetic_share: Share of episodes in the synthetic rooms, when training on real games.
        max_steps: Longest episode.
    """

    demonstrations: int = 2200
    episodes: int = 900
    synthetic_share: float = 0.08
    max_steps: int = 80
