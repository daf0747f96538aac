"""An invented kitchen, and a `GoalFollower` that plays in it with no engine between."""

import random

from elba_pl.contracts.timeline import NO_FRAMES, Briefing
from elba_pl.corpus.synthetic.rooms import invent_room, make_object
from elba_pl.goal_agent.config import ActingConfig
from elba_pl.goal_agent.planning.follower import GoalFollower
from elba_pl.oracle.pointer import true_percept
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.backend import Twin
from elba_pl.sim.twin.box import Box
from elba_pl.sim.twin.floor import RoomFacts
from elba_pl.teach.lexicon import classes_of


class Kitchen:
    """`arrange` is handed the objects, to change them before the twin is built."""

    def __init__(self, seed=0, arrange=None, noise=None, **settings):
        rng = random.Random(seed)
        room = invent_room("Test", "kitchen", rng)
        state = room.initial_state(rng)
        if arrange:
            arrange(state.objects)
        for obj in state.objects:
            obj["simbotObjectClass"] = list(classes_of(obj["objectType"]))
        self.twin = Twin(state, RoomFacts(burner_of_knob=room.burner_of_knob))
        self.driver, self.noise = Driver(self.twin), noise
        self.follower = GoalFollower(Briefing("test", (), (), NO_FRAMES), ActingConfig(**settings))
        self.log = []  # move, its object's id, whether it worked, and whether the agent thinks so
        self.look()

    def look(self):
        percept = true_percept(self.twin)
        self.follower.memory.observe(
            self.noise(percept, ("test", len(self.log))) if self.noise else percept
        )

    def take(self, move):
        worked = self.driver.step(move.action, move.point)
        self.look()
        self.log.append((move, self.driver.last_target, worked, self.follower.memory.worked))

    def pursue(self, goal, steps=1000, **limits):
        self.follower.pursue(goal, **limits)
        for _ in range(steps):
            if (move := self.follower.move()) is None:
                break
            self.take(move)
        return self

    def all(self, kind):
        return [obj for obj in self.twin.objects if obj["objectType"] == kind]

    def done(self, action):
        """The ids of the objects on which an action worked."""
        return [target for move, target, worked, _ in self.log if worked and move.action == action]


def first(objects, kind):
    return next(obj for obj in objects if obj["objectType"] == kind)


def move_into(objects, kind, holder_kind, height, offset=0.0):
    """Stand the first object of a type in the middle of a holder, at a height."""
    old, holder = first(objects, kind), first(objects, holder_kind)
    (x, _, z), size = Box.of(holder).centre, Box.of(old).size
    new = make_object(kind, Box.around((x + offset, height + size[1] / 2, z), size), holder)
    objects[objects.index(old)] = new
    return new
