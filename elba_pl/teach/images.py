"""TEACh's image folders: the Driver's view before each event of a game."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from elba_pl.storage.errors import ElbaError

END = "end"  # in place of a time: the view after a game's last event

_REMEDY = "Fetch the images with `elba data download --archives images`, or unpack them again."


def frame_name(time_start: float | str) -> str:
    return f"driver.frame.{time_start}.jpeg"


def resized(frame: NDArray[np.uint8] | Image.Image, size: int) -> NDArray[np.uint8]:
    """With Pillow's bilinear filter, which the released E.T.'s features were made with."""
    image = frame if isinstance(frame, Image.Image) else Image.fromarray(frame)
    return np.array(image.convert("RGB").resize((size, size), Image.Resampling.BILINEAR))


def require_frames(paths: Iterable[Path]) -> None:
    """TEACh skips a missing frame, which shifts every later one against its action."""
    if missing := [path for path in paths if not path.is_file()]:
        others = f", as are {len(missing) - 1} more" if len(missing) > 1 else ""
        raise ElbaError(f"{missing[0]}: the frame is missing{others}. {_REMEDY}")


def read_frames(paths: list[Path], size: int) -> NDArray[np.uint8]:
    """(frames, size, size, 3)."""
    require_frames(paths)
    frames = np.empty((len(paths), size, size, 3), np.uint8)
    for row, path in enumerate(paths):
        try:
            with Image.open(path) as image:
                frames[row] = resized(image, size)
        except OSError as error:
            raise ElbaError(f"{path}: {error}. {_REMEDY}") from error
    return frames
