"""The codes of object classes, in an `Observation`'s masks and in the networks' tables."""

from elba_pl.teach.lexicon import OBJECT_CLASSES

CLASS_INDEX = {name: index for index, name in enumerate(OBJECT_CLASSES)}
POINTED = 128  # added to the class index on the instance that the pointer would click
