"""An object's colour: the HSV range that covers most of its pixels (Appendix D)."""

import numpy as np
from PIL import Image

from elba_pl.contracts.timeline import Frames

_HUE_LIMITS = {
    "red": 15,
    "orange": 42,
    "yellow": 68,
    "green": 165,
    "blue": 255,
    "purple": 295,
    "pink": 345,
}


def colour_name(pixels: Frames) -> str:
    """Name the colour of (n, 3) RGB pixels. As in the paper, shade can change the name."""
    hue, saturation, value = np.asarray(Image.fromarray(pixels[None]).convert("HSV"))[0].T / 255
    ranges = [
        ("black", value < 0.2),
        ("white", (saturation < 0.2) & (value > 0.7)),
        ("gray", saturation < 0.2),
        ("brown", (hue * 360 >= 15) & (hue * 360 < 48) & (value < 0.6)),
        *((name, hue * 360 < limit) for name, limit in _HUE_LIMITS.items()),
    ]
    first_match = np.select(
        [covered for _, covered in ranges], range(len(ranges)), default=4
    )  # red
    return ranges[int(np.bincount(first_match).argmax())][0]
