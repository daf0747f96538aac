"""Views that carry the pointer's masks as a fourth channel, for agents that ask for them."""

import numpy as np

from elba_pl.contracts.timeline import Frames
from elba_pl.teach.lexicon import OBJECT_CLASSES

CLASS_INDEX = {name: index for index, name in enumerate(OBJECT_CLASSES)}
POINTED = 128  # added to the class index on the instance that the pointer would click


def shows(view: Frames, object_class: str) -> bool:
    return bool(np.any(view[..., 3] == CLASS_INDEX[object_class] + POINTED))
