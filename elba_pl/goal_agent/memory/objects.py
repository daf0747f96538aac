"""The objects that the agent has seen. Perception gives no ids, so position tells them apart."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.observation import Percept, VisibleObject
from elba_pl.goal_agent.memory.geometry import Detections, Floats
from elba_pl.storage.compiling import compiled
from elba_pl.teach.lexicon import SHUT_AWAY
from elba_pl.teach.objects import DISHES, PICKUPABLE, RECEPTACLES, SURFACES, is_a, is_piece

# How objects of a type are told apart: loose ones by distance; slices likewise, but they touch;
# doors and knobs stand edge to edge; other furniture shows a different part in each view.
LOOSE, PIECE, TILED, WIDE = range(4)
PLACED, VAGUE, AWAY = range(3)  # where it was seen; near where it was put; in the hand or gone
ANCHORS = 8  # kept for each object
NEW = -1

# Metres between two boxes of one object, at most, beyond the blur of depth.
_PIECE_GAP, _LOOSE_GAP, _WIDE_GAP, _DOOR_GAP = 0.04, 0.1, 0.2, 0.12
_VAGUE_GAP = 1.2  # metres from a click, within which what was put down lands
_BLUR = 0.02  # metres, and as much again for each metre of range
# What a match costs, in metres between middles.
_GAP_COST, _OUTSIDE_COST = 3, 5  # for a metre between the boxes, and outside a tile's box
_VAGUE_COST = 10  # so that an object with a known place is matched first
_DOOR_COST = 0.6  # if a door is not open or shut as it was
_WIDE_OFFSET_SHARE = 0.1  # the middle of what shows of furniture moves with the view
_GOOD_VIEW = 0.7  # of the pixels that gave a loose object's box: such a view replaces it

_TILED_TYPES = frozenset({"Cabinet", "Drawer", "Shelf", "StoveBurner", "StoveKnob"})
_MOST_FAILURES = 2  # of skills on an instance, after which it is given up
_MARGIN = 0.03  # metres by which a box may be too small, as only part of a thing shows
_HOVER = 0.06  # metres above a receptacle's box at which a thing on it may seem to begin
_ROW = np.dtype(
    [
        ("kind", np.int32),
        ("pixels", np.int32),  # of the view that gave its box
        ("boxes", np.float32, (2, 2, 3)),
        ("anchors", np.float32, (ANCHORS, 6)),
        ("rule", np.int8),
        ("status", np.int8),
        ("is_open", np.bool_),
    ],
    align=True,
)


@dataclass(eq=False)
class Instance:
    """One object.

    Attributes:
        number: Its place in the order in which the agent met the objects.
        state: As it was last seen.
        sightings: Views in which it was seen.
        holder: What the agent put it in or on, or the container in which it was found.
        was_put: Whether the agent put it where it is.
        done: What the agent has done to it that does not show: `taken`, `water`, `empty`, `boiled`.
        searches: For a container, how often the agent has looked into it.
        failures: How many skills have failed on it.
        refuses: For a receptacle, the types for which it had no room.
        vain_clicks: The points on it that were clicked in vain, since a click last worked.
    """

    number: int
    state: VisibleObject
    sightings: int = 0
    holder: "Instance | None" = None
    was_put: bool = False
    done: set[str] = field(default_factory=set)
    searches: int = 0
    failures: int = 0
    refuses: set[str] = field(default_factory=set)
    vain_clicks: list[Floats] = field(default_factory=list)
    kind: str = field(init=False)

    def __post_init__(self) -> None:
        self.kind = self.state.object_type

    @property
    def is_usable(self) -> bool:
        """Whether it is whole, and still worth trying."""
        return self.failures < _MOST_FAILURES and "sliced" not in self.done

    @property
    def is_confirmed(self) -> bool:
        """Whether it was seen twice. One sighting may be a mistake."""
        return self.sightings > 1

    @property
    def is_inside(self) -> bool:
        """Whether it lies directly in a cabinet, a fridge or the like."""
        return self.holder is not None and self.holder.kind in SHUT_AWAY

    def __repr__(self) -> str:
        return f"{self.kind} {self.number}"


class ObjectMemory:
    """Every instance met so far.

    Attributes:
        in_view: For each instance in the latest view, its index in that percept.
    """

    def __init__(self) -> None:
        self.in_view: dict[Instance, int] = {}
        self._instances: list[Instance] = []
        self._by_kind: dict[str, list[Instance]] = {}
        # By what `of` was asked: how many types had been met then, and those that fit.
        self._matches: dict[tuple[str, ...], tuple[int, list[str]]] = {}
        self._codes: dict[str, int] = {}
        self._rows = np.zeros(128, _ROW)  # doubled whenever it is full

    def __len__(self) -> int:
        """Count the instances ever met. It rises with each new one."""
        return len(self._instances)

    def of(self, *wanted: str) -> list[Instance]:
        """Return the instances of these types or classes, as far as they are thought to exist."""
        known, kinds = self._matches.get(wanted, (0, []))
        if known != len(self._by_kind):
            kinds = [kind for kind in self._by_kind if any(is_a(kind, name) for name in wanted)]
            self._matches[wanted] = len(self._by_kind), kinds
        return [each for kind in kinds for each in self._by_kind[kind]]

    def __iter__(self) -> Iterator[Instance]:
        return (each for instances in self._by_kind.values() for each in instances)

    def exists(self, instance: Instance) -> bool:
        """Return False for what was cut up, or proved not to be there."""
        return instance in self._by_kind[instance.kind]

    def box(self, instance: Instance, with_door: bool = False) -> Floats:
        """Return the low and high corner, (2, 3), of all that was seen of it."""
        box: Floats = self._rows["boxes"][instance.number, int(with_door)]
        return box

    def middle(self, instance: Instance) -> Floats:
        """Return the middle of its box."""
        low, high = self.box(instance)
        return (low + high) / 2

    def apart(self, one: Instance, other: Instance) -> float:
        """Return the metres between the middles of two instances."""
        return float(np.linalg.norm(self.middle(one) - self.middle(other)))

    def anchors(self, instance: Instance) -> Floats:
        """Return (n, 6): points on it, each with the place that it was seen from."""
        anchors: Floats = self._rows["anchors"][instance.number]
        return anchors[~np.isnan(anchors[:, 0])]

    def update(self, percept: Percept, detections: Detections, eye: Floats) -> None:
        """Match a view's objects to those remembered, and add the new ones."""
        seen, rows = percept.objects, self._rows[: len(self)]
        kinds = np.array(
            [-1 if each.is_held else self._code(each.object_type) for each in seen], np.int32
        )
        are_open = np.array([each.is_open for each in seen], np.bool_)
        known = (rows["kind"], rows["is_open"], rows["boxes"][:, 0], rows["rule"], rows["status"])
        matches = _associate(kinds, are_open, detections.boxes, detections.ranges, *known)
        self.in_view, found = {}, []
        for index, (state, number) in enumerate(zip(seen, matches.tolist(), strict=True)):
            if state.is_held or not detections.pixels[index]:
                continue
            if number == NEW:
                found.append(self.add(state))
                number = matches[index] = found[-1].number
            instance = self._instances[number]
            if instance.state.is_open != state.is_open:
                self._rows["is_open"][number] = state.is_open
            instance.state, self.in_view[instance] = state, index
            instance.sightings += 1
        rows = self._rows
        measured = (detections.boxes, detections.pixels, detections.anchors, eye)
        kept = (rows["boxes"], rows["pixels"], rows["anchors"], rows["rule"], rows["status"])
        _absorb(matches, are_open, *measured, *kept)
        for instance in found:
            if instance.kind in PICKUPABLE:
                instance.holder = self._open_container_of(instance)

    def add(self, state: VisibleObject) -> Instance:
        """Return a new instance, which has no place yet."""
        instance = Instance(len(self), state)
        if len(self) == len(self._rows):
            self._rows = np.concatenate([self._rows, np.zeros_like(self._rows)])
        row = self._rows[instance.number]
        row["kind"], row["rule"] = self._code(instance.kind), _rule(instance.kind)
        row["is_open"], row["anchors"] = state.is_open, np.nan
        self._instances.append(instance)
        self._by_kind.setdefault(instance.kind, []).append(instance)
        return instance

    def expect_open(self, instance: Instance, is_open: bool) -> None:
        """Look for a door in this state in the next view, where its neighbours look the same."""
        self._rows["is_open"][instance.number] = is_open

    def lift(self, instance: Instance) -> None:
        """Note that it has left its place, for the hand."""
        self._rows["status"][instance.number] = AWAY

    def set_down(self, instance: Instance, point: Floats, eye: Floats) -> None:
        """Note that it is somewhere near a point. The next view of it tells where."""
        row = self._rows[instance.number]
        row["status"], row["boxes"], row["anchors"] = VAGUE, point, np.nan
        row["anchors"][0] = (*point, *eye)

    def forget(self, instance: Instance) -> None:
        """Drop an instance. If it is seen after all, it is met anew."""
        if self.exists(instance):
            self._rows["status"][instance.number] = AWAY
            self._by_kind[instance.kind].remove(instance)
            self.in_view.pop(instance, None)

    def lies_in(self, item: Instance, receptacle: Instance) -> bool:
        """Return whether an item is in or on a receptacle: it was put there, or is seen to be."""
        if item.holder is not None and (item.was_put or receptacle.kind in SHUT_AWAY):
            return item.holder is receptacle
        if AWAY in self._rows["status"][[item.number, receptacle.number]]:
            return False
        if receptacle.kind in SHUT_AWAY or item is receptacle:
            return False
        (low, high), (foot, top) = self.box(receptacle).tolist(), self.box(item).tolist()
        x, z = (foot[0] + top[0]) / 2, (foot[2] + top[2]) / 2
        if foot[1] < _HOVER and receptacle.kind in SURFACES:  # it stands underneath
            return False
        margin = 0.0 if receptacle.kind in DISHES else _MARGIN
        is_over = low[0] - margin < x < high[0] + margin and low[2] - margin < z < high[2] + margin
        return is_over and low[1] - _MARGIN < foot[1] < high[1] + _HOVER

    def contents(self, receptacle: Instance) -> list[Instance]:
        """Return the loose objects in or on a receptacle."""
        return [e for e in self if e.kind in PICKUPABLE and self.lies_in(e, receptacle)]

    def support(self, item: Instance) -> Instance | None:
        """Return the smallest receptacle that an item is in or on."""
        under = [e for e in self if e.kind in RECEPTACLES and self.lies_in(item, e)]
        return min(under, key=self.footprint, default=None)

    def footprint(self, instance: Instance) -> float:
        """Return the square metres that it was seen to cover."""
        low, high = self.box(instance).tolist()
        return float((high[0] - low[0]) * (high[2] - low[2]))

    def _open_container_of(self, item: Instance) -> Instance | None:
        middle = self.middle(item)

        def outside(container: Instance) -> float:
            low, high = self.box(container, with_door=True)
            return float(np.maximum(low - middle, middle - high).max())

        opened = [e for e in self.in_view if e.state.is_open and e.kind in SHUT_AWAY]
        return min((e for e in opened if outside(e) < _MARGIN), key=outside, default=None)

    def _code(self, kind: str) -> int:
        return self._codes.setdefault(kind, len(self._codes))


