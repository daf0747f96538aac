"""What the Commander sees in the room: states, counts, and the instance that the goal needs."""

import math
from collections.abc import Sequence

from elba_pl.contracts.goals import ALL, Condition, Target
from elba_pl.oracle.answerers.goal import queries as q
from elba_pl.oracle.answerers.goal.queries import ANY_NUMBER, ANYTHING, Need, Reply, Trait
from elba_pl.oracle.answerers.goal.scene import CommanderScene, task_hints
from elba_pl.oracle.answerers.goal.truth import (
    count_of,
    in_working_order,
    is_kind,
    matching,
    subject_of,
    yes_or_no,
)
from elba_pl.oracle.answerers.scene import angle_to, container_of, distance_to
from elba_pl.sim.twin.box import Box
from elba_pl.teach.lexicon import classes_of, uncut_type
from elba_pl.teach.objects import SceneObject, index_by_id, is_a, is_piece, parent_ids

# A state holds if any of these properties is true, or for its opposite if none is.
_PROPERTIES = {
    "taken": ("simbotPickedUp", "isPickedUp"), "held": ("isPickedUp",), "dirty": ("isDirty",),
    "cooked": ("isCooked", "simbotIsCooked", "simbotIsBoiled"), "boiled": ("simbotIsBoiled",),
    "coffee": ("simbotIsFilledWithCoffee",), "full": ("isFilledWithLiquid",),
    "on": ("isToggled",), "open": ("isOpen",),
}  # fmt: skip
_OPPOSITES = {"clean": "dirty", "empty": "full", "off": "on", "closed": "open"}


