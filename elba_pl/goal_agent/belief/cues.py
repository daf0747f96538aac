"""What the task head reads: cues, which are short texts such as `before:on`, in bags.

There is a bag for the whole dialogue, one for each slot, and one for each object that is named.
Most cues say how a thing was named and not which, so what is learnt of mugs holds for watches.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.timeline import Utterance
from elba_pl.goal_agent.belief.counts import count_cues, dish_cues
from elba_pl.goal_agent.belief.slots import PLACES, SLOTS
from elba_pl.goal_agent.belief.wording import GROUPS, NAMES, TYPES, Word, hashed, words_of
from elba_pl.teach.lexicon import classes_of

Line = tuple[Word, ...]
BAGS = 2 + len(SLOTS) + len(NAMES)  # the dialogue, "one or any", the slots, the names

_VERBS = frozenset("put get clean slice cook boil make water is are serve".split())
_KEY_WORDS = frozenset("salad sandwich breakfast coffee toast cook boil slices everything".split())
_FOOD = frozenset("Bread Potato Tomato Lettuce Apple Plate Bowl Mug".split())
_CLOSING = frozenset("thanks done job great bye good perfect awesome".split())
_BAG_OF = {name: BAGS - len(NAMES) + index for index, name in enumerate(NAMES)}


class Cues(NamedTuple):
    hashes: NDArray[np.int64]
    bags: NDArray[np.int64]  # the bag of each


def cues_of(dialogue: Sequence[Utterance]) -> Cues:
    said = [(u.speaker == "Commander", words_of(u.text)) for u in dialogue]
    lines, orders = [line for _, line in said], [line for is_order, line in said if is_order]
    has_ended = len(orders) > 1 and any(w.text in _CLOSING for line in lines[-2:] for w in line)
    stage = f"{has_ended}{min(len(orders).bit_length(), 4)}"
    gist = {w.text for line in orders for w in line if w.text in _KEY_WORDS}
    gist |= {w.name for line in orders for w in line if w.name and w.name in _FOOD}
    gist |= {"coffee" for line in orders for w in line if w.name == "CoffeeMachine"}
    bags = dict(enumerate([_dialogue_cues(said, gist, stage), _together_cues(orders)]))
    about = count_cues(said)
    for bag, ((family, position), slot) in enumerate(SLOTS.items(), 2):
        if slot.is_count:
            shared = about.get(slot.topic) or {"unnamed", f"unnamed {stage}"}
        else:
            shared = dish_cues(orders, slot.topic, slot.values)
        own = (f"{family} {position} {cue}" for cue in ("", *shared, *gist))
        bags[bag] = {*(f"{slot.is_count} {cue}" for cue in shared), *own}
    bags |= {_BAG_OF[name]: cues for name, cues in _name_cues(said).items()}
    # Sets have another order in each process, and the order of a sum changes its rounding.
    pairs = [(number, bag) for bag in sorted(bags) for number in sorted(map(hashed, bags[bag]))]
    return Cues(*np.array(pairs, np.int64).T)


def _role(word: Word) -> str:
    """Return a word, or for a name only what sort of thing it names."""
    return word.text if word.name is None else "PLACE" if word.name in PLACES else "THING"


def _bigrams(texts: Iterable[str]) -> Iterator[str]:
    return map(" ".join, pairwise(texts))


def _dialogue_cues(said: Sequence[tuple[bool, Line]], gist: set[str], stage: str) -> set[str]:
    cues = {"dialogue", stage, *(f"{stage} {word}" for word in gist)}
    cues |= {f"both {a} {b}" for a in gist for b in gist if a < b}
    foods = "".join(sorted(gist & {"Bread", "Potato", "Tomato", "Lettuce", "Apple", "coffee"}))
    cues |= {f"foods {foods}", f"foods {foods} {'cook' in gist} {stage[0]}"}
    is_first = True
    for is_order, line in said:
        plain = [word.name or word.text for word in line]
        if not is_order:
            cues |= {f"driver {w.name or w.text}" for w in line if w.name or w.text in _KEY_WORDS}
            continue
        verbs = [word.text for word in line if word.text in _VERBS]
        cues |= {*plain, *(word.text for word in line)}
        cues |= {f"{verb} {word.name}" for verb in verbs for word in line if word.name}
        outline = [_role(w) for w in line if w.name or w.text in _VERBS or w.text in ("all", "1")]
        cues |= {f"outline {pair}" for pair in _bigrams(outline)}
        if is_first:
            cues |= {f"first {text}" for text in (*plain, *outline)}
            is_first = not (verbs or any(word.name for word in line))
    return cues


def _together_cues(orders: Sequence[Line]) -> set[str]:
    """Return cues for whether all the things must share one place."""
    cues = {"together"}
    for line in orders:
        roles = ["^", "^", *map(_role, line)]
        cues |= {f"together {role}" for role in roles}
        for at, role in enumerate(roles):
            if role == "PLACE":
                cues |= {f"to {roles[at - 1]}", f"to {roles[at - 2]} {roles[at - 1]}"}
    return cues


@cache
def _relatives(name: str) -> list[tuple[str, str]]:
    """Return what a name may stand for: itself, its groups, and the members of those."""
    if name in GROUPS:
        members = [other for other in TYPES if name in classes_of(other)]
        wider = [("Furniture", "group")] * (name in ("Tables", "Chairs"))
        return [(name, "self"), *((member, "member") for member in members), *wider]
    groups = [group for group in classes_of(name) if group in GROUPS]
    close = [group for group in groups if group in ("Chairs", "Tables", "Drinkware")]
    siblings = {t for t in TYPES if t != name and set(close) & set(classes_of(t))}
    return [(name, "self"), *((g, "group") for g in groups), *((t, "like") for t in siblings)]


def _name_cues(said: Sequence[tuple[bool, Line]]) -> dict[str, set[str]]:
    cues: dict[str, set[str]] = defaultdict(set)
    times: Counter[tuple[str, str]] = Counter()
    members: dict[str, set[str]] = defaultdict(set)
    uses: Counter[str] = Counter()
    last: dict[str, str] = {}
    for is_order, line in said:
        roles, verb, earlier = ["^", "^", *map(_role, line), "$"], "", "^"
        for at, word in enumerate(line):
            verb = word.text if word.text in _VERBS else "" if word.text == "." else verb
            if word.name is None:
                continue
            use, role = f"{verb} {earlier} {roles[at + 2]}", roles[at + 2]
            context = ["driver"]
            if is_order:
                context = [
                    f"use {use}", f"use {use} {min(uses[use], 2)}", f"verb {verb}",
                    f"{role} number {min(uses[role], 3)}", f"plural {word.is_plural}",
                    f"before {roles[at + 1]}", f"before {roles[at]} {roles[at + 1]}",
                    f"earlier {roles[at]}", f"after {roles[at + 3]}",
                ]  # fmt: skip
                uses.update([use, role])
                last[f"{verb} {role}"] = word.name
            earlier = role
            for name, tie in _relatives(word.name):
                times[name, tie] += 1
                if tie == "group" and is_order:
                    members[name].add(word.name)
                cues[name] |= {f"{tie} {cue}" for cue in (f"{min(times[name, tie], 4)}", *context)}
                cues[name] |= {f"{name} as {word.text}", f"{name} as {word.text} {verb == 'put'}"}
                cues[name] |= {f"any {cue}" for cue in context}
    for use, name in last.items():
        cues[name].add(f"last {use}")
    for name, named in members.items():
        cues[name] |= {f"members {min(len(named), 3)}", f"{name} members {min(len(named), 3)}"}
    return cues