@cache
def _rule(kind: str) -> int:
    if kind in PICKUPABLE:
        return PIECE if is_piece(kind) else LOOSE
    return TILED if kind in _TILED_TYPES else WIDE


@compiled()
def _gap(a: Floats, b: Floats) -> float:
    """Metres between two boxes."""
    square = 0.0
    for axis in range(3):
        square += max(a[0, axis] - b[1, axis], b[0, axis] - a[1, axis], 0) ** 2
    return float(np.sqrt(square))


@compiled()
def _offset(a: Floats, b: Floats) -> float:
    """Metres between the middles of two boxes."""
    square = 0.0
    for axis in range(3):
        square += ((a[0, axis] + a[1, axis] - b[0, axis] - b[1, axis]) / 2) ** 2
    return float(np.sqrt(square))


@compiled()
def _outside(a: Floats, b: Floats) -> float:
    """Metres by which the middle of the first box lies outside the second."""
    most = 0.0
    for axis in range(3):
        middle = (a[0, axis] + a[1, axis]) / 2
        most = max(most, b[0, axis] - middle, middle - b[1, axis])
    return most


@compiled()
def _cost(
    seen: Floats, known: Floats, rule: int, status: int, far: float, is_open: bool, was_open: bool
) -> float:
    """How unlike a remembered object a detection of its type is; infinite if it is another."""
    gap, offset, blur = _gap(seen, known), _offset(seen, known), _BLUR + _BLUR * far
    if status == VAGUE:
        return _VAGUE_COST + offset if gap < _VAGUE_GAP else np.inf
    if rule == PIECE:
        return offset + _GAP_COST * gap if gap < _PIECE_GAP + blur else np.inf
    if rule == LOOSE:
        return offset + _GAP_COST * gap if gap < _LOOSE_GAP + blur else np.inf
    if rule == WIDE:
        return gap + _WIDE_OFFSET_SHARE * offset if gap < _WIDE_GAP + blur else np.inf
    if is_open or was_open:
        swung = _DOOR_COST * (is_open != was_open)
        return offset + gap + swung if gap < _DOOR_GAP + blur else np.inf
    outside = min(_outside(seen, known), _outside(known, seen))
    return offset + _OUTSIDE_COST * outside if outside < blur else np.inf