class Room:
    """A scene, seen by someone who knows what is still to be done in it.

    Args:
        scene: The room as it is now, and what is open of the goal.
        traits: Of a class that these speak of, it sees only the instances that they pick out.
    """

    def __init__(self, scene: CommanderScene, traits: Sequence[Trait] = ()) -> None:
        self._scene, self._unmet = scene, in_working_order(map(subject_of, scene.unmet))
        self._index, self._hidden = index_by_id(scene.objects), set[str]()
        for trait in traits:
            if found := self._instances(trait.object) or self._instances(uncut_type(trait.object)):
                picked = self._picked(trait, found)
                self._hidden |= {obj["objectId"] for obj in found if obj not in picked}

    def reply(self, query: q.Observe | q.Choose | q.HowMany) -> Reply:
        """Return the true answer to a question about the room."""
        if isinstance(query, q.HowMany):
            found = self._instances(query.claim.object)
            count = sum(self._is_so(obj, query.claim) != query.is_denied for obj in found)
            return Reply("number", number=count)
        if isinstance(query, q.Choose):
            replies = [self.reply(o) for o in query.options if isinstance(o, q.Observe)]
            if Reply("yes") in replies:
                return Reply("choice", number=replies.index(Reply("yes")))
            return Reply("neither" if Reply("no") in replies else "absent")
        claims = [(c, True) for c in query.claims] + [(c, False) for c in query.denied]
        if query.scope != "any" and not all(self._instances(c.object) for c, _ in claims):
            return Reply("absent")
        return yes_or_no(all(self._is_seen(claim, is_so, query.scope) for claim, is_so in claims))

    def needed(self, name: str | None) -> SceneObject | None:
        """Return the instance that the goal needs, or else the nearest. None if there is none."""
        if name is None:
            return self._needed_next()
        found = self._instances(name) or self._instances(uncut_type(name))  # not yet cut
        for need in self._unmet:
            if own := [obj for obj in found if self._is_waiting(obj, need)]:
                return self._nearest(own)
            if places := [obj for obj in found if is_kind(obj["objectType"], need.place)]:
                return self._best_place(need, places)
        return self._nearest([obj for obj in found if obj["objectType"] == name] or found)

    def lacking(self, claim: Target) -> int:
        """Return how many instances fall short of a claim. If it names no change, all count."""
        found = self._instances(claim.object) or self._instances(uncut_type(claim.object))
        return sum(not (claim.conditions() and self._is_so(obj, claim)) for obj in found)

    def remaining(self, claim: Target) -> int:
        """Return for how many objects the goal still wants a claim."""
        meant, left = self._instances(claim.object), []
        for each in matching(claim, self._scene.unmet, with_pieces=True):
            found = self._instances(each.object)
            shared = (n for n in self._unmet if each.place and n.place == each.place)
            need = next((n for n in shared if n.number == ALL), each)  # it may want them together
            waiting = [obj for obj in found if self._is_waiting(obj, need)]
            if each.number == ALL:
                number = sum(obj in meant for obj in waiting)
            else:  # a part of a hint may be met, but an open condition is not
                number = max(each.number - len(found) + len(waiting), int(each in self._unmet))
            left += [each._replace(number=number)] * bool(number)
        return count_of(claim, left)

    def stray(self, needs: Sequence[Need]) -> Condition | None:
        """Return where one object lies that remains of a need for all those of a kind."""
        if not needs or (need := needs[-1]).number != ALL:
            return None
        obj = self._nearest([o for o in self._instances(need.object) if self._is_waiting(o, need)])
        if obj is None or obj["isPickedUp"]:
            return None
        place = container_of(obj, self._scene.objects)
        return Condition(obj["objectType"], "in", place) if place else None

    def _picked(self, trait: Trait, found: list[SceneObject]) -> list[SceneObject]:
        if trait.kind == "other":
            return self._others(trait.object, found)
        if trait.kind == "at":
            return [o for o in found if self._is_so(o, Target(trait.object, (), trait.landmark))]
        if trait.kind == "near":
            marks = [Box.of(each).centre for each in self._instances(trait.landmark or "")]
            gaps = [min((math.dist(m, Box.of(o).centre) for m in marks), default=0) for o in found]
            return [found[gaps.index(min(gaps))]] * bool(marks)
        if trait.kind in ("left", "right"):
            angles = [angle_to(Box.of(obj), self._scene.pose) for obj in found]
            return [found[angles.index(min(angles) if trait.kind == "left" else max(angles))]]
        return [obj for obj in found if _has_state(obj, trait.kind)]

    def _others(self, name: str, found: list[SceneObject]) -> list[SceneObject]:
        """Leave out those that were dealt with, or if none was, the one that is usually meant."""
        waiting = [o for o in found if any(self._is_waiting(o, need) for need in self._unmet)]
        taken = [obj for obj in found if _has_state(obj, "taken")]
        dealt = [obj for obj in taken if obj["isPickedUp"] or obj not in waiting]
        hints = task_hints(task) if (task := self._scene.goal.task) else ()
        wants_all = any(each.number == ALL and is_kind(name, each.object) for each in hints)
        rest = waiting if dealt and wants_all else found
        return [obj for obj in rest if obj not in dealt and (dealt or obj != self.needed(name))]

    def _needed_next(self) -> SceneObject | None:
        if not self._unmet:
            return None
        need = self._unmet[0]
        obj = self.needed(need.object)
        return self.needed(need.place) if obj and obj["isPickedUp"] and need.place else obj

    def _instances(self, name: str) -> list[SceneObject]:
        """Return the objects that a name can mean, slices included. A cut whole is gone."""
        return [
            obj
            for obj in self._index.values()
            if not (obj["isSliced"] or obj["objectType"].endswith("Basin"))
            and obj["objectId"] not in self._hidden
            and name in (ANYTHING, *classes_of(kind := obj["objectType"]), uncut_type(kind))
        ]

    def _nearest(self, objects: Sequence[SceneObject]) -> SceneObject | None:
        return min(objects, key=lambda obj: distance_to(obj, self._scene.pose), default=None)

    def _best_place(self, need: Need, places: Sequence[SceneObject]) -> SceneObject | None:
        """Return the receptacle that already holds the most of what belongs in it."""
        is_dish = isinstance(need, Target) and is_piece(need.object)
        held = [
            parent
            for obj in self._instances(ANYTHING if is_dish else need.object)
            if not is_dish or is_piece(obj["objectType"])
            for parent in parent_ids(obj, self._index)
        ]
        most = max(held.count(place["objectId"]) for place in places)
        return self._nearest([p for p in places if held.count(p["objectId"]) == most])

    def _is_waiting(self, obj: SceneObject, need: Need) -> bool:
        """Return whether an object is of the kind that a need is about, and falls short of it."""
        if not is_a(obj["objectType"], need.object):
            return False
        if isinstance(need, Target) and need.place and need.is_together and need.number == ALL:
            places = self._instances(need.place)
            best = self._best_place(need, places) if places else None
            return best is None or best["objectId"] not in parent_ids(obj, self._index)
        return not self._is_so(obj, need if isinstance(need, Target) else need.target())

    def _is_seen(self, claim: Target, is_so: bool, scope: str) -> bool:
        found = self._instances(claim.object)
        if claim.number not in (ANY_NUMBER, ALL):
            return sum(self._is_so(obj, claim) for obj in found) == claim.number
        is_of_one = scope == "the" and not (claim.place or {"held", "sliced"} & {*claim.states})
        if is_of_one and found and claim.object != ANYTHING and (obj := self.needed(claim.object)):
            found = [obj]
        return (all if scope == "all" else any)(self._is_so(o, claim) == is_so for o in found)

    def _is_so(self, obj: SceneObject, claim: Target) -> bool:
        if claim.place:
            parents = [self._index[p] for p in parent_ids(obj, self._index) if p in self._index]
            if obj["isPickedUp"] or not any(is_a(p["objectType"], claim.place) for p in parents):
                return False
        return all(_has_state(obj, state) for state in claim.states)


def _has_state(obj: SceneObject, state: str) -> bool:
    if state == "sliced":
        return is_piece(obj["objectType"])
    if state == "water":
        return _has_state(obj, "full") and not _has_state(obj, "coffee")
    if state in _OPPOSITES:
        return not _has_state(obj, _OPPOSITES[state])
    return any(obj.get(name) for name in _PROPERTIES[state])
