"""Names such as `mug 1` for remembered instances, and the types that a name in words may mean."""

from collections import Counter
from functools import cache

from elba_pl.goal_agent.memory.objects import Instance, ObjectMemory
from elba_pl.language.names import CLASSES, MEANINGS, plural
from elba_pl.teach.affordances import PIECE_OF, is_a, is_piece
from elba_pl.teach.lexicon import TWIN_TYPES, preposition, uncut_type, words

_TYPES = sorted({*CLASSES, *PIECE_OF.values(), *TWIN_TYPES})


def type_name(kind: str) -> str:
    """`CounterTop` → `counter top`, `BreadSliced` → `bread slice`, `EggCracked` → `cracked egg`."""
    if not is_piece(kind):
        return words(kind)
    return "cracked egg" if kind == "EggCracked" else f"{words(uncut_type(kind))} slice"


def types_named(name: str, among: frozenset[str] | None = None) -> list[str]:
    """Return the types that a name may mean, the usual one first.

    Args:
        name: In lower case. Spaces do not matter, so `countertop` is `counter top`.
        among: Only these. A type's own name means nothing else, if that type is one of them.
    """
    key = name.replace(" ", "")
    meant = [k for each in _meanings().get(key, ()) for k in (each, *_members(each))]
    meant = [kind for kind in dict.fromkeys(meant) if among is None or kind in among]
    if meant and key == meant[0].lower():
        return [kind for kind in meant if is_a(kind, meant[0])]
    return meant


def _members(name: str) -> list[str]:
    return [kind for kind in _TYPES if is_a(kind, name)]


@cache
def _meanings() -> dict[str, tuple[str, ...]]:
    meanings = {plural(name): kinds for name, kinds in MEANINGS.items()} | MEANINGS
    for whole, piece in PIECE_OF.items():
        name = words(whole)
        for each in (f"{name} slices", f"slice of {name}", f"sliced {name}", type_name(piece)):
            meanings[each] = (piece,)
    meanings["toast"] = ("BreadSliced",)
    own = {words(kind): (kind,) for kind in _TYPES if words(kind) not in MEANINGS}
    return {name.replace(" ", ""): kinds for name, kinds in (meanings | own).items()}


class InstanceNames:
    """Numbers the instances of each type from 1, as they are met. A name never changes."""

    def __init__(self, objects: ObjectMemory) -> None:
        self._objects = objects
        self._numbers: dict[Instance, int] = {}
        self._counts: Counter[str] = Counter()
        self._met = 0

    def update(self) -> None:
        """Name the instances that are new in the memory."""
        if self._met == len(self._objects):
            return
        self._met = len(self._objects)
        for each in (each for each in self._objects if each not in self._numbers):
            self._counts[each.kind] += 1
            self._numbers[each] = self._counts[each.kind]

    def of(self, instance: Instance) -> str:
        """Return such as `mug 1`."""
        return f"{type_name(instance.kind)} {self._numbers[instance]}"

    def place(self, receptacle: Instance) -> str:
        """Return such as `in sink basin 1` or `on sofa 2`."""
        return f"{preposition(receptacle.kind.removesuffix('Basin'))} {self.of(receptacle)}"

    def find(self, kinds: list[str], number: int) -> Instance | None:
        """Return the remembered instance with this number, of the first type that has one."""
        numbered = {e.kind: e for e in self._objects if self._numbers[e] == number}
        return next((numbered[kind] for kind in kinds if kind in numbered), None)
