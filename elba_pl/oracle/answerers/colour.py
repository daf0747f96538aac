"""An object's colour: by the paper's HSV ranges (Appendix D), or by a rule that resists shade."""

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
_STEADY_HUE_LIMITS = _HUE_LIMITS | {"yellow": 60}  # lettuce lies at 60-72°
_TINT = 0.25  # the saturation that warm lamps give to white and steel
_NOISE = 0.04  # chroma below which a dark pixel's hue is rounding
_VIVID = 0.75  # saturation from which brown is orange
_BEST_LIT = 0.9  # a quantile, since the very brightest pixels are glints
_BLACK, _WHITE = 0.27, 0.55  # values of the best-lit pixels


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


def steady_colour_name(pixels: Frames) -> str:
    """Name the colour of (n, 3) RGB pixels, so that shade seldom changes the name.

    Shade scales the three channels alike, so pixels vote by hue and saturation alone. Only black,
    gray and white need brightness, which is read where the light is best. White that is wholly in
    deep shade has the pixels of gray, and is still called gray.
    """
    hue, saturation, value = np.asarray(Image.fromarray(pixels[None]).convert("HSV"))[0].T / 255
    is_neutral = (saturation < _TINT) | (saturation * value < _NOISE)
    if is_neutral.mean() > 0.5:
        lit = np.quantile(value[is_neutral], _BEST_LIT)
        return "black" if lit < _BLACK else "gray" if lit < _WHITE else "white"
    limits = _STEADY_HUE_LIMITS
    names = np.array([*limits, "red"])[np.digitize(hue * 360, list(limits.values()))]
    names[(names == "orange") & (saturation < _VIVID)] = "brown"
    found, votes = np.unique(names[~is_neutral], return_counts=True)
    return str(found[votes.argmax()])