@compiled()
def _associate(
    kinds: NDArray[np.int32],
    are_open: NDArray[np.bool_],
    boxes: Floats,
    ranges: Floats,
    known_kinds: NDArray[np.int32],
    known_open: NDArray[np.bool_],
    known_boxes: Floats,
    rules: NDArray[np.int8],
    statuses: NDArray[np.int8],
) -> NDArray[np.int32]:
    """Return for each detection the index of the remembered object that it is, or `NEW`.

    The likeliest pairs go first, and no object is matched twice. A kind of -1 is never matched.
    """
    pairs = []
    for seen in range(len(kinds)):
        for known in range(len(known_kinds)):
            if kinds[seen] == known_kinds[known] and statuses[known] != AWAY:
                cost = _cost(
                    boxes[seen],
                    known_boxes[known],
                    rules[known],
                    statuses[known],
                    ranges[seen],
                    are_open[seen],
                    known_open[known],
                )
                if cost < np.inf:
                    pairs.append((cost, seen, known))
    pairs.sort()
    matches, is_used = np.full(len(kinds), NEW, np.int32), np.zeros(len(known_kinds), np.bool_)
    for _, seen, known in pairs:
        if matches[seen] == NEW and not is_used[known]:
            matches[seen], is_used[known] = known, True
    return matches


