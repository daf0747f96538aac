"""What `Twin-v0` shows of the room: the frame and, if granted, masks and depth."""

import numpy as np
from gymnasium import Space, spaces

from elba_pl.contracts.observation import NO_INSTANCE, Observation
from elba_pl.env.slots import Fields
from elba_pl.teach.files import MAX_METRES, MAX_OBJECTS
from elba_pl.teach.lexicon import CLASS_INDEX, OBJECT_CLASSES, uncut_type


def image_spaces(size: int, masks: bool, depth: bool) -> dict[str, Space[np.ndarray]]:
    shape = size, size
    found: dict[str, Space[np.ndarray]] = {"frame": spaces.Box(0, 255, (*shape, 3), np.uint8)}
    if masks:
        found["masks"] = spaces.Box(0, len(OBJECT_CLASSES) - 1, shape, np.uint8)
        found["instances"] = spaces.Box(NO_INSTANCE, MAX_OBJECTS, shape, np.int16)
    if depth:
        found["depth"] = spaces.Box(0, MAX_METRES, shape, np.float32)
    return found


def images_of(view: Observation, masks: bool, depth: bool) -> Fields:
    """Return a view's arrays, as `image_spaces` lists them. Masks and depth need its percept."""
    images: Fields = {"frame": view.frame}
    if view.percept and masks:
        names = (uncut_type(o.object_type).removesuffix("Basin") for o in view.percept.objects)
        # NO_INSTANCE indexes the last.
        classes = np.array([*(CLASS_INDEX.get(name, 0) for name in names), 0], np.uint8)
        images["masks"] = classes.take(view.percept.instances)
        images["instances"] = view.percept.instances
    if view.percept and depth:
        images["depth"] = view.percept.depth.clip(0, MAX_METRES)
    return images
