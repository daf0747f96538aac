"""What the belief reads: each utterance as plain words, and from those the task head's cues.

Cues are short texts such as `before:on`, in bags. There is a bag for the whole dialogue, one for
each slot, and one for each object that is named. Most cues say how a thing was named and not which,
so what is learnt of mugs holds for watches.
"""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.timeline import Utterance
from elba_pl.goal_agent.belief.slots import GROUPS, NAMES, PLACES, SLOTS, TYPES
from elba_pl.language.tokens import Token, plain_tokens
from elba_pl.teach.lexicon import classes_of

_SAME = {
    "1": "one|single|1st", "2": "two|twice|both|couple|pair", "3": "three", "4": "four",
    "5": "five", "a": "an", "another": "second|2nd|additional|extra", "on": "onto",
    "in": "into|inside", "put": "place|move|keep|set|putting|placed|placing",
    "get": "grab|take|pick|fetch|bring|pickup|find",
    "clean": "wash|rinse|cleaning|washing|cleaned|washed|rinsing",
    "slice": "piece|cut|chop|slicing", "slices": "pieces", "cook": "cooked|cooking|fry|heat",
    "boil": "boiled|boiling", "make": "prepare|making|preparing", "toast": "toasted",
    "sandwich": "sandwiches", "salad": "salads", "coffee": "coffees",
    "thanks": "thank|thx|ty", "done": "finish|finished|complete|completed", "water": "watered",
}  # fmt: skip
_PLAIN = {other: word for word, others in _SAME.items() for other in others.split("|")}
_KNOWN = frozenset({*_SAME, *_PLAIN, "breakfast", "there", "other", "right"})


class Word(NamedTuple):
    """A word, or the words of a name. `name` is the type or group that it names."""

    text: str
    name: str | None = None
    is_plural: bool = False


@lru_cache(maxsize=65536)
def words_of(text: str) -> tuple[Word, ...]:
    """Return an utterance with misspellings put right, and each name of an object as one word."""
    typed = re.findall(r"[a-z]+|\d+(?:st|nd)?|[,.?]", text.lower())
    return tuple(map(_word_of, plain_tokens(typed, _KNOWN)))


def _word_of(token: Token) -> Word:
    text = _PLAIN.get(token.text, token.name or token.text)
    meanings = ("Bread",) if text == "toast" else (token.broad_class, *token.meanings)
    return Word(text, next((each for each in meanings if each in NAMES), None), token.is_plural)


def hashed(cue: str) -> int:
    """Return a number for a text, which is the same in every process."""
    return zlib.crc32(cue.encode())


Line = tuple[Word, ...]
BAGS = 2 + len(SLOTS) + len(NAMES)  # the dialogue, "one or any", the slots, the names

_VERBS = frozenset("put get clean slice cook boil make water is are serve".split())
_KEY_WORDS = frozenset("salad sandwich breakfast coffee toast cook boil slices everything".split())
_SLICED = frozenset("Bread Potato Tomato Lettuce Apple".split())
_FOOD = _SLICED | {"Plate", "Bowl", "Mug"}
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
    about = _count_cues(said)
    for bag, ((family, position), slot) in enumerate(SLOTS.items(), 2):
        if slot.is_count:
            shared = about.get(slot.topic) or {"unnamed", f"unnamed {stage}"}
        else:
            shared = _dish_cues(orders, slot.topic, slot.values)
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
    foods = "".join(sorted(gist & {*_SLICED, "coffee"}))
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


_AMOUNTS = frozenset("1 2 3 4 5 6 a another more third".split())
_BETWEEN = frozenset("slice slices of cook more the clean mug cup toast fresh x".split())
_AGAIN = frozenset("another more again other third".split())
_PIECES = ("slice", "slices")


def _topic_of(word: Word) -> str | None:
    if word.name in _SLICED:
        return word.name
    return word.text if word.text in ("coffee", "salad", "sandwich") else None


def amount_before(line: Sequence[Word], at: int) -> str:
    """Return the amount in a phrase such as `2 cooked slices of`, which ends before `at`."""
    start = at
    while start and line[start - 1].text in _BETWEEN - {"more"}:
        start -= 1
    if start > 1 and line[start - 1].text == "more" and line[start - 2].text.isdigit():
        return f"{line[start - 2].text} more"
    return line[start - 1].text if start and line[start - 1].text in _AMOUNTS else ""


def _count_cues(said: Sequence[tuple[bool, Sequence[Word]]]) -> dict[str, set[str]]:
    """Return, for each topic that is named, cues that read alike for all topics.

    The topic `slice` gathers those of all foods. A line that names no food is about the last one.
    """
    cues: dict[str, set[str]] = defaultdict(set)
    amounts: dict[str, list[str]] = defaultdict(list)
    times: Counter[str] = Counter()
    latest = "slice"
    for is_order, line in said:
        texts = [word.text for word in line]
        about = {at: topic for at, word in enumerate(line) if (topic := _topic_of(word))}
        tag = "" if is_order else "driver "
        if not about:
            tag += "unsaid "
            about = {at: latest for at, text in enumerate(texts) if text in _PIECES}
            if is_order:
                cues[latest] |= {f"later {text}" for text in texts if text in _AGAIN | _AMOUNTS}
        for at, latest in about.items():
            amount, near = amount_before(line, at), texts[max(0, at - 2) : at + 2]
            pieces = next((text for text in near if text in _PIECES), "")
            found = {"named", f"amount {amount}", f"amount {amount} {pieces}", f"as {pieces}"}
            found |= {f"plural {line[at].is_plural}", f"next {' '.join(texts[at + 1 : at + 2])}"}
            found |= {f"with {text}" for text in texts if text in _AGAIN | _AMOUNTS | {"each"}}
            if "each" in texts or not amount:
                found |= {f"shares {text} {'each' in texts}" for text in texts if text.isdigit()}
            cues[latest] |= {tag + cue for cue in found}
            times[latest] += is_order
            if amount and is_order and (pieces or amount != "a"):
                amounts[latest].append(amount)
    amounts["slice"] += [amount for food in sorted(_SLICED) for amount in amounts[food]]
    cues["slice"] = cues["slice"].union(*(cues[food] for food in _SLICED))
    for topic, found in cues.items():
        if found:
            found |= {f"times {min(times[topic], 5)}", *_summary(amounts[topic])}
    return cues


def _summary(amounts: Sequence[str]) -> set[str]:
    """Return the last and the largest number, and the total if `another` adds one."""
    total, numbers = 0, []
    for amount in amounts:
        if amount.isdigit() or amount == "a":
            numbers.append(1 if amount == "a" else int(amount))
            total = max(total, numbers[-1])
        else:
            total = max(total, 1) + (int(amount[0]) if amount[0].isdigit() else 1)
    return {f"total {total}", f"last {numbers[-1:]}", f"most {max(numbers, default=0)}"}


def _dish_cues(orders: Sequence[Sequence[Word]], topic: str, values: Sequence[str]) -> set[str]:
    """Return cues for which of a few objects goes with a topic."""
    values = [*values, "Tables"] if "DiningTable" in values else values
    cues, named, latest = set(), [], None
    for line in orders:
        texts = {word.text for word in line}
        for word in line:
            latest = _topic_of(word) or latest
            if word.name in values:
                named.append(word.name)
                marks = texts & {"put", "serve", "clean", "slice", "slices", "all", "everything"}
                cues |= {f"{word.name} {mark} {latest == topic}" for mark in ("", *marks)}
    return cues | {
        f"last {named[-1:]}",
        f"most {Counter(named).most_common(1)[0][0] if named else ''}",
    }
