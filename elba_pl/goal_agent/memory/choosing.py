"""The remembered instances that a description fits."""

from collections.abc import Callable

from msgspec.structs import replace

from elba_pl.contracts.goals import Which
from elba_pl.goal_agent.memory.memory import Memory
from elba_pl.goal_agent.memory.objects import Instance
from elba_pl.language.names import MEANINGS, noun
from elba_pl.language.which import LOOKS
from elba_pl.teach.objects import DISHES
from elba_pl.teach.pose import HEADINGS, Pose

_NEAR = 1.0  # metres between two boxes, at most, for one to be "by" the other
_TOUCHING, _BY_THE_FLOOR = 0.08, 0.12  # metres


def fitting(which: Which, memory: Memory, pose: Pose) -> list[Instance]:
    """Return those that fit, the best first. Looks, such as colours, are not perceived.

    Args:
        which: The description.
        memory: What is known of the room.
        pose: Where the agent was when it heard it, which tells left from right.
    """
    objects = memory.objects
    found = [e for e in objects.of(which.object) if _lacked(e).isdisjoint(which.traits)]
    if name := which.container:  # in a room with no chair, "the chair" is an armchair
        holders = objects.of(name) or objects.of(*MEANINGS.get(noun(name), ()))
        found = [e for e in found if any(_is_at(memory, e, each) for each in holders)]
    if which.near:
        marks = objects.of(which.near)
        gaps = {e: min((gap(memory, e, m) for m in marks if m is not e), default=9) for e in found}
        found = sorted((e for e in found if gaps[e] < _NEAR), key=gaps.__getitem__)

    def along(each: Instance, turn: int) -> float:
        offset = objects.middle(each)[::2] - pose.xz
        return float(offset @ HEADINGS[(pose.yaw + turn) % 360])

    measures: dict[str, Callable[[Instance], float]] = {
        "left": lambda e: along(e, 90), "right": lambda e: along(e, 270),
        "upper": lambda e: -objects.middle(e)[1], "lower": lambda e: objects.middle(e)[1],
        "nearest": memory.distance, "farthest": lambda e: -memory.distance(e),
    }  # fmt: skip
    for trait in filter(measures.__contains__, which.traits):
        if trait in ("left", "right"):  # of those in view, or else on that side of the agent
            shown = [each for each in found if each in objects.in_view]
            found = shown if len(shown) > 1 else [e for e in found if measures[trait](e) < 0]
        found = sorted(found, key=measures[trait])
    if (other := which.unlike) and (other.container or other.near or {*other.traits} - {*LOOKS}):
        rivals = fitting(replace(other, object=which.object), memory, pose)
        rivals = rivals[: 1 if measures.keys() & other.traits else None]
        found = [each for each in found if each not in rivals]
    return found


def _is_at(memory: Memory, item: Instance, holder: Instance) -> bool:
    """Return whether people would say that an item is in or on something. It may be in a dish."""
    objects = memory.objects
    if item is memory.held or item is holder:
        return False
    if objects.lies_in(item, holder):
        return True
    under = objects.support(item)
    if under and under.kind in DISHES:
        return under is not holder and objects.lies_in(under, holder)
    if holder.kind == "Floor":
        return under is None and item.holder is None and objects.box(item)[0, 1] < _BY_THE_FLOOR
    # Little shows of what is under a pan or behind a towel, or of the inside of a cabinet.
    is_hidden = under is None or holder.kind == "StoveBurner"
    return is_hidden and not item.was_put and gap(memory, item, holder) < _TOUCHING


def gap(memory: Memory, one: Instance, other: Instance) -> float:
    """Return the metres between two instances' boxes."""
    (low, high), (foot, top) = memory.objects.box(one), memory.objects.box(other)
    return float(max(0, *(low - top), *(foot - high)))


def _lacked(instance: Instance) -> set[str]:
    """Return the traits that it does not have."""
    state = instance.state
    pairs = [("dirty", "clean"), ("open", "closed"), ("full", "empty")]
    holds = state.is_dirty, state.is_open, state.liquid
    return {pair[bool(is_so)] for pair, is_so in zip(pairs, holds, strict=True)}
