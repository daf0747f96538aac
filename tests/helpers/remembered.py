"""A `Memory` that is filled in directly, with no room and no views."""

import numpy as np

from elba_pl.contracts.observation import VisibleObject
from elba_pl.contracts.timeline import NO_FRAMES, Briefing
from elba_pl.goal_agent.memory.memory import Memory


def briefing(*past, dialogue=()):
    """`past` is actions, each alone or with its object class."""
    steps = [(each, None) if isinstance(each, str) else each for each in past]
    actions, targets = zip(*steps, strict=True) if steps else ((), ())
    return Briefing("test", dialogue, actions, NO_FRAMES, targets=targets)


class Remembered(Memory):
    def __init__(self, *past):
        super().__init__(briefing(*past))

    def met(self, kind, z=1.0, y=1.0, size=0.2, **state):
        """Return a new instance: a cube straight ahead, with its foot at `y`, seen twice."""
        instance = self.objects.add(VisibleObject(kind, **state))
        foot = np.array((-size / 2, y, z - size / 2))
        self.objects.box(instance)[:] = self.objects.box(instance, True)[:] = foot, foot + size
        instance.sightings = 2
        return instance
