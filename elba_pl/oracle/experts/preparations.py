"""What has to happen before an interaction can: free the hand, open a door, clear the way."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from elba_pl.sim.twin.backend import Twin
from elba_pl.sim.twin.box import Box
from elba_pl.sim.twin.placing import contents
from elba_pl.sim.twin.room import SURFACES
from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import SHUT_AWAY
from elba_pl.teach.objects import SceneObject, index_by_id, xyz

_NEARBY = 3  # things tried, for each way of clearing a path


class Use(NamedTuple):
    """A sub-goal: an interaction with one object. Getting there is implied."""

    action: Action
    target: str  # an id; for Place and Pour, the destination
    held: str | None = None  # for Place, Pour and Slice, the id of what must be in the hand


class Ease(NamedTuple):
    """How comfortable a click must be."""

    reach: float  # metres
    margin: float  # of the screen, kept free around it


def preparations(use: Use, twin: Twin) -> list[Use]:
    """What has to happen next for `use`, which may be itself. Any one of the list will do."""
    index, hand = index_by_id(twin.objects), twin.held
    target = index[use.target]
    wanted = use.target if use.action == Action.PICKUP else use.held
    if wanted and hand and hand["objectId"] != wanted:
        surfaces = [o for o in twin.objects if o["objectType"] in SURFACES]
        places = nearest(surfaces, twin.camera.origin.tolist())
        places += [o for o in twin.objects if o["objectType"] == "Floor"]
        return [Use(Action.PLACE, place["objectId"], hand["objectId"]) for place in places]
    if use.held and not hand:
        return preparations(Use(Action.PICKUP, use.held), twin)
    if target["objectType"] == "Microwave":
        if use.action == Action.OPEN and target["isToggled"]:
            return [Use(Action.TOGGLE_OFF, use.target)]
        if use.action == Action.TOGGLE_ON and target["isOpen"]:
            return [Use(Action.CLOSE, use.target)]
    holders = [index[p] for p in target["parentReceptacles"] or () if p in index]
    hiding = [
        h for h in holders if target["pickupable"] and Box.of(h).contains(Box.of(target).centre)
    ]
    for holder in (*hiding, *([target] if use.action == Action.PLACE else ())):
        if holder["objectType"] in SHUT_AWAY and not holder["isOpen"]:
            return preparations(Use(Action.OPEN, holder["objectId"]), twin)
    return [use]


def remedies(use: Use, twin: Twin) -> Iterator[Use]:
    """For an object that no pose shows: shut a door that is in the way, or lift what covers it."""
    target = index_by_id(twin.objects)[use.target]
    place, others = xyz(target["position"]), [o for o in twin.objects if o is not target]
    holders = target["parentReceptacles"] or ()
    doors = [o for o in others if o["objectType"] in SHUT_AWAY and o["isOpen"]]
    doors = [door for door in doors if door["objectId"] not in holders]
    for door in (*nearest(doors, place), *nearest(doors, twin.camera.origin.tolist())):
        yield Use(Action.CLOSE, door["objectId"])
    if not twin.held:
        loose = [o for o in others if o["pickupable"] and not o["isSliced"]]
        for thing in nearest(loose, place):
            if Box.of(thing).ground_distance(*place[::2]) < 0.25:
                yield Use(Action.PICKUP, thing["objectId"])


def clutter(receptacle: SceneObject, twin: Twin) -> list[Use]:
    """Lifts that make room in a small receptacle. What the task may want there stays."""
    if receptacle["objectType"] in (*SURFACES, "Floor") or not twin.held:
        return []
    return [
        Use(Action.PICKUP, obj["objectId"])
        for obj in contents(receptacle, twin.objects)
        if not obj.get("simbotLastParentReceptacle")
        and obj["objectType"] != twin.held["objectType"]
    ]


def nearest(objects: list[SceneObject], place: Sequence[float]) -> list[SceneObject]:
    def distance(obj: SceneObject) -> float:
        box = Box.of(obj)
        return box.ground_distance(place[0], place[2]) + 0.2 * abs(box.centre[1] - place[1])

    return sorted(objects, key=distance)[:_NEARBY]