@compiled()
def _absorb(
    matches: NDArray[np.int32],
    are_open: NDArray[np.bool_],
    boxes: Floats,
    pixels: NDArray[np.int32],
    near_points: Floats,
    eye: Floats,
    known_boxes: Floats,
    known_pixels: NDArray[np.int32],
    anchors: Floats,
    rules: NDArray[np.int8],
    statuses: NDArray[np.int8],
) -> None:
    """Improve the remembered boxes and anchors with their detections, in place.

    Args:
        known_boxes: (objects, 2, 2, 3): each one's box when shut, and when open or shut.
        anchors: (objects, ANCHORS, 6): points on each, and the places that they were seen from.
    """
    for seen, known in enumerate(matches):
        if known == NEW:
            continue
        box = known_boxes[known]
        is_first = statuses[known] == VAGUE or known_pixels[known] == 0
        if is_first:
            anchors[known] = np.nan
        if is_first or (rules[known] <= PIECE and pixels[seen] >= _GOOD_VIEW * known_pixels[known]):
            box[0], box[1], known_pixels[known] = boxes[seen], boxes[seen], pixels[seen]
        elif rules[known] > PIECE:
            for layer in range(1 if are_open[seen] else 0, 2):
                for axis in range(3):
                    box[layer, 0, axis] = min(box[layer, 0, axis], boxes[seen, 0, axis])
                    box[layer, 1, axis] = max(box[layer, 1, axis], boxes[seen, 1, axis])
        statuses[known] = PLACED
        # A slot for each side that it is seen from, so that the anchors spread around it.
        x, z = near_points[seen, 0], near_points[seen, 2]
        slot = int((np.arctan2(eye[0] - x, eye[2] - z) / np.pi + 1) * ANCHORS / 2 + 0.5) % ANCHORS
        anchors[known, slot, :3], anchors[known, slot, 3:] = near_points[seen], eye
